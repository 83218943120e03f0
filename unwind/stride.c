#include "unwind/stride.h"

/* It is compiled twice, since most cores have words that need no decoding. */
static inline __attribute__((always_inline)) size_t stride_with(struct walker *walker, struct cursor *cursor,
								uint64_t barrier, struct frame *callers, size_t room,
								size_t slot_size, bool big_endian)
{
	struct process *process = walker->process;
	const struct machine *machine = process->machine;
	const struct map recipes = walker->recipes[false];
	const struct recipe *recipe = cursor->recipe;
	const uint64_t mask = word_mask(process->encoding), code_mask = process->code_mask;
	const uint64_t cfa_to_sp = (uint64_t)(int64_t)machine->cfa_to_sp;
	uint64_t *values = cursor->registers.value, *sp_value = &values[machine->sp];
	uint64_t known = cursor->registers.known.bits[0], restored = 0, sp = cursor->floor;
	struct frame *caller = callers;
	struct bytes window = {0}; /* the part of the stack that was read last */
	uint64_t window_start = 0;

	for (; caller < callers + room; caller++) {
		const struct plain_row *row = &recipe->plain_row;
		if (!row->count || !(known >> row->cfa_base & 1))
			break;
		uint64_t cfa = (values[row->cfa_base] + (uint64_t)(int64_t)row->cfa_offset) & mask;
		/* A slot that is not aligned may reach past the CFA. */
		uint64_t lowest = cfa - row->depth, size = row->depth + slot_size - 1;
		if (!bytes_hold(window, lowest - window_start, size)) {
			window_start = lowest;
			window = memory_view(process, lowest);
			if (window.size < size)
				break;
		}
		const uint8_t *at_cfa = window.data + (cfa - window_start);
		uint64_t pc = decode_uint(at_cfa - row->slots->depth, slot_size, big_endian) & code_mask;
		uint64_t next_sp = (cfa + cfa_to_sp) & mask;
		const struct recipe *next = map_probe(&recipes, pc)->value;
		if (!next || !next->is_ordinary || next_sp <= sp || next_sp == barrier)
			break;
		const struct plain_slot *slot = row->slots;
		do {
#pragma GCC unroll 4
			for (unsigned i = 0; i < PLAIN_GROUP_SIZE; i++, slot++)
				values[slot->column] = decode_uint(at_cfa - slot->depth, slot_size, big_endian);
		} while (slot < row->slots + row->count);
		*sp_value = sp = next_sp;
		known = (known | row->restored) & row->kept;
		restored |= row->restored;
		recipe = next;
		*caller = (struct frame){.pc = pc, .sp = sp, .method = METHOD_CFI};
	}
	if (caller == callers)
		return 0;
	cursor->registers.known = (struct register_set){
		{known, cursor->registers.known.bits[1] & machine_kept_registers(machine).bits[1]}};
	cursor->registers.pc = caller[-1].pc;
	cursor->registers.alternate_mode = values[machine->return_column] & machine->mode_bit;
	cursor->doubtful.bits[0] &= ~restored;
	cursor->recipe = recipe;
	cursor->method = METHOD_CFI;
	cursor->floor = sp;
	cursor->after_gap = false;
	return (size_t)(caller - callers);
}

size_t stride_out(struct walker *walker, struct cursor *cursor, uint64_t barrier, struct frame *callers, size_t room)
{
	size_t slot_size = walker->process->machine->register_size;
	bool big_endian = walker->process->encoding.big_endian;

	if (walker->wary || !cursor->recipe->plain_row.count)
		return 0;
	return slot_size == 8 && !big_endian
		       ? stride_with(walker, cursor, barrier, callers, room, 8, false)
		       : stride_with(walker, cursor, barrier, callers, room, slot_size, big_endian);
}
