#include "cfi/plain_row.h"

static bool is_slot(const struct machine *machine, const struct rule *rule)
{
	return rule->kind == RULE_AT_CFA && rule->offset < 0 && rule->offset >= -MEMORY_PAGE_SIZE &&
	       rule->column < 64 && rule->column != machine->sp;
}

static struct plain_slot slot_of(const struct rule *rule)
{
	return (struct plain_slot){rule->column, (uint16_t)-rule->offset};
}

struct plain_row plain_row_of(const struct machine *machine, const struct row *row)
{
	const struct rule *return_rule = row_rule(row, row->return_column);
	struct plain_row plain = {(int32_t)row->cfa.offset, row->cfa.base, 1, .restored = REGISTER_BIT(machine->sp)};

	if (machine->stack_bias || machine->return_offset || machine->sp >= 64 || row->cfa.kind != RULE_REGISTER ||
	    row->cfa.base >= 64 || row->cfa.offset != plain.cfa_offset || row->signal_frame || row->loose_sp ||
	    row->return_column != machine->return_column || !return_rule || !is_slot(machine, return_rule) ||
	    row->count > PLAIN_MAX_SLOTS)
		return (struct plain_row){0};
	for (size_t i = 0; i < PLAIN_MAX_SLOTS; i++)
		plain.slots[i] = slot_of(return_rule);
	for (const struct rule *rule = row->rules; rule < row->rules + row->count; rule++) {
		if (!is_slot(machine, rule))
			return (struct plain_row){0};
		if (rule != return_rule)
			plain.slots[plain.count++] = slot_of(rule);
		plain.depth = (uint16_t)max_u64(plain.depth, slot_of(rule).depth);
		plain.restored |= REGISTER_BIT(rule->column);
	}
	plain.kept = (machine_kept_registers(machine).bits[0] | plain.restored) & ~REGISTER_BIT(row->return_column);
	return plain;
}
