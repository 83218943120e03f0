#include "hook/outputs.h"

#include "report/format/format.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int outputs_memory_file(struct arena *arena)
{
	int fd = memfd_create("corewalk-hook", MFD_CLOEXEC);

	if (fd >= 0)
		arena_defer_close(arena, fd);
	return fd;
}

static bool write_report(struct arena *arena, int fd, const struct format *format, const struct report *report)
{
	struct writer *out = arena_new(arena, struct writer);

	if (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0)
		return false;
	writer_start(out, fd);
	format->write(arena, report, &(struct format_options){.modules = report->modules.count > 0}, out);
	writer_flush(out);
	errno = out->failure;
	return !out->failure;
}

bool outputs_write_reports(struct arena *arena, const struct outputs *outputs, const struct report *report)
{
	return write_report(arena, outputs->json, &format_json, report) &&
	       write_report(arena, outputs->text, &format_text, report);
}
