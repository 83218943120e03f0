#include "runtime/jit/lists.h"

#include "elf/symbol_table.h"
#include "runtime/jit/gdb.h"
#include "runtime/jit/libgcc.h"
#include "runtime/jit/libunwind.h"
#include "runtime/jit/machines.h"

enum anchor {
	GDB_DESCRIPTOR,
	LIBUNWIND_LIST,
	LIBUNWIND_GETTER,
	LIBGCC_UNSEEN,
	LIBGCC_SEEN,
	LIBGCC_TREE,
	LIBGCC_REGISTER,
	ANCHOR_COUNT
};

static const char *const anchor_names[ANCHOR_COUNT] = {
	[GDB_DESCRIPTOR] = "__jit_debug_descriptor",
	[LIBUNWIND_LIST] = "_U_dyn_info_list",
	[LIBUNWIND_GETTER] = "_U_dyn_info_list_addr",
	[LIBGCC_UNSEEN] = "unseen_objects",
	[LIBGCC_SEEN] = "seen_objects",
	[LIBGCC_TREE] = "registered_frames",
	[LIBGCC_REGISTER] = "__register_frame_info",
};

enum {
	MAX_SEARCHED_DATA = 1 << 20 /* of one module */
};

static void find_anchors(const struct symbol_table *table, uint64_t bias, uint64_t *anchors)
{
	for (size_t index = 0; index < table->count; index++) {
		struct symbol symbol = symbol_table_entry(table, index);
		if (symbol.section == SHN_UNDEF)
			continue;
		const char *name = symbol_table_name(table, &symbol);
		for (size_t i = 0; i < ANCHOR_COUNT; i++)
			if (*name == *anchor_names[i] && strcmp(name, anchor_names[i]) == 0)
				anchors[i] = bias + symbol.start;
	}
}

static void try_libgcc(struct registry *registry, uint64_t address)
{
	uint64_t pointer;

	if (address && memory_word(registry->process, address, &pointer) && pointer)
		libgcc_read(registry, pointer);
}

static void try_libunwind(struct registry *registry, uint64_t address)
{
	if (libunwind_is_list(registry->process, address))
		libunwind_read(registry, address);
}

/* The heads of the lists are private, so a stripped file has no symbols for them. */
static void search_data(struct registry *registry, const struct module *module,
			void (*try)(struct registry *registry, uint64_t address))
{
	uint64_t word = registry->process->encoding.word, left = MAX_SEARCHED_DATA;

	vec_each (segment, &module->image->segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_W))
			continue;
		uint64_t start = (module->bias + segment->address) & ~(word - 1);
		for (uint64_t offset = 0; offset < segment->memory_size && left; offset += word, left -= word)
			try(registry, start + offset);
	}
}

void lists_read(struct registry *registry, struct module *module, bool thorough)
{
	struct process *process = registry->process;
	const struct image *image = module_image(process, module);
	struct symbol_table exported = symbol_table_of(image, SHT_DYNSYM), all = symbol_table_of(image, SHT_SYMTAB);
	uint64_t anchors[ANCHOR_COUNT] = {0};

	if (!image)
		return;
	if (!all.count && thorough)
		all = symbol_table_of(module_debug_image(process, module), SHT_SYMTAB);
	find_anchors(&all, module->bias, anchors);
	find_anchors(&exported, module->bias, anchors);

	if (!anchors[LIBUNWIND_LIST] && anchors[LIBUNWIND_GETTER])
		anchors[LIBUNWIND_LIST] = jit_result_of_getter(process, anchors[LIBUNWIND_GETTER]);
	if (anchors[LIBUNWIND_LIST])
		libunwind_read(registry, anchors[LIBUNWIND_LIST]);
	else if (anchors[LIBUNWIND_GETTER])
		search_data(registry, module, try_libunwind);

	if (anchors[GDB_DESCRIPTOR])
		gdb_read(registry, anchors[GDB_DESCRIPTOR]);

	if (anchors[LIBGCC_UNSEEN] || anchors[LIBGCC_TREE])
		for (enum anchor head = LIBGCC_UNSEEN; head <= LIBGCC_TREE; head++)
			try_libgcc(registry, anchors[head]);
	else if (anchors[LIBGCC_REGISTER] || (!all.count && module == process->executable))
		search_data(registry, module, try_libgcc);
}
