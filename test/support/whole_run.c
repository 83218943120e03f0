#include "test/support/whole_run.h"

#include "core/elf_core.h"
#include "locate/locate.h"
#include "report/build/build.h"
#include "report/format/format.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static const char operand[] = "operand";

struct work {
	struct arena arena;
	struct whole_run *run;
	struct writer out;
};

static int open_binary(void *context, enum files_origin origin, const char *path)
{
	const struct whole_run *run = context;

	errno = ENOENT;
	if (origin != FILES_HOST || strcmp(path, operand) != 0 || !run->binary.size)
		return -1;
	int fd = memfd_create(operand, MFD_CLOEXEC);
	if (fd < 0 || pwrite(fd, run->binary.data, run->binary.size, 0) != (ssize_t)run->binary.size)
		abort();
	return fd;
}

static void report_on_core(void *data)
{
	static const char *const formats[] = {"text", "json", "html", "gdb", "sentry", "abrt"};
	struct work *work = data;
	struct warnings warnings = {.arena = &work->arena};
	struct process_options opening = {.find_machine = arch_find_machine,
					  .locator = locate_start(&work->arena, &(struct files){.executable = operand,
												.open = open_binary,
												.context = work->run})};
	struct build_options options = {.core_path = "core",
					.walk.methods = METHODS_ALL,
					.fold = true,
					.args = true,
					.locals = true,
					.registers = true,
					.source = true,
					.modules = true};
	struct error error;
	struct process *process = process_open(
		&work->arena, elf_core_source(&work->arena, byte_source_of_bytes(&work->arena, work->run->core)),
		&opening, &warnings, &error);
	const struct report *report = process ? build_report(process, &options, &error) : NULL;

	for (size_t i = 0; report && i < COUNT_OF(formats); i++)
		format_named(formats[i])
			->write(&work->arena, report, &(struct format_options){.modules = true}, &work->out);
	work->run->reported = report;
}

bool whole_run(struct whole_run *run)
{
	struct work work = {.run = run};

	run->reported = false;
	writer_start(&work.out, open("/dev/null", O_WRONLY | O_CLOEXEC));
	bool finished = arena_run(&work.arena, report_on_core, &work);
	arena_free(&work.arena);
	close(work.out.fd);
	return finished;
}
