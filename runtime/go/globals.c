#include "runtime/go/globals.h"

#include "elf/image.h"

enum {
	MAX_SEARCHED = 64 << 20, /* of each section. The linker puts small variables first */
	SPARE_ROOM = 16,         /* what append() may add beyond doubling a slice */
	MAX_REASON_LENGTH = 64,
};

/* A g's saved context points back at it, even once it is dead. */
static bool is_g(const struct go *go, uint64_t g)
{
	return g && go_word(go, g, go->layout->g.self) == g;
}

struct go_g_list go_find_g_list(const struct go *go)
{
	struct go_span bss = go->table.bss;
	uint64_t word = go->process->encoding.word, size = min_u64(bss.end - bss.start, MAX_SEARCHED);
	uint64_t array = 0, count = 0, room;

	for (uint64_t into = 0; into < size && memory_word(go->process, bss.start + into, &room); into += word) {
		if (array && array % word == 0 && count && count <= room && count <= UINT32_MAX &&
		    room <= 2 * count + SPARE_ROOM && is_g(go, go_word(go, array, 0)))
			return (struct go_g_list){array, count};
		array = count;
		count = room;
	}
	if (size < bss.end - bss.start)
		go_warn(&go->table,
			arena_printf(go->process->arena, "the search of its variables stops at the limit of %d MiB",
				     MAX_SEARCHED >> 20));
	return (struct go_g_list){0};
}

/* The text is constant, and so is in the file. */
static struct bytes string_at(const struct go_table *table, uint64_t address)
{
	const struct module *module = table->module;
	uint64_t word = table->process->encoding.word;
	struct reader reader =
		reader_of(image_at(module->image, address + word - module->bias), table->process->encoding);
	uint64_t length = reader_word(&reader);

	if (!length || length > MAX_REASON_LENGTH)
		return (struct bytes){0};
	return bytes_slice(image_at(module->image, go_static_pointer(table, address) - module->bias), 0, length);
}

static bool is_string(const struct go_table *table, uint64_t address, const char *text)
{
	struct bytes found = string_at(table, address);

	return found.size == strlen(text) && memcmp(found.data, text, found.size) == 0;
}

uint64_t go_find_wait_reasons(const struct go *go)
{
	static const char second[] = "GC assist marking", third[] = "IO wait";
	const struct go_table *table = &go->table;
	struct encoding encoding = go->process->encoding;
	uint64_t entry = (uint64_t)2 * encoding.word;
	struct bytes data = bytes_slice(image_at(table->module->image, table->data.start - table->module->bias), 0,
					min_u64(table->data.end - table->data.start, MAX_SEARCHED));

	for (uint64_t into = entry; into + entry <= data.size; into += encoding.word) {
		uint64_t at = table->data.start + into;
		if (decode_uint(data.data + into + encoding.word, encoding.word, encoding.big_endian) ==
			    strlen(second) &&
		    is_string(table, at, second) && is_string(table, at + entry, third))
			return at - entry;
	}
	return 0;
}

const char *go_wait_reason(const struct go *go, uint64_t reasons, uint8_t index)
{
	struct bytes text = reasons ? string_at(&go->table, reasons + (uint64_t)2 * go->process->encoding.word * index)
				    : (struct bytes){0};

	return text.size ? arena_string(go->process->arena, (const char *)text.data, text.size) : NULL;
}
