#include "runtime/jit/gdb.h"

#include "cfi/module_cfi.h"
#include "elf/image.h"
#include "runtime/jit/machines.h"
#include "runtime/jit/relocate.h"
#include "symbolize/symbols.h"

/* The words of an entry. Its object's size follows, in eight bytes. */
enum {
	ENTRY_NEXT,
	ENTRY_PREVIOUS,
	ENTRY_OBJECT,
	ENTRY_WORDS
};

enum {
	DESCRIPTOR_VERSION = 1,
	DESCRIPTOR_HEAD_SIZE =
		8, /* the version and the last action; the entry that it concerned follows, then the first */
	SECTION_FLAGS_AT = 8,
};

static struct module *load_object(struct registry *registry, const struct registration *registration)
{
	struct process *process = registry->process;
	struct module *module = arena_new(process->arena, struct module);

	*module = (struct module){.name = "[jit]", .status = MODULE_MEMORY, .bias_known = true, .debug_tried = true};
	if (registry_count_bytes(registry, registration->size))
		module->image = image_from_bytes(
			process->arena, memory_load(process, registration->address, registration->size), "[jit]");
	if (module->image && module->image->header.type == ET_REL)
		relocate_object(module->image);
	return module;
}

static void describe(struct registry *registry, const struct range *range, uint64_t address, struct jit_code *code)
{
	struct process *process = registry->process;
	struct registration *registration = range->data;
	struct code_symbol symbol;
	struct fde fde;

	if (!registration->module)
		registration->module = load_object(registry, registration);
	if (!registration->module->image)
		return;
	code->object = registration->module;
	/* LuaJIT's FDEs count from a .text that has no contents. */
	struct cfi_section *frames = &cfi_module_eh_frame(process, code->object)->section;
	frames->text_base = frames->text_base ?: range->start;
	if (cfi_module_find(process, code->object, address, &fde) && registry_use_fde(registry, &fde, address, code))
		return;
	symbols_cover(process, code->object, &address, 1, &symbol);
	if (symbol.name && symbol.size) {
		code->start = symbol.start;
		code->end = symbol.start + symbol.size;
	}
}

static const struct jit_interface interface = {"the list of __jit_debug_descriptor", false, describe};

/* Adds the object's sections of code, from its headers alone: few of a process's objects are ever needed whole. */
static void add_object(struct registry *registry, uint64_t object, uint64_t size)
{
	struct process *process = registry->process;
	uint8_t buffer[ELF_HEADER_MAX_SIZE];
	struct elf_header header;
	bool wide = process->encoding.word == 8;
	uint64_t count, fields[4]; /* a section's flags, address, offset and size */

	if (!elf_parse_header((struct bytes){buffer, memory_read_some(process, object, buffer, sizeof buffer)},
			      &header) ||
	    header.encoding.word != process->encoding.word ||
	    !memory_uint(process, object + (wide ? offsetof(Elf64_Ehdr, e_shnum) : offsetof(Elf32_Ehdr, e_shnum)), 2,
			 &count))
		return;
	for (uint64_t i = 0; i < count && registry_count_bytes(registry, sizeof(Elf64_Shdr)); i++) {
		uint64_t section = object + header.sections_at + i * (wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
		if (!registry_words(process, section + SECTION_FLAGS_AT, fields, COUNT_OF(fields)))
			return;
		if (fields[0] & SHF_EXECINSTR && registry_count_entry(registry))
			registry_add(registry, fields[1], fields[1] + fields[3],
				     (struct registration){.interface = &interface, .address = object, .size = size});
	}
}

void gdb_read(struct registry *registry, uint64_t descriptor)
{
	struct process *process = registry->process;
	uint64_t word = process->encoding.word, version, at, size, entry[ENTRY_WORDS];
	uint64_t size_at = word == 4 && jit_aligns_wide_members(process) ? 16 : ENTRY_WORDS * word;

	if (!memory_uint(process, descriptor, 4, &version) || version != DESCRIPTOR_VERSION ||
	    !memory_word(process, descriptor + DESCRIPTOR_HEAD_SIZE + word, &at))
		return;
	for (; registry_visit(registry, &interface, at, entry, ENTRY_WORDS); at = entry[ENTRY_NEXT])
		if (memory_uint(process, at + size_at, 8, &size))
			add_object(registry, entry[ENTRY_OBJECT], size);
}
