#include "runtime/glibc.h"

#include "symbolize/symbols.h"

enum {
	MAX_MESSAGE_SIZE = 4096,
	MAX_MESSAGE_ALLOCATION = 1 << 18,
	MAX_SEARCHED_MAPPING = 1 << 18,
	MAX_SEARCHED_PAGES = 256,
	MUTEX_CONTENDED = 2,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_KIND_BITS = 0x3ff,
};

/* A robust or priority-inheriting mutex has the owner's ID in its futex word. */
static const uint32_t futex_waiters = 0x80000000u, futex_tid_bits = 0x3fffffffu;

bool glibc_is_runtime(const char *module_name)
{
	static const char *const prefixes[] = {"libc.so",   "libc-2.",   "libpthread", "ld-linux",  "ld-musl",
					       "ld64.so",   "ld.so",     "ld-2.",      "libgcc_s.", "libstdc++.",
					       "libc++.so", "libc++abi", "[vdso]"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(module_name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

/* A struct abort_msg_s has pages of its own: their size in 32 bits, and then the text. */
static char *read_message(struct core *core, uint64_t address)
{
	uint64_t size;

	if (!memory_uint(core, address, 4, &size) || !size || size % MEMORY_PAGE_SIZE || size > MAX_MESSAGE_ALLOCATION)
		return NULL;
	return memory_string(core, address + 4, MAX_MESSAGE_SIZE - 4);
}

static bool is_line_of_text(const char *text)
{
	size_t length = 0;

	while ((unsigned char)text[length] >= ' ')
		length++;
	return length >= sizeof "free(): " && strcmp(text + length, "\n") == 0;
}

/* A stripped static program has no symbol for the pointer, but the pages can be known by their shape. */
static char *search_message(struct core *core)
{
	unsigned pages = 0;

	vec_each (mapping, &core->memory.mappings) {
		if (mapping->path || !(mapping->flags & PF_W) || mapping->end - mapping->start > MAX_SEARCHED_MAPPING)
			continue;
		for (uint64_t at = 0; at < mapping->end - mapping->start; at += MEMORY_PAGE_SIZE) {
			if (++pages > MAX_SEARCHED_PAGES)
				return NULL;
			char *text = read_message(core, mapping->start + at);
			if (text && is_line_of_text(text))
				return text;
		}
	}
	return NULL;
}

const char *glibc_abort_message(struct core *core, struct module *module)
{
	uint64_t variable = symbols_address(core, module, "__abort_msg"), pointer = 0;
	char *text = NULL;

	if (!variable)
		text = search_message(core);
	else if (memory_word(core, variable, &pointer) && pointer)
		text = read_message(core, pointer);
	for (size_t length = text ? strlen(text) : 0; length && text[length - 1] == '\n'; length--)
		text[length - 1] = '\0';
	return text && *text ? text : NULL;
}

int32_t glibc_contended_mutex_owner(struct core *core, uint64_t address)
{
	uint64_t futex, owner;

	if (address % 4 || !memory_uint(core, address, 4, &futex) || !memory_uint(core, address + 8, 4, &owner))
		return 0;
	bool contended = futex == MUTEX_CONTENDED || (futex & futex_waiters && (futex & futex_tid_bits) == owner);
	return contended && owner <= futex_tid_bits ? (int32_t)owner : 0;
}

int32_t glibc_inheriting_mutex_owner(struct core *core, uint64_t address)
{
	/* With 64-bit words, the number of users comes before the kind. */
	uint64_t kind_at = core->machine->register_size == 8 ? 16 : 12, kind;

	for (uint64_t into = 0; into <= kind_at; into += 4) {
		int32_t owner = glibc_contended_mutex_owner(core, address - into);
		if (owner && memory_uint(core, address - into + kind_at, 4, &kind) && kind & MUTEX_INHERITS_PRIORITY &&
		    kind <= MUTEX_KIND_BITS)
			return owner;
	}
	return 0;
}
