#include "runtime/jit/libgcc.h"

/* The words of libgcc's struct object, and the first of its bit fields. */
enum {
	OBJECT_TEXT_BASE = 1,
	OBJECT_DATA_BASE,
	OBJECT_FRAMES,
	OBJECT_FLAGS,
	OBJECT_NEXT,
	OBJECT_WORDS
};

enum {
	FLAG_SORTED,
	FLAG_FROM_ARRAY
};

/* A node is a word, an entry count and a type of four bytes each, and entries that end with a pointer. */
enum {
	NODE_INNER,
	NODE_LEAF
};

enum {
	INNER_ENTRY_WORDS = 2,
	LEAF_ENTRY_WORDS = 3,
	NODE_ENTRY_WORDS = 30, /* of all its entries */
	MAX_TREE_DEPTH = 12,
	MAX_LEADING_CIES = 8,
};

static void describe(struct registry *registry, const struct range *range, uint64_t address, struct jit_code *code)
{
	const struct registration *registration = range->data;
	struct loose_fde loose = {
		.section = {.text_base = registration->text_base, .data_base = registration->data_base}};

	if (registry_load_fde(registry, &(uint64_t){registration->address}, &loose) == CFI_FDE)
		registry_use_fde(registry, &loose.fde, address, code);
}

static const struct jit_interface interface = {"libgcc's list of registered frames", false, describe};

static bool has_flag(const struct process *process, const uint64_t *object, unsigned flag)
{
	return object[OBJECT_FLAGS] >> (process->encoding.big_endian ? process->encoding.word * 8u - 1 - flag : flag) &
	       1;
}

/* The address of the object's section with this index, or 0. */
static uint64_t section_of(struct process *process, const uint64_t *object, uint64_t index)
{
	uint64_t frames = object[OBJECT_FRAMES];

	/* The first exception sorts the FDEs into a vector, which begins with what was registered. */
	if (has_flag(process, object, FLAG_SORTED) && !memory_word(process, frames, &frames))
		return 0;
	if (!has_flag(process, object, FLAG_FROM_ARRAY))
		return index ? 0 : frames;
	return memory_word(process, frames + index * process->encoding.word, &frames) ? frames : 0;
}

static struct loose_fde loose_for(const uint64_t *object)
{
	return (struct loose_fde){
		.section = {.text_base = object[OBJECT_TEXT_BASE], .data_base = object[OBJECT_DATA_BASE]}};
}

static bool is_object(struct registry *registry, uint64_t address)
{
	uint64_t object[OBJECT_WORDS];
	enum cfi_entry entry = CFI_OTHER;

	if (!registry_words(registry->process, address, object, OBJECT_WORDS))
		return false;
	struct loose_fde loose = loose_for(object);
	uint64_t next = section_of(registry->process, object, 0);
	for (unsigned i = 0; i <= MAX_LEADING_CIES && entry == CFI_OTHER; i++)
		entry = registry_load_fde(registry, &next, &loose);
	if (loose.buffer)
		arena_release(registry->process->arena, loose.buffer);
	return entry == CFI_FDE;
}

static void add_object(struct registry *registry, const uint64_t *object)
{
	struct loose_fde loose = loose_for(object);
	uint64_t next;

	for (uint64_t index = 0;
	     (next = section_of(registry->process, object, index)) && registry_count_entry(registry); index++) {
		for (enum cfi_entry entry = CFI_OTHER; entry != CFI_END && registry_count_entry(registry);) {
			struct registration registration = {.interface = &interface,
							    .address = next,
							    .text_base = object[OBJECT_TEXT_BASE],
							    .data_base = object[OBJECT_DATA_BASE]};
			entry = registry_load_fde(registry, &next, &loose);
			if (entry == CFI_FDE)
				registry_add(registry, loose.fde.start, loose.fde.end, registration);
		}
	}
	if (loose.buffer)
		arena_release(registry->process->arena, loose.buffer);
}

/* Two trees, or a list and a stray pointer, lead to the same object. */
static bool is_new_object(struct registry *registry, uint64_t address)
{
	return !map_get(&registry->visited, address) && is_object(registry, address);
}

static void read_tree(struct registry *registry, uint64_t node, unsigned depth)
{
	struct process *process = registry->process;
	uint64_t word = process->encoding.word, count, type, child, object[OBJECT_WORDS];

	if (depth == MAX_TREE_DEPTH || !memory_uint(process, node + word, 4, &count) ||
	    !memory_uint(process, node + word + 4, 4, &type) || type > NODE_LEAF)
		return;
	uint64_t entry_words = type == NODE_LEAF ? LEAF_ENTRY_WORDS : INNER_ENTRY_WORDS;
	if (count * entry_words > NODE_ENTRY_WORDS)
		return;
	for (uint64_t i = 1; i <= count && registry_count_entry(registry); i++) {
		if (!memory_word(process, node + 8 + i * entry_words * word, &child))
			return;
		if (type == NODE_INNER)
			read_tree(registry, child, depth + 1);
		else if (is_new_object(registry, child) &&
			 registry_visit(registry, &interface, child, object, OBJECT_WORDS))
			add_object(registry, object);
	}
}

void libgcc_read(struct registry *registry, uint64_t pointer)
{
	uint64_t object[OBJECT_WORDS];

	if (!is_new_object(registry, pointer)) {
		read_tree(registry, pointer, 0);
		return;
	}
	for (; registry_visit(registry, &interface, pointer, object, OBJECT_WORDS); pointer = object[OBJECT_NEXT])
		add_object(registry, object);
}
