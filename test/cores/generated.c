/* A crash below generated x86_64 code, which has a large frame, saves rbx and rbp, and leaves rubbish in both.
 * The argument says how the code is described. */
#include "common.h"

#include <elf.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unwind.h>

#ifdef LIBUNWIND
#include <libunwind.h>
#endif

enum {
	PAGE = 4096,
	CODE_AT = 64,
	FRAMES_AT = 256,
	RETURN_AT = 15,
	ROOM = 0x108
};

static const unsigned char code[] = {
	0x55,                               /*  0: push %rbp */
	0x53,                               /*  1: push %rbx */
	0x48, 0x81, 0xec, 0x08, 0x01, 0, 0, /*  2: sub $0x108, %rsp */
	0x31, 0xed,                         /*  9: xor %ebp, %ebp */
	0x31, 0xdb,                         /* 11: xor %ebx, %ebx */
	0xff, 0xd7,                         /* 13: call *%rdi */
	0x48, 0x81, 0xc4, 0x08, 0x01, 0, 0, /* 15: add $0x108, %rsp */
	0x5b, 0x5d, 0xc3,                   /* 22: pop %rbx; pop %rbp; ret */
};

/* Two functions with frame pointers. As V8 does when it deoptimizes, the outer one plants a return address. */
static const unsigned char deoptimized[] = {
	0x55, 0x48, 0x89, 0xe5,          /*  0: push %rbp; mov %rsp, %rbp */
	0x48, 0x8d, 0x05, 0x05, 0, 0, 0, /*  4: lea 16(code), %rax */
	0x50, 0xeb, 0x03,                /* 11: push %rax; jmp 17 */
	0xcc, 0xcc, 0xcc,                /* 14 */
	0x55, 0x48, 0x89, 0xe5,          /* 17: push %rbp; mov %rsp, %rbp */
	0xff, 0xd7, 0xcc,                /* 21: call *%rdi */
};

#ifdef V8
const char version[] __asm__("_ZN2v82V810GetVersionEv") = "";
#endif

struct frames {
	uint32_t cie_length, cie_id;
	unsigned char cie[16];
	uint32_t fde_length, cie_distance;
	int32_t start, size;
	unsigned char fde[16];
	uint32_t end;
};

static char *page;

void __register_frame(void *frames);
void __register_frame_table(void *sections);
void __deregister_frame(void *frames);

/* Addresses are relative to the pc, and the rows end at the call. */
static struct frames *write_frames(void)
{
	struct frames *frames = (struct frames *)(page + FRAMES_AT);

	*frames = (struct frames){
		.cie_length = 20,
		.cie = "\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1",
		.fde_length = 28,
		.cie_distance = offsetof(struct frames, cie_distance),
		.start = CODE_AT - FRAMES_AT - (int)offsetof(struct frames, start),
		.size = sizeof code,
		.fde = "\0\x41\x0e\x10\x86\2\x41\x0e\x18\x83\3\x47\x0e\xa0\2",
	};
	return frames;
}

#ifdef LIBUNWIND
static unw_dyn_info_t *new_entry(int format, const char *name)
{
	unw_dyn_info_t *entry = calloc(1, sizeof *entry);

	entry->start_ip = (uintptr_t)page + CODE_AT;
	entry->end_ip = entry->start_ip + sizeof code;
	entry->format = format;
	entry->u.pi.name_ptr = (uintptr_t)name;
	return entry;
}

static unw_dyn_info_t *register_procedure(const char *name)
{
	unw_dyn_info_t *entry = new_entry(UNW_INFO_FORMAT_DYNAMIC, name);
	unw_dyn_region_info_t *region = calloc(1, (size_t)_U_dyn_region_info_size(6));
	unw_dyn_op_t *op = region->op;

	region->insn_count = sizeof code;
	region->op_count = 6;
	_U_dyn_op_add(op++, _U_QP_TRUE, 2, UNW_X86_64_RSP, -(unw_word_t)ROOM);
	_U_dyn_op_spill_sp_rel(op++, _U_QP_TRUE, 0, UNW_X86_64_RBP, 0);
	_U_dyn_op_add(op++, _U_QP_TRUE, 0, UNW_X86_64_RSP, -(unw_word_t)8);
	_U_dyn_op_add(op++, _U_QP_TRUE, 1, UNW_X86_64_RSP, -(unw_word_t)8);
	_U_dyn_op_spill_sp_rel(op++, _U_QP_TRUE, 1, UNW_X86_64_RBX, 0);
	_U_dyn_op_pop_frames(op, _U_QP_TRUE, 23, 0);
	entry->u.pi.regions = region;
	_U_dyn_register(entry);
	return entry;
}

