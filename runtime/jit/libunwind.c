#include "runtime/jit/libunwind.h"

#include "base/limits.h"
#include "cfi/table.h"
#include "runtime/jit/regions.h"

enum format {
	FORMAT_DYNAMIC,
	FORMAT_TABLE,
	FORMAT_REMOTE_TABLE,
	FORMAT_EXIDX,
	FORMAT_IP_OFFSET,
	FORMAT_REMOTE_TABLE_64,
};

/* The words that a unw_dyn_info_t begins with. The format and padding follow, four bytes each. */
enum {
	ENTRY_NEXT,
	ENTRY_PREVIOUS,
	ENTRY_START,
	ENTRY_END,
	ENTRY_GP,
	ENTRY_WORDS
};

/* The words of a table's description. */
enum {
	TABLE_NAME,
	TABLE_BASE,
	TABLE_LENGTH,
	TABLE_DATA,
	TABLE_WORDS
};

enum {
	LIST_FIRST_AT = 8, /* behind a version and a generation */
	FORMAT_AND_PADDING = 8,
	FLAGS_AND_PADDING = 8,
	/* The word of a struct unw_debug_frame_list that points at the section, without and with a load offset. */
	DEBUG_FRAME_FIRST_WORD = 2,
	DEBUG_FRAME_LAST_WORD = 3,
};

/* An entry as one version of libunwind lays it out. Entries do not say which: from 1.6 to 1.8, a load offset stands
 * before the description. */
struct entry {
	uint64_t start, end, gp, format;
	uint64_t load_offset;
	uint64_t description; /* the address of the union */
};

static bool is_readable(struct process *process, uint64_t address)
{
	return memory_uint(process, address, 1, &(uint64_t){0});
}

static bool points_at_memory(struct process *process, uint64_t address)
{
	return memory_word(process, address, &address) && is_readable(process, address);
}

static void take_name(struct process *process, const struct entry *entry, struct jit_code *code)
{
	uint64_t pointer;
	const char *name = memory_word(process, entry->description, &pointer) && pointer
				   ? memory_string(process, pointer, LIMIT_NAME_LENGTH)
				   : NULL;

	if (name && *name)
		code->name = name;
}

static uint64_t regions_pointer_at(const struct process *process, const struct entry *entry)
{
	return entry->description + (uint64_t)2 * process->encoding.word + FLAGS_AND_PADDING;
}

static void describe_procedure(struct registry *registry, const struct entry *entry, uint64_t address,
			       struct jit_code *code)
{
	struct process *process = registry->process;
	uint64_t regions;

	code->start = entry->start;
	code->end = entry->end;
	if (memory_word(process, regions_pointer_at(process, entry), &regions))
		code->row = regions_row(registry, regions, entry->start, entry->end, address);
}

/* Searches sorted pairs of a function's start and its FDE. */
static bool search_pairs(struct registry *registry, const struct entry *entry, const uint64_t *table, uint64_t address,
			 struct jit_code *code)
{
	struct process *process = registry->process;
	unsigned size = entry->format == FORMAT_REMOTE_TABLE_64 ? 8 : 4;
	uint64_t base = entry->format == FORMAT_IP_OFFSET ? entry->start : table[TABLE_BASE];
	int64_t key = sign_extend(address - entry->load_offset - base, process->encoding.word * 8u);
	uint64_t low = 0, high = table[TABLE_LENGTH] * process->encoding.word / 2 / size, value;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		if (!memory_uint(process, table[TABLE_DATA] + middle * 2 * size, size, &value))
			return false;
		if (sign_extend(value, size * 8) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || !memory_uint(process, table[TABLE_DATA] + (2 * low - 1) * size, size, &value))
		return false;
	uint64_t fde = (table[TABLE_BASE] + (uint64_t)sign_extend(value, size * 8)) & word_mask(process->encoding);
	struct loose_fde loose = {.section = {.data_base = entry->gp, .bias = entry->load_offset}};
	return registry_load_fde(registry, &fde, &loose) == CFI_FDE &&
	       registry_use_fde(registry, &loose.fde, address, code);
}

