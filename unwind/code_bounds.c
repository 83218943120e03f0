/* Where functions begin and end, going by symbols, FDEs and sections. */
#include "cfi/module_cfi.h"
#include "elf/image.h"
#include "symbolize/symbols.h"
#include "unwind/code.h"
#include "unwind/code_state.h"

enum {
	MAX_NAMESAKES = 16
};

static const struct section *code_section(struct process *process, struct module *module, uint64_t address)
{
	const struct image *image = module ? module_image(process, module) : NULL;

	if (image) {
		vec_each (section, &image->sections)
			if (section->flags & SHF_EXECINSTR && address - module->bias - section->address < section->size)
				return section;
	}
	return NULL;
}

const struct section *code_stub_section(struct process *process, uint64_t address)
{
	const struct section *section = code_section(process, module_at(process, address), address);

	return section && (strncmp(section->name, ".plt", 4) == 0 || strcmp(section->name, ".iplt") == 0) ? section
													  : NULL;
}

struct span code_text(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);
	const struct section *section = code_section(process, module, address);
	const struct mapping *mapping = mapping_at(process, address);

	if (section)
		return (struct span){module->bias + section->address, module->bias + section->address + section->size};
	return mapping ? (struct span){mapping->start, mapping->end} : (struct span){0};
}

static struct span span_of(const struct code_symbol *symbol)
{
	return (struct span){symbol->start, symbol->start + symbol->size};
}

static const struct code_symbol *sized_symbol_at(struct process *process, struct module *module, uint64_t address)
{
	const struct code_symbol *symbol = symbols_at(process, module, address);

	return symbol && symbol->size ? symbol : NULL;
}

static bool fde_extent(struct process *process, struct module *module, uint64_t address, struct span *span)
{
	struct fde fde;

	if (!cfi_module_find(process, module, address, &fde))
		return false;
	*span = (struct span){module->bias + fde.start, module->bias + fde.end};
	return true;
}

bool code_extent(void *code, uint64_t address, struct span *span)
{
	struct process *process = ((struct code *)code)->process;
	struct module *module = module_at(process, address);

	if (!module)
		return false;
	if (fde_extent(process, module, address, span))
		return true;
	const struct code_symbol *symbol = sized_symbol_at(process, module, address);
	if (symbol)
		*span = span_of(symbol);
	return symbol;
}

/* The length of NAME in "NAME.cold" or "NAME.cold.1", or 0. */
static size_t cold_stem(const char *name)
{
	const char *suffix = strstr(name, ".cold");

	return suffix ? (size_t)(suffix - name) : 0;
}

/* The `index`th function with the name that the cold part's begins with. */
static const struct code_symbol *hot_part(struct process *process, struct module *module,
					  const struct code_symbol *cold, unsigned index)
{
	size_t count, length = cold_stem(cold->name);
	const struct code_symbol *symbols = symbols_sorted(process, module, &count);
	unsigned found = 0;

	for (size_t i = 0; i < count && found < MAX_NAMESAKES; i++)
		if (strncmp(symbols[i].name, cold->name, length) == 0 && !symbols[i].name[length] && found++ == index)
			return &symbols[i];
	if (found || index)
		return NULL;
	/* The function may go by an alias. */
	uint64_t entry = symbols_address(process, module, arena_string(process->arena, cold->name, length));
	return entry ? sized_symbol_at(process, module, entry) : NULL;
}

static void stub_bounds(struct code *code, const struct section *section, uint64_t address, struct bounds *bounds)
{
	struct span span = code_text(code->process, address);
	unsigned header = strcmp(section->name, ".plt") == 0 ? code->analyzer.decoder->plt_header_size : 0;

	*bounds = (struct bounds){span.start + (header < section->size ? header : 0), {span}, .stubs = true};
}

/* An FDE gives no bounds here: it does not say whether it is of a function or of a cold part. */
bool code_bounds(struct code *code, uint64_t address, unsigned index, struct bounds *bounds)
{
	struct process *process = code->process;
	struct module *module = module_at(process, address);
	const struct section *stubs = code_stub_section(process, address);

	if (stubs) {
		stub_bounds(code, stubs, address, bounds);
		return !index;
	}
	const struct code_symbol *symbol = module ? sized_symbol_at(process, module, address) : NULL;
	if (!symbol)
		return false;
	if (!cold_stem(symbol->name)) {
		*bounds = (struct bounds){.entry = symbol->start, .parts = {span_of(symbol)}};
		return !index;
	}
	const struct code_symbol *hot = hot_part(process, module, symbol, index);
	if (hot)
		*bounds = (struct bounds){.entry = hot->start, .parts = {span_of(hot), span_of(symbol)}};
	return hot;
}

static void narrow(struct span *gap, uint64_t address, struct span known)
{
	if (known.start > address) {
		gap->end = min_u64(gap->end, known.start);
	} else if (known.end > address) {
		gap->start = max_u64(gap->start, known.start);
		gap->end = min_u64(gap->end, known.end);
	} else {
		gap->start = max_u64(gap->start, known.end);
	}
}

struct span code_gap(struct code *code, uint64_t address, struct span text)
{
	struct process *process = code->process;
	struct module *module = module_at(process, address);
	struct fde fde;
	size_t count;

	if (!module)
		return text;
	const struct code_symbol *symbols = symbols_sorted(process, module, &count);
	size_t below = count_up_to(symbols, count, sizeof *symbols, address);
	for (size_t i = below - (below > 0); i <= below && i < count; i++)
		if (symbols[i].size)
			narrow(&text, address, span_of(&symbols[i]));
	struct cfi_table *table = cfi_module_eh_frame(process, module);
	below = cfi_table_count_up_to(process->arena, table, address - module->bias);
	for (size_t i = below - (below > 0); i <= below && i < cfi_table_count(process->arena, table); i++)
		if (cfi_table_fde(table, i, &fde))
			narrow(&text, address, (struct span){module->bias + fde.start, module->bias + fde.end});
	return text;
}

bool code_function_at(struct code *code, uint64_t address, struct code_function *function)
{
	struct process *process = code->process;
	struct module *module = module_at(process, address);
	const struct code_symbol *symbol = module ? sized_symbol_at(process, module, address) : NULL, *hot = NULL;
	struct span span;

	if (symbol)
		span = span_of(symbol);
	else if (!module || !fde_extent(process, module, address, &span))
		return false;
	if (symbol && cold_stem(symbol->name) && !hot_part(process, module, symbol, 1))
		hot = hot_part(process, module, symbol, 0);
	*function = (struct code_function){hot ? hot->start : span.start, span.start, span.end};
	return true;
}
