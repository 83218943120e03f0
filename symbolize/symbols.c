#include "symbolize/symbols.h"

#include "cfi/module_cfi.h"
#include "elf/fetch.h"
#include "elf/symbol_table.h"
#include "symbolize/demangle.h"
#include "symbolize/sieve.h"

enum {
	MAX_INNER_SYMBOLS = 32, /* a function's inner labels can stand between its start and an address in it */
	MAX_ENTRY_PADDING = 4,  /* between a symbol and the start of its FDE */
	ENTRIES_AT_ONCE = 2048,
};

struct module_symbols {
	struct symbol_table tables[2];
	const struct section *descriptors; /* a function symbol there names a descriptor, which points at the code */
	bool is_sorted;
	VEC(struct code_symbol) sorted;
	struct data_symbols *data;
};

static struct module_symbols *open_symbols(struct process *process, struct module *module)
{
	if (module->symbols)
		return module->symbols;
	struct module_symbols *symbols = arena_new(process->arena, struct module_symbols);
	const struct image *image = module_image(process, module);

	symbols->tables[0] = symbol_table_of(image, SHT_SYMTAB);
	if (!symbols->tables[0].count)
		symbols->tables[0] = symbol_table_of(module_debug_image(process, module), SHT_SYMTAB);
	/* MiniDebugInfo leaves out what the dynamic table has. */
	symbols->tables[1] = symbol_table_of(image, SHT_DYNSYM);
	symbols->descriptors = image ? image->descriptors : NULL;
	return module->symbols = symbols;
}

const struct symbol_table *symbols_tables(struct process *process, struct module *module)
{
	return open_symbols(process, module)->tables;
}

struct data_symbols **symbols_data_slot(struct process *process, struct module *module)
{
	return &open_symbols(process, module)->data;
}