/* The table's data is libunwind's own record of a .debug_frame that it has loaded. */
static bool search_debug_frame(struct registry *registry, const struct entry *entry, const uint64_t *table,
			       uint64_t address, struct jit_code *code)
{
	struct process *process = registry->process;

	for (uint64_t word = DEBUG_FRAME_FIRST_WORD; word <= DEBUG_FRAME_LAST_WORD; word++) {
		uint64_t span[2];
		struct fde fde;
		if (!registry_words(process, table[TABLE_DATA] + word * process->encoding.word, span, COUNT_OF(span)) ||
		    !is_readable(process, span[0]) || !is_readable(process, span[0] + span[1] - 1) ||
		    !registry_count_bytes(registry, span[1]))
			continue;
		struct cfi_table frames = {.section = {.bytes = memory_load(process, span[0], span[1]),
						       .encoding = process->encoding,
						       .is_debug_frame = true,
						       .bias = table[TABLE_BASE] + entry->load_offset}};
		if (cfi_table_find(process->arena, &frames, address - frames.section.bias, &fde))
			return registry_use_fde(registry, &fde, address, code);
	}
	return false;
}

static bool describe_table(struct registry *registry, const struct entry *entry, uint64_t address,
			   struct jit_code *code)
{
	uint64_t table[TABLE_WORDS];

	if (entry->format == FORMAT_EXIDX || !registry_words(registry->process, entry->description, table, TABLE_WORDS))
		return false;
	return search_pairs(registry, entry, table, address, code) ||
	       (entry->format == FORMAT_TABLE && search_debug_frame(registry, entry, table, address, code));
}

static void describe(struct registry *registry, const struct range *range, uint64_t address, struct jit_code *code)
{
	struct process *process = registry->process;
	uint64_t word = process->encoding.word, at = ((const struct registration *)range->data)->address;
	struct entry plain = {
		.start = range->start, .end = range->end, .description = at + ENTRY_WORDS * word + FORMAT_AND_PADDING};

	if (!memory_word(process, at + ENTRY_GP * word, &plain.gp) ||
	    !memory_uint(process, at + ENTRY_WORDS * word, 4, &plain.format) || plain.format > FORMAT_REMOTE_TABLE_64)
		return;
	struct entry shifted = plain;
	shifted.description += word;
	memory_word(process, plain.description, &shifted.load_offset);

	if (plain.format == FORMAT_DYNAMIC) {
		/* Where the plain layout has its regions, the other has flags. */
		const struct entry *entry =
			points_at_memory(process, regions_pointer_at(process, &plain)) ? &plain : &shifted;
		take_name(process, entry, code);
		describe_procedure(registry, entry, address, code);
	} else if (describe_table(registry, &shifted, address, code)) {
		take_name(process, &shifted, code);
	} else if (describe_table(registry, &plain, address, code)) {
		take_name(process, &plain, code);
	}
}

static const struct jit_interface interface = {"libunwind's list of generated code", true, describe};

void libunwind_read(struct registry *registry, uint64_t list)
{
	uint64_t at, entry[ENTRY_WORDS];

	if (!memory_word(registry->process, list + LIST_FIRST_AT, &at))
		return;
	for (; registry_visit(registry, &interface, at, entry, ENTRY_WORDS); at = entry[ENTRY_NEXT])
		registry_add(registry, entry[ENTRY_START] & registry->process->code_mask, entry[ENTRY_END],
			     (struct registration){.interface = &interface, .address = at});
}

bool libunwind_is_list(struct process *process, uint64_t address)
{
	uint64_t version, generation, first, entry[ENTRY_WORDS];

	return memory_uint(process, address, 4, &version) && version <= 1 &&
	       memory_uint(process, address + 4, 4, &generation) && generation &&
	       memory_word(process, address + LIST_FIRST_AT, &first) &&
	       registry_words(process, first, entry, ENTRY_WORDS) && entry[ENTRY_START] < entry[ENTRY_END] &&
	       memory_is_code(process, entry[ENTRY_START]);
}
