#include "runtime/script_reader.h"

#include "base/limits.h"
#include "runtime/cut_text.h"

enum {
	/* A process may ask for reads in proportion to its size. */
	FREE_READS = 1 << 20,
	READS_PER_BYTE = 4,
	MAX_READS = 1 << 28,
	SET_BITS = 32,
	SET_FIELDS = 3,
};

void script_refuse(const struct script_reader *reader, const char *why)
{
	warnings_add(reader->process->warnings, "%s frames are left out, since %s %s in %s %s", reader->title,
		     reader->title, reader->version ?: "of an unknown version",
		     reader->module ? reader->module->name : "this process", why);
}

void script_misfit(const struct script_reader *reader)
{
	script_refuse(reader, "has structures that do not fit its version, or that are damaged or not in the core");
}

bool script_choose_layout(struct script_reader *reader, const struct script_layout *layouts, size_t count,
			  const char *key)
{
	const struct process *process = reader->process;

	if (process->encoding.word != SCRIPT_WORD || process->encoding.big_endian) {
		script_refuse(reader, "is read only in 64-bit little-endian processes");
		return false;
	}
	for (size_t i = 0; key && i < count; i++)
		if (strcmp(layouts[i].version, key) == 0)
			reader->fields = layouts[i].fields;
	if (!reader->fields)
		script_refuse(reader, "is not a supported version");
	reader->reads_left = FREE_READS + READS_PER_BYTE * min_u64(process->source->size, MAX_READS);
	reader->reads_left = min_u64(reader->reads_left, MAX_READS);
	return reader->fields;
}

bool script_set_has(const struct script_reader *reader, unsigned first_field, uint64_t opcode)
{
	return opcode / SET_BITS < SET_FIELDS &&
	       script_number(reader, first_field + (unsigned)(opcode / SET_BITS)) >> opcode % SET_BITS & 1;
}

static bool spend(struct script_reader *reader, uint64_t reads)
{
	if (reader->reads_left && reader->reads_left <= reads)
		warnings_add(reader->process->warnings, "%s frames are missing, as they are past the limit of reads",
			     reader->title);
	reader->reads_left -= min_u64(reader->reads_left, reads);
	return reader->reads_left;
}

uint64_t script_uint(struct script_reader *reader, uint64_t address, size_t size)
{
	uint64_t value;

	return spend(reader, 1) && memory_uint(reader->process, address, size, &value) ? value : 0;
}

const char *script_text(struct script_reader *reader, uint64_t address, uint64_t length)
{
	const char *text = map_get(&reader->texts, address);

	if (text || !address || !length || !script_may_read(reader))
		return text;
	text = length > LIMIT_NAME_LENGTH ? cut_text_read(reader->process, address, LIMIT_NAME_LENGTH)
					  : memory_string(reader->process, address, (size_t)length);
	if (!text || !spend(reader, strlen(text)))
		return NULL;
	map_put(reader->process->arena, &reader->texts, address, (void *)text);
	return text;
}

const char *script_qualify(struct script_reader *reader, const char *first, const char *second)
{
	if (!first || !second)
		return second;
	uint64_t key = map_key((const char *[]){first, second}, 2 * sizeof first);
	char *text = map_get(&reader->joined, key);

	if (!text && spend(reader, strlen(first) + strlen(second))) {
		text = arena_printf(reader->process->arena, "%s::%s", first, second);
		map_put(reader->process->arena, &reader->joined, key, text);
	}
	return text;
}

const struct location *script_location(struct script_reader *reader, const char *function, const char *file,
				       uint64_t line)
{
	uint64_t parts[] = {(uintptr_t)function, (uintptr_t)file, file && line <= INT32_MAX ? line : 0};
	uint64_t key = map_key(parts, sizeof parts);
	struct location *location = map_get(&reader->locations, key);

	if (location && location->function == function && location->file == file && location->line == parts[2])
		return location;
	location = arena_new(reader->process->arena, struct location);
	*location = (struct location){
		.function = function, .file = file, .language = reader->language, .line = (uint32_t)parts[2]};
	map_put(reader->process->arena, &reader->locations, key, location);
	return location;
}

bool script_chain_follows(struct script_chain *chain, uint64_t link)
{
	chain->circular |= link && link == chain->landmark;
	chain->length++;
	if (!(chain->length & (chain->length - 1)))
		chain->landmark = link;
	return link && !chain->circular;
}
