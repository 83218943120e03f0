#include "test/support/whole_run.h"

#include "cmd/options.h"
#include "core/sources.h"
#include "report/build/rounds.h"

#include <err.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	NARROW_TERMINAL = 60
};

static const char operand[] = "operand";

struct work {
	struct byte_source source; /* first, so that it leads here */
	struct arena arena;
	struct whole_run *run;
	struct options options;
	VEC(uint8_t) document;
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

static size_t read_core(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	const struct whole_run *run = ((struct work *)source)->run;
	struct bytes part = bytes_slice(run->core, offset, size);

	if (part.size)
		memcpy(buffer, part.data, part.size);
	if (part.size && run->on_read)
		run->on_read(offset, part.size);
	return part.size;
}

static void choose_options(struct work *work)
{
	static const char *const details[] = {"corewalk", "--core=core", "--no-cache", "--json",
					      "--full",   "--heap",      "--env"};
	struct whole_run *run = work->run;
	struct options *options = &work->options;
	VEC(char *) words = {0};

	for (size_t i = 0; i < COUNT_OF(details); i++)
		vec_push(&work->arena, &words, (char *)details[i]);
	for (size_t i = 0; run->arguments && run->arguments[i]; i++)
		vec_push(&work->arena, &words, (char *)run->arguments[i]);
	vec_push(&work->arena, &words, NULL);
	options_parse(&work->arena, (int)words.count - 1, words.at, options);

	options->files.open = run->open ? run->open : open_binary;
	options->files.context = run->open ? run->context : run;
	if (!run->open)
		options->files.executable = operand;
	options->build.origin_details = true;
	options->build.fold = run->variant % 4 < 2;
	options->output.unfolded = !options->build.fold;
	options->output.color = run->variant % 2;
	options->output.width = run->variant % 4 == 1 ? NARROW_TERMINAL : 0;
}

static void keep_output(void *context, const char *data, size_t size)
{
	struct work *work = context;

	if (size > work->document.room - work->document.count) {
		work->document.room = 2 * work->document.count + size;
		work->document.at = arena_resize(&work->arena, work->document.at, work->document.room, 1);
	}
	if (size)
		memcpy(work->document.at + work->document.count, data, size);
	work->document.count += size;
}

static void write_report(struct work *work, const struct report *report, const struct format *format)
{
	bool kept = work->run->on_json && (format == &format_json || format == &format_sentry);

	work->document.count = 0;
	writer_start_sink(&work->out, kept ? keep_output : NULL, work);
	format->write(&work->arena, report, &work->options.output, &work->out);
	writer_flush(&work->out);
	if (kept)
		work->run->on_json(work->run->context, (struct bytes){work->document.at, work->document.count});
}

static void report_on_core(void *data)
{
	/* Their number is odd, so that each meets each layout. */
	static const struct format *const formats[] = {&format_text, &format_html, &format_gdb, &format_sentry,
						       &format_abrt};
	struct work *work = data;
	unsigned variant = work->run->variant;
	const struct format *chosen = variant ? formats[variant % COUNT_OF(formats)] : NULL;
	struct warnings warnings = {.arena = &work->arena};
	struct round_options rounds = {
		.find_machine = arch_find_machine, .files = &work->options.files, .build = &work->options.build};
	struct process *process;
	struct error error;

	choose_options(work);
	work->options.build.foreign_names = !chosen || chosen->needs_foreign_names;
	struct process_source *source = sources_open(&work->arena, &(struct source_request){.bytes = &work->source});
	const struct report *report = rounds_report(source, &rounds, &warnings, &process, &error);
	if (!report)
		return;
	write_report(work, report, &format_json);
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (!chosen || chosen == formats[i])
			write_report(work, report, formats[i]);
	work->run->reported = true;
}

bool whole_run(struct whole_run *run)
{
	struct work work = {.source = {.read = read_core, .read_apart = read_core, .size = run->core.size}, .run = run};

	run->reported = false;
	bool finished = arena_run(&work.arena, report_on_core, &work);
	arena_free(&work.arena);
	return finished;
}

struct bytes whole_run_load(const char *path)
{
	int fd = files_open_regular(NULL, path);
	size_t size = fd < 0 ? 0 : (size_t)lseek(fd, 0, SEEK_END);
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
	return (struct bytes){data, size};
}
