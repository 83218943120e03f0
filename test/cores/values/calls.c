/* Locations that call others, which no compiler here writes. Compile it without -g. */
int row[3] = {10, 20, 30};
static int *volatile nowhere;

__attribute__((noinline)) int caller(void)
{
	return *nowhere;
}

int main(void)
{
	return caller() + 1;
}

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define WORD_SIZE EXPANDED(__SIZEOF_POINTER__)
#define VARIABLE(name, location) ".byte 3; .asciz \"" #name "\"; .4byte .Lint - .Lunit\n" location "\n"

// clang-format off
__asm__(".pushsection .debug_abbrev\n"
	".Labbreviations:\n"
	".byte 1, 0x11, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0\n"             /* unit: low_pc, high_pc */
	".byte 2, 0x2e, 1, 0x11, 0x01, 0x12, 0x0b, 0, 0\n"             /* function: the same */
	".byte 3, 0x34, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0\n" /* variable: name, type, location */
	".byte 4, 0x24, 0, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0\n"             /* base type: byte_size, encoding */
	".byte 5, 0x36, 0, 0x02, 0x18, 0, 0\n"                         /* procedure: location */
	".byte 0\n"
	".popsection\n"

	".pushsection .debug_info\n"
	".Lunit: .4byte .Lend - .Lunit - 4; .2byte 4; .4byte .Labbreviations; .byte " WORD_SIZE "\n"
	".byte 1; .dc.a caller; .byte 32\n"
	".Lint: .byte 4, 4, 5\n"
	".Lrow: .byte 5, 1 + " WORD_SIZE ", 0x03; .dc.a row\n"
	".Lnext: .byte 5, 2, 0x23, 4\n" /* DW_OP_plus_uconst */
	".Lloop: .byte 5, 3, 0x98; .2byte .Lloop - .Lunit\n"
	".byte 2; .dc.a caller; .byte 32\n"
	VARIABLE(by_call2, ".byte 3, 0x98; .2byte .Lrow - .Lunit")
	VARIABLE(by_call4, ".byte 8, 0x98; .2byte .Lrow - .Lunit; .byte 0x99; .4byte .Lnext - .Lunit")
	VARIABLE(by_call_ref, ".byte 7, 0x9a; .4byte .Lrow; .byte 0x23, 8")
	VARIABLE(endless, ".byte 3, 0x98; .2byte .Lloop - .Lunit")
	".byte 0, 0\n"
	".Lend:\n"
	".popsection\n");
// clang-format on
