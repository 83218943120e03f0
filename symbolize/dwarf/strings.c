#include "symbolize/dwarf/strings.h"

#include "elf/fetch.h"

const char *strings_at(struct debug_file *file, uint64_t offset)
{
	struct debug_section *section = &file->sections[DEBUG_STR];
	struct bytes table = {section->data, section->size};

	if (!fetch_is_worthwhile(file->image, table))
		return section_string(section, offset);
	const char *text = map_get(&file->fetched_strings, offset);
	if (!text && (text = fetch_string(file->image, table, offset)))
		map_put(file->arena, &file->fetched_strings, offset, (void *)text);
	return text;
}
