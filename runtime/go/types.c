#include "runtime/go/types.h"

#include "elf/image.h"
#include "runtime/cut_text.h"

/* A description begins with two words, a hash, four bytes, two more words, and the offsets of two names. */
enum {
	FLAGS_AT = 4, /* behind the first two words */
	KIND_AT = 7,
	NAME_AT = 8, /* behind four words */
	HEAD_BYTES = 16,
	FLAG_EXTRA_STAR = 2, /* the name is shared with the pointer to the type */
	KIND_MASK = 31,
	FIELD_WORDS = 3, /* name, type, offset */
};

enum {
	MAX_FIELDS = 1024,
	MAX_NAME_LENGTH = 1024,
	MAX_NAME_SEARCHES = 4,
};

static size_t word_of(const struct go_table *table)
{
	return table->process->encoding.word;
}

static uint64_t head_size(const struct go_table *table)
{
	return 4 * word_of(table) + HEAD_BYTES;
}

/* All but pointers are in the file as they are in memory, and a core may lack the latter. */
static struct reader reader_for(const struct go_table *table, uint64_t address)
{
	return reader_of(image_at(table->module->image, address - table->module->bias), table->process->encoding);
}

static uint64_t number_at(const struct go_table *table, uint64_t address, size_t size)
{
	struct reader reader = reader_for(table, address);
	uint64_t value = reader_uint(&reader, size);

	return !reader.failed || memory_uint(table->process, address, size, &value) ? value : 0;
}

/* A name is a byte of flags, a length and the text. */
static struct bytes name_at(const struct go_table *table, uint64_t address)
{
	struct reader reader = reader_for(table, address);

	reader_u8(&reader);
	uint64_t length = reader_uleb(&reader);
	return length <= MAX_NAME_LENGTH ? reader_bytes(&reader, length) : (struct bytes){0};
}

enum go_kind go_type_kind(const struct go_table *table, uint64_t type)
{
	return type ? number_at(table, type + 2 * word_of(table) + KIND_AT, 1) & KIND_MASK : 0;
}

uint64_t go_type_size(const struct go_table *table, uint64_t type)
{
	return type ? number_at(table, type, word_of(table)) : 0;
}

const char *go_type_name(const struct go_table *table, uint64_t type)
{
	if (!type || reader_for(table, type).bytes.size < head_size(table))
		return NULL;
	struct bytes name = name_at(table, table->types + number_at(table, type + 4 * word_of(table) + NAME_AT, 4));
	if (number_at(table, type + 2 * word_of(table) + FLAGS_AT, 1) & FLAG_EXTRA_STAR)
		name = bytes_slice(name, 1, UINT64_MAX);
	return name.size ? arena_string(table->process->arena, (const char *)name.data, name.size) : NULL;
}

static uint64_t struct_with_name_at(const struct go_table *table, struct bytes all, uint64_t name)
{
	uint64_t word = word_of(table), before = 4 * word + NAME_AT;
	bool big_endian = table->process->encoding.big_endian;

	for (uint64_t at = 0; at + head_size(table) <= all.size; at += word)
		if (decode_uint(all.data + at + before, 4, big_endian) == name &&
		    go_type_kind(table, table->types + at) == GO_STRUCT)
			return table->types + at;
	return 0;
}

uint64_t go_struct_named(const struct go_table *table, const char *name)
{
	const char *wanted = arena_printf(table->process->arena, "%c*%s", (int)strlen(name) + 1, name);
	struct bytes all = table->types ? reader_for(table, table->types).bytes : (struct bytes){0};
	uint64_t type = 0;

	for (size_t from = 1, tried = 0; !type && from < all.size && tried < MAX_NAME_SEARCHES; from++, tried++) {
		const uint8_t *found = memmem(all.data + from, all.size - from, wanted, strlen(wanted));
		if (!found)
			break;
		from = (size_t)(found - all.data);
		type = struct_with_name_at(table, all, from - 1);
	}
	return type;
}

uint64_t go_type_target(const struct go_table *table, uint64_t pointer)
{
	return go_type_kind(table, pointer) == GO_POINTER ? go_static_pointer(table, pointer + head_size(table)) : 0;
}

struct go_field go_type_field(const struct go_table *table, uint64_t structure, const char *name)
{
	size_t word = word_of(table);
	uint64_t list = structure + head_size(table) + word, size = FIELD_WORDS * word;

	if (go_type_kind(table, structure) != GO_STRUCT)
		return (struct go_field){0};
	uint64_t first = go_static_pointer(table, list), count = number_at(table, list + word, word);
	for (uint64_t i = 0; i < count && i < MAX_FIELDS; i++) {
		uint64_t field = first + i * size;
		struct bytes found = name_at(table, go_static_pointer(table, field));
		if (!found.data || found.size != strlen(name) || memcmp(found.data, name, found.size) != 0)
			continue;
		/* Go 1.18 keeps a flag in the offset's lowest bit. */
		struct go_field result = {go_static_pointer(table, field + word),
					  number_at(table, field + 2 * word, word) >> (table->minor_version == 18)};
		return result.offset < go_type_size(table, structure) ? result : (struct go_field){0};
	}
	return (struct go_field){0};
}

const char *go_string_at(struct process *process, uint64_t address, size_t limit)
{
	uint64_t text, length;

	if (!memory_word(process, address, &text) || !memory_word(process, address + process->encoding.word, &length))
		return NULL;
	size_t kept = (size_t)min_u64(length, limit);
	char *copy = arena_array(process->arena, kept + 1, char);
	if (memory_read(process, text, copy, kept) != MEMORY_PRESENT)
		return NULL;
	for (size_t i = 0; i < kept; i++)
		if (!copy[i])
			copy[i] = ' ';
	return cut_text_mark(process->arena, copy, length > kept);
}
