#include "symbolize/dwarf/file.h"

#include <dwarf.h>

enum {
	BUDGET_PER_BYTE = 4
};

struct debug_file *debug_file_open(const struct image *image, bool split, struct cache *cache)
{
	struct debug_file *file = arena_new(image->arena, struct debug_file);

	file->arena = image->arena;
	file->image = image;
	sections_open(image, split, cache, file->sections);
	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++)
		file->budget += (uint64_t)file->sections[kind].size * BUDGET_PER_BYTE;
	return file;
}

struct debug_file *debug_file_shared(struct debug_file *file)
{
	if (file->find_alternate)
		file->alternate = file->find_alternate(file);
	file->find_alternate = NULL;
	return file->alternate;
}

struct bytes unit_section(const struct unit *unit, enum debug_kind kind)
{
	return section_part(&unit->file->sections[kind], unit->parts ? unit->parts[kind].offset : 0,
			    unit->parts ? unit->parts[kind].size : UINT64_MAX);
}

struct unit *unit_content(struct unit *unit)
{
	if (unit->type == DW_UT_skeleton && !unit->split_tried && unit->file->find_split)
		unit->split = unit->file->find_split(unit);
	unit->split_tried = true;
	return unit->split ? unit->split : unit;
}
