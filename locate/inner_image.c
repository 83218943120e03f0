#include "locate/inner_image.h"

#include <errno.h>
#include <inttypes.h>

bool inner_image_search(struct search *search, const struct module *module)
{
	struct process *process = search->process;
	int fd = files_open(files_of(process), FILES_TARGET, module->path);

	if (fd < 0) {
		search->failure = files_reason(errno);
		return false;
	}
	const char *shown =
		arena_printf(process->arena, "%s (at offset %" PRIu64 ")", module->path, module->file_offset);
	struct image *image = image_from_part(process->arena, fd, module->file_offset, shown);
	search->failure = image ? NULL : "no ELF file begins where it was mapped from";
	return image && search->accept(search, image);
}
