#include "symbolize/dwarf/libdw.h"

#include <gelf.h>

static enum debug_kind kind_named(const char *name)
{
	enum debug_kind kind = 0;

	while (kind < DEBUG_KINDS && strcmp(name, sections_name(kind)) != 0)
		kind++;
	return kind == DEBUG_CU_INDEX ? DEBUG_KINDS : kind;
}

/* libdw gets each section as we have inflated it, since it has no cache and before 0.189 no zstd. Those that it need
 * not see are hidden: it would inflate them, and look for the file that .gnu_debugaltlink names without checking it. */
static bool prepare_section(struct debug_file *file, Elf_Scn *section, size_t names)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || elf_ndxscn(section) >= file->image->sections.count)
		return false;
	enum debug_kind kind = kind_named(file->image->sections.at[elf_ndxscn(section)].name);
	struct bytes contents = kind < DEBUG_KINDS ? section_whole(&file->sections[kind]) : (struct bytes){0};
	if (elf_ndxscn(section) == names)
		return true;
	if (!contents.size || !libdw_set_section(section, kind, contents))
		header.sh_type = SHT_NOBITS;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section, &header);
}

/* dwz can make a file of strings alone, which libdw refuses. */
static Dwarf *open_strings(struct debug_file *file)
{
	static const uint8_t no_unit[1];
	struct bytes contents[DEBUG_KINDS] = {
		[DEBUG_INFO] = {no_unit, sizeof no_unit}, [DEBUG_STR] = section_whole(&file->sections[DEBUG_STR])};

	return libdw_of_sections(file, contents);
}

Dwarf *libdw_file(struct debug_file *file)
{
	size_t names;

	if (file->libdw_tried)
		return file->libdw;
	file->libdw_tried = true;
	if (!file->sections[DEBUG_INFO].size)
		return file->libdw = open_strings(file);
	sections_expect(file->sections, file->sections[DEBUG_INFO].size - 1);
	struct debug_file *shared = debug_file_shared(file);
	Dwarf *alternate = shared ? libdw_file(shared) : NULL;
	Elf *elf = libdw_open_elf(file->image);
	if (!elf || elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (!prepare_section(file, section, names))
			return NULL;
	file->libdw = libdw_begin(file->arena, elf);
	if (file->libdw && alternate)
		dwarf_setalt(file->libdw, alternate);
	return file->libdw;
}
