#include "test/support/known_functions.h"

#include "cfi/module_cfi.h"
#include "elf/image.h"
#include "symbolize/symbols.h"

#include <dwarf.h>

/* The call-site table of a language-specific data area, at an address in the file. */
static void read_landing_pads(struct module *module, uint64_t lsda, uint64_t start, struct known_function *function)
{
	const struct image *image = module->image;
	struct cfi_section section = {.bytes = image_at(image, lsda), .encoding = image->header.encoding};
	struct reader reader = reader_of(section.bytes, section.encoding);

	if (reader_u8(&reader) != DW_EH_PE_omit)
		return;
	if (reader_u8(&reader) != DW_EH_PE_omit)
		reader_uleb(&reader);
	uint8_t encoding = reader_u8(&reader);
	uint64_t size = reader_uleb(&reader), end = reader.offset + size;
	while (reader.offset < end && !reader.failed) {
		cfi_read_pointer(&section, &reader, encoding, 0);
		cfi_read_pointer(&section, &reader, encoding, 0);
		uint64_t pad = cfi_read_pointer(&section, &reader, encoding, 0);
		reader_uleb(&reader);
		if (pad)
			vec_push(image->arena, &function->landing_pads, start + pad);
	}
}

/* An FDE's augmentation data are the pointer to that area, if anything. Returns its address in the file, or 0. */
static uint64_t lsda_of_fde(const struct image *image, const struct fde *fde, uint64_t offset)
{
	const struct section *tables = image_section(image, ".gcc_except_table");
	struct reader reader = reader_at(fde->section->bytes, offset + 8, fde->section->encoding);

	cfi_read_pointer(fde->section, &reader, fde->cie.pointer_encoding, 0);
	cfi_read_pointer(fde->section, &reader, fde->cie.pointer_encoding & 0xf, 0);
	uint64_t size = fde->cie.has_augmentation_data ? reader_uleb(&reader) : 0;
	uint64_t place = fde->section->address + reader.offset, value = (uint64_t)reader_int(&reader, size);
	if (!tables || !value)
		return 0;
	return place + value - tables->address < tables->size ? place + value : value;
}

static uint64_t prel31_at(const struct image *image, uint64_t address, uint32_t *word)
{
	struct reader reader = reader_of(image_at(image, address), image->header.encoding);

	*word = reader_u32(&reader);
	return address + (uint64_t)sign_extend(*word, 31);
}

/* On arm the area follows a personality routine's address and the unwind instructions. */
static uint64_t lsda_of_exidx(const struct image *image, uint64_t start)
{
	const struct segment *index = elf_find_segment(image->segments, PT_ARM_EXIDX);
	uint32_t word;

	for (uint64_t at = index->address; at < index->address + index->file_size; at += 8) {
		if (prel31_at(image, at, &word) != start)
			continue;
		uint64_t entry = prel31_at(image, at + 4, &word);
		if (word == 1 || word >> 31)
			return 0;
		prel31_at(image, entry, &word);
		if (word >> 31)
			return 0;
		prel31_at(image, entry + 4, &word);
		return entry + 8 + 4 * (uint64_t)(word >> 24);
	}
	return 0;
}

static struct known_function *add_function(struct known_functions *known, struct arena *arena, struct span span)
{
	struct known_function *function = arena_new(arena, struct known_function);

	function->bounds = (struct bounds){.entry = span.start, .parts = {span}};
	vec_push(arena, &known->all, function);
	vec_push(arena, &known->parts, (struct known_part){span, function});
	return function;
}

static void read_by_symbols(struct known_functions *known, struct process *process, struct module *module)
{
	size_t count;
	const struct code_symbol *symbols = symbols_sorted(process, module, &count);

	for (const struct code_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
		if (!symbol->size)
			continue;
		struct known_function *function =
			add_function(known, process->arena, (struct span){symbol->start, symbol->start + symbol->size});
		uint64_t lsda = lsda_of_exidx(module->image, symbol->start - module->bias);
		function->bounds.alternate_mode = symbol->alternate_mode;
		if (lsda)
			read_landing_pads(module, lsda, symbol->start, function);
	}
}

/* Whether code in `from` jumps into `to`: behind its start, or anywhere if `start_counts`. */
static bool jumps_into(struct code *code, struct span from, struct span to, bool start_counts)
{
	struct instruction instruction;

	for (uint64_t at = from.start; at < from.end && code_decode(code, at, false, &instruction);
	     at += instruction.size)
		if (is_direct_jump(&instruction) && span_has(to, instruction.target) &&
		    (start_counts || instruction.target != to.start))
			return true;
	return false;
}

/* GCC writes the FDE of a cold part right behind its function's, and the linker puts the code of all cold parts first.
 */
static bool is_cold_part(struct code *code, const struct known_function *before, struct span span)
{
	return before && !before->bounds.parts[1].end && span.start < before->bounds.entry &&
	       (jumps_into(code, before->bounds.parts[0], span, true) ||
		jumps_into(code, span, before->bounds.parts[0], false));
}

static void read_by_fdes(struct known_functions *known, struct code *code, struct module *module,
			 const struct cfi_section *section)
{
	struct known_function *function = NULL;
	enum cfi_entry entry;
	struct fde fde;

	for (uint64_t offset = 0, next = 0; (entry = cfi_parse_entry(section, &next, &fde)) != CFI_END; offset = next) {
		if (entry != CFI_FDE || !fde.start || fde.start == fde.end)
			continue;
		struct span span = {module->bias + fde.start, module->bias + fde.end};
		if (is_cold_part(code, function, span)) {
			function->bounds.parts[1] = span;
			vec_push(code->process->arena, &known->parts, (struct known_part){span, function});
		} else {
			function = add_function(known, code->process->arena, span);
			const struct code_symbol *symbol = symbols_at(code->process, module, span.start);
			function->bounds.alternate_mode = symbol && symbol->alternate_mode;
		}
		uint64_t lsda = lsda_of_fde(module->image, &fde, offset);
		if (lsda)
			read_landing_pads(module, lsda, span.start, function);
	}
}

void known_functions_read(struct known_functions *known, struct code *code, struct module *module)
{
	struct process *process = code->process;
	const struct cfi_section *debug_frame = &cfi_module_debug_frame(process, module)->section;

	if (debug_frame->bytes.size)
		read_by_fdes(known, code, module, debug_frame);
	else if (process->machine->elf_machine == EM_ARM)
		read_by_symbols(known, process, module);
	else
		read_by_fdes(known, code, module, &cfi_module_eh_frame(process, module)->section);
	vec_sort(&known->parts, compare_keys);
}

const struct known_part *known_part_at(const struct known_functions *known, uint64_t address)
{
	size_t below = vec_count_up_to(&known->parts, address);

	return below && span_has(known->parts.at[below - 1].span, address) ? &known->parts.at[below - 1] : NULL;
}