static bool is_function(uint8_t type)
{
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

/* Reads an entry without its name. False unless it can be a symbol of code. */
static inline __attribute__((always_inline)) bool read_code_symbol(const struct process *process,
								   const struct module *module,
								   const struct symbol *symbol,
								   struct code_symbol *code)
{
	const struct section *descriptors = module->symbols->descriptors;
	uint64_t start = symbol->start,
		 mode_bit = is_function(symbol->type) && process->machine ? process->machine->mode_bit : 0;

	if (symbol->section == SHN_UNDEF || symbol->section == SHN_ABS ||
	    (!is_function(symbol->type) && symbol->type != STT_NOTYPE))
		return false;
	if (descriptors && start - descriptors->address < descriptors->size) {
		struct reader descriptor =
			reader_at(descriptors->stored, start - descriptors->address, process->encoding);
		start = reader_word(&descriptor);
	}
	*code = (struct code_symbol){
		.start = module->bias + (start & ~mode_bit),
		.size = symbol->size,
		.type = symbol->type,
		.binding = symbol->binding,
		.alternate_mode = start & mode_bit || (mode_bit && symbol->other & process->machine->mode_symbol_bit),
	};
	return true;
}

/* Mapping symbols such as $x and an assembler's local labels are never names. */
static bool is_name(const char *name)
{
	return *name && *name != '$' && strncmp(name, ".L", 2) != 0;
}

static bool covers(const struct code_symbol *symbol, uint64_t address)
{
	return address - symbol->start < max_u64(symbol->size, 1);
}

/* Orders aliases, the best first: a function with a size, exported, by the name that programmers know. */
static int compare_aliases(const struct code_symbol *a, const struct code_symbol *b)
{
	int order = (b->size > 0) - (a->size > 0);

	if (!order)
		order = is_function(b->type) - is_function(a->type);
	if (!order)
		order = (a->binding == STB_LOCAL) - (b->binding == STB_LOCAL);
	if (!order)
		order = compare_u64(strspn(a->name, "_"), strspn(b->name, "_"));
	if (!order)
		order = (a->binding == STB_WEAK) - (b->binding == STB_WEAK);
	if (!order)
		order = compare_u64(strlen(a->name), strlen(b->name));
	return order ? order : strcmp(a->name, b->name);
}

/* Of two symbols that cover an address: the inner one, unless it is a mere label. */
static bool is_better(const struct code_symbol *candidate, const struct code_symbol *best)
{
	if (!best || !best->name)
		return true;
	if (candidate->start != best->start && (candidate->size > 0) == (best->size > 0))
		return candidate->start > best->start;
	return compare_aliases(candidate, best) < 0;
}

/* Libraries give one function many names, which are weak or reserved. */
static bool is_own_name(const struct code_symbol *symbol)
{
	return symbol->name && symbol->size && is_function(symbol->type) && !strchr(symbol->name, '@') &&
	       (demangle_is_mangled(symbol->name) || (*symbol->name != '_' && symbol->binding != STB_WEAK));
}

static void offer(const struct code_symbol *candidate, struct code_symbol *best)
{
	bool better = is_better(candidate, best), same_start = best->name && best->start == candidate->start;
	const char *twin = same_start || !better ? best->twin : NULL;

	if (same_start && is_own_name(best) && is_own_name(candidate) && strcmp(best->name, candidate->name) != 0)
		twin = better ? best->name : candidate->name;
	if (better)
		*best = *candidate;
	best->twin = twin;
}

static void cover_from_entries(struct process *process, struct module *module, const struct symbol_table *table,
			       const struct sieve *sieve, struct code_symbol *found)
{
	const uint64_t *addresses = sieve->addresses;
	size_t count = sieve->count;

	for (size_t index = 0;; index++) {
		if (!module->symbols->descriptors)
			index = sieve_next(sieve, table, module->bias, index);
		if (index >= table->count)
			return;
		struct symbol symbol = symbol_table_entry(table, index);
		struct code_symbol code;
		if (!read_code_symbol(process, module, &symbol, &code))
			continue;
		size_t i = code.start ? count_up_to(addresses, count, sizeof *addresses, code.start - 1) : 0;
		if (i == count || !covers(&code, addresses[i]))
			continue;
		code.name = fetch_string(table->image, table->names, symbol.name_offset) ?: "";
		for (; is_name(code.name) && i < count && covers(&code, addresses[i]); i++)
			offer(&code, &found[i]);
	}
}

static void cover_from_table(struct process *process, struct module *module, const struct symbol_table *table,
			     const struct sieve *sieve, struct code_symbol *found)
{
	if (!table->count || !fetch_is_worthwhile(table->image, table->entries)) {
		cover_from_entries(process, module, table, sieve, found);
		return;
	}
	size_t entry_size = symbol_table_entry_size(table->image), part_size = ENTRIES_AT_ONCE * entry_size;
	uint8_t *buffer = arena_resize(process->arena, NULL, 1, part_size);
	struct symbol_table part = *table;
	for (size_t offset = 0; offset < table->entries.size; offset += part_size) {
		part.entries = fetch_bytes(table->image, bytes_slice(table->entries, offset, part_size), buffer);
		part.count = part.entries.size / entry_size;
		cover_from_entries(process, module, &part, sieve, found);
	}
	arena_release(process->arena, buffer);
}

/* The section that holds the address, if that is code and a full symbol table describes it; or NULL. */
static const struct section *described_section(const struct module *module, uint64_t address)
{
	const struct symbol_table *table = &module->symbols->tables[0];

	if (table->count)
		vec_each (section, &table->image->sections)
			if (section->flags & SHF_EXECINSTR && address - module->bias - section->address < section->size)
				return section;
	return NULL;
}

void symbols_cover(struct process *process, struct module *module, const uint64_t *addresses, size_t count,
		   struct code_symbol *found)
{
	struct module_symbols *symbols = open_symbols(process, module);
	struct sieve sieve;

	if (!count)
		return;
	memset(found, 0, count * sizeof *found);
	sieve_init(&sieve, addresses, count);
	for (size_t i = 0; i < COUNT_OF(symbols->tables); i++)
		cover_from_table(process, module, &symbols->tables[i], &sieve, found);
	for (size_t i = 0; i < count; i++) {
		const struct section *section = found[i].name ? NULL : described_section(module, addresses[i]);
		const struct code_symbol *stretched =
			section && !strstr(section->name, "plt") ? symbols_at(process, module, addresses[i]) : NULL;
		if (stretched)
			found[i] = *stretched;
	}
}

/* An assembler's function often has no size. Where every function has a symbol, it reaches to the next one. */
static void stretch_sizeless(const struct module *module, struct module_symbols *symbols)
{
	uint64_t covered = 0;

	vec_each (symbol, &symbols->sorted) {
		bool sizeless = !symbol->size && is_function(symbol->type) && symbol->start >= covered;
		const struct section *section = sizeless ? described_section(module, symbol->start) : NULL;
		if (section) {
			uint64_t next = symbol < vec_last(&symbols->sorted) ? symbol[1].start : UINT64_MAX;
			symbol->stretched = true;
			symbol->size = min_u64(next, module->bias + section->address + section->size) - symbol->start;
		}
		covered = max_u64(covered, symbol->start + symbol->size);
	}
}

static void sort_symbols(struct process *process, struct module *module, struct module_symbols *symbols)
{
	size_t kept = 0;

	for (size_t i = 0; i < COUNT_OF(symbols->tables); i++) {
		const struct symbol_table *table = &symbols->tables[i];
		for (size_t index = 0; index < table->count; index++) {
			struct symbol symbol = symbol_table_entry(table, index);
			struct code_symbol code;
			if (!read_code_symbol(process, module, &symbol, &code))
				continue;
			code.name = symbol_table_name(table, &symbol);
			if (is_name(code.name))
				vec_push(process->arena, &symbols->sorted, code);
		}
	}
	vec_sort_by_key(process->arena, &symbols->sorted);
	vec_each (symbol, &symbols->sorted) {
		if (!kept || symbol->start != symbols->sorted.at[kept - 1].start)
			symbols->sorted.at[kept++] = *symbol;
		else if (compare_aliases(symbol, &symbols->sorted.at[kept - 1]) < 0)
			symbols->sorted.at[kept - 1] = *symbol;
	}
	symbols->sorted.count = kept;
	stretch_sizeless(module, symbols);
	symbols->is_sorted = true;
}

const struct code_symbol *symbols_sorted(struct process *process, struct module *module, size_t *count)
{
	struct module_symbols *symbols = open_symbols(process, module);

	if (!symbols->is_sorted)
		sort_symbols(process, module, symbols);
	*count = symbols->sorted.count;
	return symbols->sorted.at;
}

const struct code_symbol *symbols_at(struct process *process, struct module *module, uint64_t address)
{
	size_t count;
	const struct code_symbol *sorted = symbols_sorted(process, module, &count), *best = NULL;
	size_t below = count_up_to(sorted, count, sizeof *sorted, address);

	for (size_t back = 1; back <= below && back <= MAX_INNER_SYMBOLS; back++)
		if (covers(&sorted[below - back], address) && is_better(&sorted[below - back], best))
			best = &sorted[below - back];
	/* A function whose symbol was stripped still has its FDE. */
	struct fde fde;
	if (best && best->stretched && cfi_module_find(process, module, address, &fde) &&
	    module->bias + fde.start > best->start + MAX_ENTRY_PADDING)
		return NULL;
	/* A label without a type begins a function if an FDE begins there too. */
	if (!best && below && !sorted[below - 1].size && cfi_module_find(process, module, address, &fde) &&
	    module->bias + fde.start == sorted[below - 1].start)
		return &sorted[below - 1];
	return best;
}

static uint64_t address_of(struct process *process, struct module *module, const struct symbol *symbol)
{
	struct code_symbol code;

	open_symbols(process, module);
	return read_code_symbol(process, module, symbol, &code) ? code.start : module->bias + symbol->start;
}

void symbols_exported(struct process *process, struct module *module, const char *const *names, size_t count,
		      uint64_t *addresses)
{
	const struct image *image = module_image(process, module);
	struct symbol_table table = symbol_table_of(image, SHT_DYNSYM);
	bool is_static = image && !image_dynamic(image, DT_NEEDED) && module == process->executable;
	struct bytes hash_table = image && !is_static ? image_dynamic_table(image, DT_GNU_HASH) : (struct bytes){0};
	struct symbol symbol;

	for (size_t i = 0; i < count; i++)
		addresses[i] = hash_table.size && symbol_table_find(&table, hash_table, names[i], &symbol)
				       ? address_of(process, module, &symbol)
				       : 0;
	if (is_static)
		table = open_symbols(process, module)->tables[0];
	for (size_t index = 0; !hash_table.size && index < table.count; index++) {
		symbol = symbol_table_entry(&table, index);
		const char *name = symbol.section == SHN_UNDEF ? "" : symbol_table_name(&table, &symbol);
		for (size_t i = 0; i < count; i++)
			if (*name == *names[i] && strcmp(name, names[i]) == 0)
				addresses[i] = address_of(process, module, &symbol);
	}
}

uint64_t symbols_address(struct process *process, struct module *module, const char *name)
{
	struct module_symbols *symbols = open_symbols(process, module);
	size_t length = strlen(name);

	/* The dynamic table is the smaller, and usually in memory already. */
	for (size_t i = COUNT_OF(symbols->tables); i-- > 0;) {
		const struct symbol_table *table = &symbols->tables[i];
		for (size_t index = 0; index < table->count; index++) {
			struct symbol symbol = symbol_table_entry(table, index);
			struct bytes text = bytes_slice(table->names, symbol.name_offset, length + 1);
			if (symbol.section == SHN_UNDEF || text.size <= length ||
			    (text.data[length] && text.data[length] != '@') || memcmp(text.data, name, length) != 0)
				continue;
			return address_of(process, module, &symbol);
		}
	}
	return 0;
}