static void register_table(int format, int without_load_offset)
{
	static int32_t table[] = {0, 0, CODE_AT, FRAMES_AT + offsetof(struct frames, fde_length), 2 * CODE_AT, 0};
	unw_dyn_info_t *entry = new_entry(format, "kernel");

	write_frames();
	for (int i = 0; i < 6 && format == UNW_INFO_FORMAT_IP_OFFSET; i += 2)
		table[i] -= CODE_AT;
	entry->u.rti.segbase = (uintptr_t)page;
	entry->u.rti.table_len = sizeof table / sizeof(unw_word_t);
	entry->u.rti.table_data = (uintptr_t)table;
	if (without_load_offset)
		memmove(&entry->load_offset, &entry->u, sizeof entry->u);
	_U_dyn_register(entry);
}

static void describe(const char *way)
{
	if (strcmp(way, "table") == 0 || strcmp(way, "old-table") == 0) {
		register_table(UNW_INFO_FORMAT_REMOTE_TABLE, *way == 'o');
		return;
	}
	if (strcmp(way, "offsets") == 0) {
		register_table(UNW_INFO_FORMAT_IP_OFFSET, 0);
		return;
	}
	unw_dyn_info_t *oldest = register_procedure("replaced"), *entry = register_procedure("kernel");
	_U_dyn_cancel(register_procedure("cancelled"));
	if (strcmp(way, "old-procedure") == 0)
		memmove(&entry->load_offset, &entry->u, sizeof entry->u);
	if (strcmp(way, "circle") == 0)
		oldest->next = entry;
	if (strcmp(way, "broken") == 0)
		entry->next = (unw_dyn_info_t *)8;
}
#else
struct object_entry {
	struct object_entry *next, *previous;
	void *object;
	uint64_t size;
};

struct {
	uint32_t version, action;
	struct object_entry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

/* Loads the code of an object file that has no relocations in it, and hands the rest over as LLVM does. */
static void register_object(const char *path)
{
	static unsigned char object[1 << 16];
	static struct object_entry entry = {.object = object};
	const Elf64_Ehdr *header = (Elf64_Ehdr *)object;

	entry.size = fread(object, 1, sizeof object, fopen(path, "r"));
	Elf64_Shdr *sections = (Elf64_Shdr *)(object + header->e_shoff);
	for (Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
		if (section->sh_flags & SHF_EXECINSTR) {
			memcpy(page + CODE_AT, object + section->sh_offset, section->sh_size);
			section->sh_addr = (uintptr_t)page + CODE_AT;
		} else if (section->sh_flags & SHF_ALLOC) {
			section->sh_addr = (uintptr_t)page + PAGE / 2;
		}
	}
	__jit_debug_descriptor.first = &entry;
}

static _Unwind_Reason_Code pass_by(struct _Unwind_Context *context, void *data)
{
	(void)context;
	(void)data;
	return _URC_NO_REASON;
}

static void describe(const char *way)
{
	static void *sections[2];

	if (strstr(way, ".o")) {
		register_object(way);
	} else if (strcmp(way, "array") == 0) {
		sections[0] = write_frames();
		__register_frame_table(sections);
	} else if (strcmp(way, "deoptimized") == 0) {
		memcpy(page + CODE_AT, deoptimized, sizeof deoptimized);
	} else if (strcmp(way, "no-return") == 0) {
		memset(page + CODE_AT + RETURN_AT, 0xcc, sizeof code - RETURN_AT);
	} else if (strcmp(way, "nothing") != 0) {
		__register_frame(write_frames());
	}
	/* libgcc sorts what was registered when it first unwinds. */
	if (strcmp(way, "sorted") == 0)
		_Unwind_Backtrace(pass_by, NULL);
	if (strcmp(way, "deregistered") == 0)
		__deregister_frame(page + FRAMES_AT);
}
#endif

static NOINLINE void service(void)
{
	*null_pointer = 1;
}

/* Its array makes its CFI depend on rbp. */
static NOINLINE void execute(int size)
{
	char room[size];

	KEEP(room);
	((void (*)(void (*)(void)))(page + CODE_AT))(service);
	KEEP(room);
}

int main(int argc, char **argv)
{
	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page + CODE_AT, code, sizeof code);
	describe(argv[1]);
	mprotect(page, PAGE, PROT_READ | PROT_EXEC);
	FILE *map = fopen("names", "w");
	fprintf(map, "%lx %x replaced\n", (unsigned long)page, PAGE);
	fprintf(map, "%lx %zx JS:~kernel ü.js:1\n", (unsigned long)page + CODE_AT, sizeof code);
	fprintf(map, "0x%lx 0x10 after\n", (unsigned long)page + CODE_AT + sizeof code);
	fclose(map);
	execute(argc * 100);
	KEEP(argv);
	return 0;
}
