/* Our rows against libdw's, at every row of every FDE of this machine's C and C++ libraries. */
#include "cfi/module_cfi.h"
#include "cfi/program.h"
#include "elf/image.h"
#include "locate/files.h"
#include "test/support/check.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <link.h>
#include <stdio.h>

struct operations {
	Dwarf_Op *at;
	size_t count;
};

/* The opcodes must be the same, at the same offsets. libdw frames them with operations of its own. */
static void check_expression(const struct rule *rule, struct operations theirs)
{
	if (theirs.count && theirs.at->atom == DW_OP_call_frame_cfa)
		theirs = (struct operations){theirs.at + 1, theirs.count - 1};
	if (theirs.count && theirs.at[theirs.count - 1].atom == DW_OP_stack_value)
		theirs.count--;
	CHECK(theirs.count);
	vec_each (operation, &theirs) {
		CHECK(operation->offset < rule->expression_size);
		CHECK_EQUAL(rule->expression[operation->offset], operation->atom);
	}
}

static void check_cfa(const struct rule *rule, Dwarf_Frame *frame)
{
	struct operations theirs;

	CHECK(dwarf_frame_cfa(frame, &theirs.at, &theirs.count) == 0);
	if (rule->kind == RULE_EXPRESSION) {
		check_expression(rule, theirs);
		return;
	}
	CHECK(theirs.count == 1 && theirs.at->atom == DW_OP_bregx);
	CHECK_EQUAL(rule->base, theirs.at->number);
	CHECK_EQUAL(rule->offset, theirs.at->number2);
}

static void check_column(const struct rule *rule, Dwarf_Frame *frame, int column)
{
	Dwarf_Op room[3];
	struct operations theirs;

	CHECK(dwarf_frame_register(frame, column, room, &theirs.at, &theirs.count) == 0);
	bool is_value = theirs.count && theirs.at[theirs.count - 1].atom == DW_OP_stack_value;
	switch (rule->kind) {
	case RULE_NONE:
		/* libdw spells the ABI's defaults out: unchanged, lost, or for sp the CFA. */
		CHECK(!theirs.count || (is_value && theirs.at->atom == DW_OP_call_frame_cfa));
		break;
	case RULE_UNDEFINED:
	case RULE_SAME:
		CHECK(!theirs.count && (theirs.at == NULL) == (rule->kind == RULE_SAME));
		break;
	case RULE_AT_CFA:
	case RULE_CFA:
		CHECK(theirs.count && theirs.at->atom == DW_OP_call_frame_cfa && is_value == (rule->kind == RULE_CFA));
		CHECK_EQUAL(rule->offset, theirs.count - is_value > 1 ? theirs.at[1].number : 0);
		break;
	case RULE_REGISTER:
		CHECK(theirs.count == 1 && theirs.at->atom == DW_OP_regx);
		CHECK_EQUAL(rule->base, theirs.at->number);
		break;
	default:
		CHECK(is_value == (rule->kind == RULE_EXPRESSION));
		check_expression(rule, theirs);
	}
}

static size_t check_fde(struct arena *arena, const struct fde *fde, Dwarf_CFI *cfi)
{
	size_t rows = 0;

	for (uint64_t address = fde->start, end; address < fde->end; address = end, rows++) {
		struct row_draft ours;
		Dwarf_Frame *frame;
		Dwarf_Addr their_end;
		bool signal_frame;
		CHECK(cfi_run(fde, address, &ours, &end));
		CHECK(dwarf_cfi_addrframe(cfi, address, &frame) == 0);
		arena_defer(arena, free, frame);
		CHECK_EQUAL(ours.row.return_column, dwarf_frame_info(frame, NULL, &their_end, &signal_frame));
		CHECK_EQUAL(end, min_u64(their_end, fde->end));
		CHECK_EQUAL(ours.row.signal_frame, signal_frame);
		check_cfa(&ours.row.cfa, frame);
		for (int column = 0; column <= ours.row.return_column; column++)
			check_column(&ours.columns[column], frame, column);
	}
	return rows;
}

static void end_elf(void *elf)
{
	elf_end(elf);
}

static void end_cfi(void *cfi)
{
	dwarf_cfi_end(cfi);
}

static void check_library(struct arena *arena, const char *name)
{
	void *handle = dlopen(name, RTLD_LAZY);
	struct link_map *loaded;
	size_t rows = 0;

	CHECK(handle && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0);
	const struct image *image = image_from_file(arena, files_open_regular(NULL, loaded->l_name), name);
	CHECK(image);
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(arena_copy(arena, image->file.data, image->file.size), image->file.size);
	arena_defer(arena, end_elf, elf);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	arena_defer(arena, end_cfi, cfi);
	struct cfi_table *table = cfi_eh_frame_of(image, 0);
	for (size_t i = 0; i < cfi_table_count(arena, table); i++) {
		struct fde fde, found;
		CHECK(cfi_table_fde(table, i, &fde));
		CHECK(fde.start == fde.end ||
		      (cfi_table_find(arena, table, fde.end - 1, &found) && found.start == fde.start));
		rows += check_fde(arena, &fde, cfi);
	}
	printf("# %zu rows of %s\n", rows, name);
	CHECK(rows > 10000);
}

TEST(every_row_of_libc)
{
	check_library(arena, "libc.so.6");
}

TEST(every_row_of_libstdcxx)
{
	check_library(arena, "libstdc++.so.6");
}
