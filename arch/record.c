#include "arch/record.h"

const struct row *record_row(struct process *process, const struct registers *registers, const struct record_rows *rows)
{
	uint64_t cfa, top;

	if (!registers_get(registers, rows->full.cfa.base, &cfa) || cfa % 8 || !memory_word(process, cfa - 8, &top))
		return NULL;
	if (memory_is_code(process, top))
		return &rows->full;
	return registers->interrupted && top > cfa && mapping_at(process, top - 1) == mapping_at(process, cfa)
		       ? &rows->leaf
		       : NULL;
}
