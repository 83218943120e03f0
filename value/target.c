#include "value/target.h"

#include "base/text.h"
#include "symbolize/data_symbols.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"
#include "value/environment.h"

#include <inttypes.h>

enum {
	MIN_TEXT = 4,
	MIN_SPELLED_TEXT = 7, /* of a word of 8 bytes: a true address has 6, which are often printable by chance */
	MAX_TEXT = 40,
};

const char *target_symbol(struct process *process, uint64_t address)
{
	const char *name = data_symbols_name(process, address);
	uint64_t code = address & process->code_mask;
	struct module *module = name ? NULL : module_at(process, code);
	const struct code_symbol *symbol =
		module && memory_is_code(process, code) ? symbols_at(process, module, code) : NULL;

	if (!symbol)
		return name;
	name = demangle_function(process->arena, symbol->name);
	return code == symbol->start ? name : arena_printf(process->arena, "%s+%" PRIu64, name, code - symbol->start);
}

static size_t printable_length(const uint8_t *bytes, size_t size)
{
	size_t length = 0;

	while (length < size && bytes[length] >= ' ' && bytes[length] < 0x7f)
		length++;
	return length;
}

static const char *poison_named(uint64_t number, struct encoding encoding)
{
	static const struct {
		uint32_t pattern; /* that repeats through the word */
		const char *meaning;
	} poisons[] = {
		{0xdeadbeef, "a poison value"},
		{0xbaadf00d, "a poison value"},
		{0xdeadc0de, "a poison value"},
		{0xaaaaaaaa, "the pattern of clang's -ftrivial-auto-var-init"},
		{0xfefefefe, "the pattern of gcc's -ftrivial-auto-var-init"},
		{0xbebebebe, "the pattern that AddressSanitizer fills new memory with"},
		{0xa5a5a5a5, "a pattern that allocators fill new or freed memory with"},
		{0x5a5a5a5a, "a pattern that allocators fill new or freed memory with"},
		{0xe5e5e5e5, "a pattern that allocators fill freed memory with"},
		{0xdddddddd, "a pattern that allocators fill freed memory with"},
		{0xcdcdcdcd, "a pattern that allocators fill new memory with"},
		{0x7f7f7f7f, "a pattern that allocators fill freed memory with"},
	};

	for (size_t i = 0; i < COUNT_OF(poisons); i++) {
		uint64_t pattern = poisons[i].pattern;
		if (number == ((pattern << 32 | pattern) & word_mask(encoding)) ||
		    (number == pattern && pattern >> 24 != (uint8_t)pattern))
			return poisons[i].meaning;
	}
	return NULL;
}

const char *target_of_bad_address(struct process *process, uint64_t number)
{
	struct encoding encoding = process->encoding;
	const char *poison = poison_named(number, encoding);
	uint8_t bytes[sizeof number + 1] = {0};

	if (poison)
		return poison;
	encode_uint(bytes, encoding.word, encoding.big_endian, number);
	size_t length = printable_length(bytes, encoding.word);
	if (length < (encoding.word == sizeof number ? MIN_SPELLED_TEXT : MIN_TEXT) || bytes[length])
		return NULL;
	return arena_printf(process->arena, "the text \"%s\"", (const char *)bytes);
}

static const char *name_of_place(struct process *process, const struct mapping *mapping, uint64_t address)
{
	struct registers registers;

	if (mapping->module)
		return arena_printf(process->arena, "%s+0x%" PRIx64, mapping->module->name,
				    address - mapping->module->start);
	if (mapping->path)
		return text_base_name(mapping->path);
	if (thread_registers(process, process->threads.at, false, &registers) &&
	    mapping == mapping_at(process, registers.value[process->machine->sp]))
		return "stack";
	return "anonymous memory";
}

const char *target_describe(struct process *process, uint64_t number)
{
	const struct mapping *mapping = mapping_at(process, number);
	uint8_t bytes[MAX_TEXT];

	if (!mapping)
		return target_of_bad_address(process, number);
	const char *name = target_symbol(process, number);
	const char *place = name ? arena_printf(process->arena, "<%s>", name) : name_of_place(process, mapping, number);
	size_t size = memory_is_code(process, number) ? 0 : memory_read_some(process, number, bytes, sizeof bytes);
	size_t length = printable_length(bytes, size);
	uint64_t pointer;
	/* The bytes of an address can all be printable by chance. */
	if (memory_word(process, number, &pointer) && mapping_at(process, pointer))
		return place;
	/* The environment holds secrets, and a register may well point into it. */
	if (length < MIN_TEXT || (length < size && bytes[length] && bytes[length] != '\n') ||
	    environment_holds(process, number))
		return place;
	return arena_printf(process->arena, "%s \"%.*s\"%s", place, (int)length, (const char *)bytes,
			    length < size && !bytes[length] ? "" : "...");
}
