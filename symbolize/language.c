#include "symbolize/language.h"

#include <dwarf.h>
#include <string.h>

/* From the registry at dwarfstd.org; Debian 12's <dwarf.h> lacks them. */
enum {
	LANGUAGE_ZIG = 0x27,
	LANGUAGE_CXX17 = 0x2a,
	LANGUAGE_CXX20 = 0x2b,
	LANGUAGE_C17 = 0x2c,
	LANGUAGE_FORTRAN18 = 0x2d,
	LANGUAGE_ADA2005 = 0x2e,
	LANGUAGE_ADA2012 = 0x2f,
};

const char *language_name(uint64_t dwarf_language)
{
	switch (dwarf_language) {
	case DW_LANG_C89:
	case DW_LANG_C:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case LANGUAGE_C17:
		return "c";
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case LANGUAGE_CXX17:
	case LANGUAGE_CXX20:
		return "c++";
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
	case LANGUAGE_FORTRAN18:
		return "fortran";
	case DW_LANG_Ada83:
	case DW_LANG_Ada95:
	case LANGUAGE_ADA2005:
	case LANGUAGE_ADA2012:
		return "ada";
	case DW_LANG_Rust:
		return "rust";
	case DW_LANG_Go:
		return "go";
	case DW_LANG_D:
		return "d";
	case DW_LANG_Pascal83:
		return "pascal";
	case DW_LANG_ObjC:
		return "objective-c";
	case DW_LANG_Swift:
		return "swift";
	case LANGUAGE_ZIG:
		return "zig";
	case DW_LANG_Mips_Assembler:
		return "assembly";
	default:
		return NULL;
	}
}

bool language_has_scoped_names(uint64_t language)
{
	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 && language != DW_LANG_C11 &&
	       language != DW_LANG_Go;
}

bool language_is_c_like(uint64_t language)
{
	const char *name = language_name(language) ?: "";

	return strcmp(name, "c") == 0 || strcmp(name, "c++") == 0;
}

bool language_is_ada(uint64_t language)
{
	return language == DW_LANG_Ada83 || language == DW_LANG_Ada95 || language == LANGUAGE_ADA2005 ||
	       language == LANGUAGE_ADA2012;
}
