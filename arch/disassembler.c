#include "arch/disassembler.h"

#include "arch/arch.h"
#include "arch/code_order.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#define TEXT_OF(number) #number
#define LIBRARY_OF(version) "libcapstone.so." TEXT_OF(version)

struct disassembler {
	struct process *process;
	csh handle;
	__typeof__(cs_close) *close;
	__typeof__(cs_option) *option;
	__typeof__(cs_disasm) *disassemble;
	__typeof__(cs_free) *free;
};

static bool choose(const struct machine *machine, cs_arch *arch, unsigned *mode)
{
	bool is_wide = machine->register_size == 8;

	*mode = machine->encoding.big_endian ? (unsigned)CS_MODE_BIG_ENDIAN : 0;
	switch (machine->elf_machine) {
	case EM_386:
	case EM_X86_64:
	case EM_PPC:
	case EM_PPC64:
		*arch = machine->has_link_register ? CS_ARCH_PPC : CS_ARCH_X86;
		*mode |= is_wide ? CS_MODE_64 : CS_MODE_32;
		return true;
	case EM_ARM:
	case EM_AARCH64:
		*arch = is_wide ? CS_ARCH_ARM64 : CS_ARCH_ARM;
		*mode = CS_MODE_LITTLE_ENDIAN;
		return true;
	case EM_MIPS:
		*arch = CS_ARCH_MIPS;
		*mode |= is_wide ? CS_MODE_MIPS64 : CS_MODE_MIPS32;
		return true;
	case EM_S390:
		*arch = CS_ARCH_SYSZ;
		return true;
	case EM_SPARCV9:
		*arch = CS_ARCH_SPARC;
		*mode |= CS_MODE_V9;
		return true;
#if CS_API_MAJOR >= 5
	case EM_RISCV:
		*arch = CS_ARCH_RISCV;
		*mode = CS_MODE_RISCV64 | CS_MODE_RISCVC;
		return true;
#endif
	default:
		return false;
	}
}

static void close_handle(void *data)
{
	struct disassembler *disassembler = data;

	disassembler->close(&disassembler->handle);
}

struct disassembler *disassembler_open(struct process *process, const char **failure)
{
	cs_arch arch;
	unsigned mode;

	*failure = "this version of Capstone does not know the architecture";
	if (!process->machine || !choose(process->machine, &arch, &mode))
		return NULL;
	void *library = dlopen(LIBRARY_OF(CS_API_MAJOR), RTLD_LAZY);
	if (!library) {
		*failure = arena_printf(process->arena, "it needs Capstone: %s", dlerror());
		return NULL;
	}
	__typeof__(cs_open) *open = dlsym(library, "cs_open");
	struct disassembler *disassembler = arena_new(process->arena, struct disassembler);
	*disassembler = (struct disassembler){process,
					      0,
					      dlsym(library, "cs_close"),
					      dlsym(library, "cs_option"),
					      dlsym(library, "cs_disasm"),
					      dlsym(library, "cs_free")};
	if (!open || open(arch, (cs_mode)mode, &disassembler->handle) != CS_ERR_OK)
		return NULL;
	arena_defer(process->arena, close_handle, disassembler);
	if (arch == CS_ARCH_X86)
		disassembler->option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	return disassembler;
}

/* Our own decoders know the sizes of instructions that are newer than the library. */
static size_t pass_over(struct process *process, const struct encoded *code, const char **text)
{
	static const struct registers unknown;
	const struct decoder *decoder = arch_of(process)->decoder;
	struct instruction instruction = {0};
	struct instruction_details details = {0};

	if (!decoder || !decoder->decode(code, &instruction))
		return 0;
	if (text)
		*text = decoder->describe && decoder->describe(code, &unknown, &details)
				? arena_string(process->arena, details.text, sizeof details.text)
				: "(unknown)";
	return instruction.size;
}

size_t disassembler_text(struct disassembler *disassembler, const struct encoded *code, const char **text)
{
	cs_insn *found;

	/* Capstone has no MIPS16, and cannot tell microMIPS from it. */
	if (code->machine->elf_machine == EM_MIPS && code->alternate_mode)
		return 0;
	if (code->machine->elf_machine == EM_ARM)
		disassembler->option(
			disassembler->handle, CS_OPT_MODE,
			(code->alternate_mode ? CS_MODE_THUMB : CS_MODE_ARM) |
				(code_order_is_big(code->machine, code->elf_flags) ? (unsigned)CS_MODE_BIG_ENDIAN : 0));
	if (!disassembler->disassemble(disassembler->handle, code->bytes.data, code->bytes.size, code->address, 1,
				       &found))
		return pass_over(disassembler->process, code, text);
	cs_insn copy = *found;
	disassembler->free(found, 1);
	if (text)
		*text = arena_printf(disassembler->process->arena, "%s%s%s", copy.mnemonic, *copy.op_str ? " " : "",
				     copy.op_str);
	return copy.size;
}
