#include "runtime/go/panics.h"

#include "runtime/go/types.h"

#include <inttypes.h>

enum {
	MAX_TEXT_LENGTH = 4096,
	MAX_NESTED_PANICS = 8,
	MAX_FATAL_FRAME_SIZE = 256,
};

/* NULL for a kind that the runtime does not print. */
static const char *basic_value(const struct go *go, uint64_t type, uint64_t data)
{
	struct arena *arena = go->process->arena;
	enum go_kind kind = go_type_kind(&go->table, type);
	uint64_t size = go_type_size(&go->table, type), bits;

	if (kind == GO_STRING)
		return go_string_at(go->process, data, MAX_TEXT_LENGTH);
	if (kind < GO_BOOL || kind > GO_FLOAT64 || !size || !memory_uint(go->process, data, (size_t)size, &bits))
		return NULL;
	if (kind == GO_BOOL)
		return bits ? "true" : "false";
	if (kind <= GO_INT64)
		return arena_printf(arena, "%" PRId64, sign_extend(bits, (unsigned)size * 8));
	if (kind <= GO_UINTPTR)
		return arena_printf(arena, "%" PRIu64, bits);
	union {
		uint32_t short_bits;
		float short_real;
	} single = {(uint32_t)bits};
	union {
		uint64_t bits;
		double real;
	} full = {bits};
	return kind == GO_FLOAT32 ? arena_printf(arena, "%g", (double)single.short_real)
				  : arena_printf(arena, "%.15g", full.real);
}

/* As the runtime prints an interface. By now it has replaced errors and Stringers with their texts. */
static const char *interface_text(const struct go *go, uint64_t address)
{
	struct process *process = go->process;
	uint64_t type, data;

	if (!memory_word(process, address, &type) || !memory_word(process, address + process->encoding.word, &data))
		return NULL;
	if (!type)
		return "nil";
	const char *name = go_type_name(&go->table, type), *value = basic_value(go, type, data);
	enum go_kind kind = go_type_kind(&go->table, type);
	if (!value)
		return name && kind != GO_STRING ? arena_printf(process->arena, "(%s) 0x%" PRIx64, name, data) : NULL;
	if (!name || !strchr(name, '.'))
		return value;
	return arena_printf(process->arena, kind == GO_STRING ? "%s(\"%s\")" : "%s(%s)", name, value);
}

const char *go_panic_text(struct go *go, uint64_t g)
{
	const struct go_layout *layout = go_layout(go);
	struct arena *arena = go->process->arena;
	uint64_t panic = layout ? go_word(go, g, layout->g.panic) : 0;
	const char *text = NULL;

	for (unsigned i = 0; panic && i < MAX_NESTED_PANICS; i++, panic = go_word(go, panic, layout->panic.link)) {
		uint64_t earlier = go_word(go, panic, layout->panic.link);
		/* Of a value that was recovered and raised again, only the earlier copy has been made text. */
		if (go_number(go, panic, layout->panic.goexit, 1) ||
		    go_number(go, earlier, layout->panic.repanicked, 1))
			continue;
		const char *value = interface_text(go, panic + layout->panic.arg);
		if (!value)
			return text;
		if (text)
			value = arena_printf(arena, "%s, after the %spanic: %s", text,
					     go_number(go, panic, layout->panic.recovered, 1) ? "recovered " : "",
					     value);
		text = value;
	}
	return text && panic ? arena_printf(arena, "%s, ...", text) : text;
}

static bool is_printing_closure(const struct go *go, uint64_t address)
{
	struct go_function function;

	return go_table_find(&go->table, address, &function) && function.start == address &&
	       (strcmp(function.name, "runtime.throw.func1") == 0 || strcmp(function.name, "runtime.fatal.func1") == 0);
}

/* The frame holds the closure that printed the text: its code, perhaps the goroutine's panic, and the string. */
const char *go_fatal_text(const struct go *go, uint64_t sp, uint64_t caller_sp)
{
	uint64_t word = go->process->encoding.word, size = min_u64(caller_sp - sp, MAX_FATAL_FRAME_SIZE);

	for (uint64_t into = 0; into < size; into += word) {
		if (!is_printing_closure(go, go_word(go, sp, into)))
			continue;
		for (uint64_t string = into + word; string <= into + 2 * word; string += word) {
			uint64_t length = go_word(go, sp, string + word);
			if (length && length <= MAX_TEXT_LENGTH)
				return go_string_at(go->process, sp + string, MAX_TEXT_LENGTH);
		}
	}
	return NULL;
}
