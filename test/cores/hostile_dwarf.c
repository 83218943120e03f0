/* A function whose DWARF is written out below, with cycles wherever one fits. Compile it without -g. */
#include "common.h"

int sane = 42;

NOINLINE int hostile(void)
{
	return *null_pointer;
}

int main(void)
{
	int result = hostile();
	KEEP(result);
	return result;
}

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define WORD_SIZE EXPANDED(__SIZEOF_POINTER__)
#define REFERENCE(label) ".4byte .L" #label " - .Lunit\n"
#define AT_SANE ".byte 1 + " WORD_SIZE ", 0x03; .dc.a sane\n"
#define VARIABLE(name, type, location) ".byte 3; .asciz \"" #name "\"\n" REFERENCE(type) location
#define MEMBER ".byte 7; .asciz \"m\"\n" REFERENCE(struct)

// clang-format off
__asm__(".pushsection .debug_abbrev\n"
	".Labbreviations:\n"
	".byte 1, 0x11, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0\n"             /* unit: low_pc, high_pc */
	".byte 2, 0x2e, 1, 0x11, 0x01, 0x12, 0x0b, 0x40, 0x18, 0, 0\n" /* function: the same, frame_base */
	".byte 3, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0\n" /* variable: name, type, location */
	".byte 4, 0x24, 0, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0\n"             /* base type: byte_size, encoding */
	".byte 5, 0x16, 0, 0x49, 0x13, 0, 0\n"                         /* typedef: type */
	".byte 6, 0x13, 1, 0x0b, 0x0b, 0, 0\n"                         /* structure: byte_size */
	".byte 7, 0x0d, 0, 0x03, 0x08, 0x49, 0x13, 0, 0\n"             /* member: name, type */
	".byte 8, 0x01, 1, 0x49, 0x13, 0, 0\n"                         /* array: type */
	".byte 9, 0x21, 0, 0x37, 0x07, 0, 0\n"                         /* subrange: count */
	".byte 10, 0x0f, 0, 0x49, 0x13, 0, 0\n"                        /* pointer: type */
	".byte 0\n"
	".popsection\n"

	".pushsection .debug_info\n"
	".Lunit: .4byte .Lend - .Lunit - 4; .2byte 4; .4byte .Labbreviations; .byte " WORD_SIZE "\n"
	".byte 1; .dc.a hostile; .byte 32\n"
	".Lint: .byte 4, 4, 5\n"
	".Ltypedef: .byte 5\n" REFERENCE(typedef)
	".Lpointer: .byte 10\n" REFERENCE(pointer)
	".Lstruct: .byte 6, 4; .rept 1000\n" MEMBER ".endr; .byte 0\n"
	".Larray: .byte 8\n" REFERENCE(array) ".byte 9; .8byte 2; .byte 0\n"
	".Lhuge: .byte 8\n" REFERENCE(int) ".rept 3; .byte 9; .8byte 0x7fffffffffffffff; .endr; .byte 0\n"
	".byte 2; .dc.a hostile; .byte 32, 2, 0x91, 0\n" /* its frame base is DW_OP_fbreg */
	VARIABLE(own_typedef, typedef, AT_SANE)
	VARIABLE(own_pointer, pointer, AT_SANE)
	VARIABLE(own_member, struct, AT_SANE)
	VARIABLE(own_element, array, AT_SANE)
	VARIABLE(huge, huge, AT_SANE)
	VARIABLE(own_base, int, ".byte 2, 0x91, 0\n")
	VARIABLE(endless, int, ".byte 3, 0x2f; .2byte -3\n")           /* DW_OP_skip to itself */
	VARIABLE(by_zero, int, ".byte 4, 0x31, 0x30, 0x1b, 0x9f\n")    /* 1 / 0 */
	VARIABLE(sane, int, AT_SANE)
	".byte 0, 0\n"
	".Lend:\n"
	".popsection\n");
// clang-format on
