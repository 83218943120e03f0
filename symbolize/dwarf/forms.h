/* How the values of attributes are stored. */
#pragma once

#include "symbolize/dwarf/file.h"

#include <dwarf.h>

/* How many bytes a value of the form takes in the unit, or -1 if that varies or is not known. */
static inline int forms_size(const struct unit *unit, uint64_t form)
{
	enum {
		VARIES,
		FIXED, /* plus the size */
		ADDRESS = FIXED + 17,
		OFFSET
	};
	static const uint8_t kinds[] = {
		[DW_FORM_flag_present] = FIXED, [DW_FORM_implicit_const] = FIXED, [DW_FORM_data1] = FIXED + 1,
		[DW_FORM_ref1] = FIXED + 1,     [DW_FORM_flag] = FIXED + 1,       [DW_FORM_strx1] = FIXED + 1,
		[DW_FORM_addrx1] = FIXED + 1,   [DW_FORM_data2] = FIXED + 2,      [DW_FORM_ref2] = FIXED + 2,
		[DW_FORM_strx2] = FIXED + 2,    [DW_FORM_addrx2] = FIXED + 2,     [DW_FORM_strx3] = FIXED + 3,
		[DW_FORM_addrx3] = FIXED + 3,   [DW_FORM_data4] = FIXED + 4,      [DW_FORM_ref4] = FIXED + 4,
		[DW_FORM_ref_sup4] = FIXED + 4, [DW_FORM_strx4] = FIXED + 4,      [DW_FORM_addrx4] = FIXED + 4,
		[DW_FORM_data8] = FIXED + 8,    [DW_FORM_ref8] = FIXED + 8,       [DW_FORM_ref_sup8] = FIXED + 8,
		[DW_FORM_ref_sig8] = FIXED + 8, [DW_FORM_data16] = FIXED + 16,    [DW_FORM_addr] = ADDRESS,
		[DW_FORM_ref_addr] = OFFSET,    [DW_FORM_strp] = OFFSET,          [DW_FORM_line_strp] = OFFSET,
		[DW_FORM_strp_sup] = OFFSET,    [DW_FORM_sec_offset] = OFFSET,
	};

	if (form >= COUNT_OF(kinds))
		return form == DW_FORM_GNU_strp_alt || form == DW_FORM_GNU_ref_alt ? unit->offset_size : -1;
	if (kinds[form] < ADDRESS)
		return kinds[form] - FIXED;
	return kinds[form] == ADDRESS || (form == DW_FORM_ref_addr && unit->version == 2) ? unit->encoding.word
											  : unit->offset_size;
}

/* Whether the form refers to an entry by its offset from the unit's start. */
static inline bool forms_is_near_reference(uint64_t form)
{
	return form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
}
