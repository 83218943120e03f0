#include "runtime/luajit/traces.h"

#include "runtime/luajit/fields.h"
#include "runtime/luajit/prototypes.h"

enum {
	MAX_STATES_SIZE =
		8192, /* of the global state, the compiler's and the table of instructions, which are one block */
	MAX_SHIFT = 8 * SCRIPT_WORD,
	MAX_TRACES = 1 << 16,
	MIN_DISPATCH_RUN = 32, /* addresses of code in a row, which only that table has */
	ENTRY_BYTES = 4,       /* of a snapshot: the slot's number in the top byte, an instruction in the lower half */
	ENTRY_SLOT_SHIFT = 24,
	PC_SHIFT = 8, /* the word behind the entries has the pc above the innermost base */
	FRAME_SLOTS = 2,
};

/* LuaJIT has no releases, and members come and go before these two. This gives the address that they count from. */
static uint64_t shifted(struct script_reader *reader, uint64_t global)
{
	for (uint64_t shift = 0; shift <= MAX_SHIFT; shift += SCRIPT_WORD) {
		uint64_t state = script_get(reader, global + shift, GLOBAL_CURRENT);
		if (luajit_is(reader, state, TYPE_THREAD) && script_get(reader, state, STATE_GLOBAL) == global)
			return global + shift;
	}
	return 0;
}

uint64_t luajit_current_state(struct script_reader *reader, uint64_t global)
{
	return script_get(reader, shifted(reader, global), GLOBAL_CURRENT);
}

uint64_t luajit_trace_base(struct script_reader *reader, uint64_t global)
{
	return script_get(reader, shifted(reader, global), GLOBAL_TRACE_BASE);
}

uint64_t luajit_trace(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t number)
{
	uint64_t trace =
		number < compiler->trace_count ? script_word(reader, compiler->traces + number * SCRIPT_WORD) : 0;

	return luajit_is(reader, trace, TYPE_TRACE) && script_get(reader, trace, TRACE_NUMBER) == number ? trace : 0;
}

/* The array's address is followed by the first number that may be free, and by its size. Number 0 is never used. */
static bool take_traces(struct script_reader *reader, uint64_t at, struct luajit_compiler *compiler)
{
	uint64_t free = script_uint(reader, at + SCRIPT_WORD, sizeof(uint32_t));
	struct luajit_compiler found = {compiler->global, script_word(reader, at),
					script_uint(reader, at + SCRIPT_WORD + sizeof(uint32_t), sizeof(uint32_t)), 0};

	if (!found.trace_count || found.trace_count > MAX_TRACES || free > found.trace_count ||
	    !mapping_at(reader->process, found.traces) || script_word(reader, found.traces))
		return false;
	for (uint64_t number = 1; number < found.trace_count; number++) {
		if (luajit_trace(reader, &found, number)) {
			*compiler = found;
			return true;
		}
		if (script_word(reader, found.traces + number * SCRIPT_WORD))
			break;
	}
	return false;
}

struct luajit_compiler luajit_compiler_of(struct script_reader *reader, uint64_t global)
{
	struct luajit_compiler compiler = {.global = global};
	unsigned run = 0;

	for (uint64_t offset = 0; offset < MAX_STATES_SIZE && !compiler.interpreter; offset += SCRIPT_WORD) {
		uint64_t word = script_word(reader, global + offset);
		if (!compiler.traces)
			take_traces(reader, global + offset, &compiler);
		run = reader->module && module_at(reader->process, word) == reader->module ? run + 1 : 0;
		if (run == MIN_DISPATCH_RUN)
			compiler.interpreter = word;
	}
	return compiler;
}

/* The first trace whose machine code meets the range. */
static uint64_t trace_in(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t start,
			 uint64_t end)
{
	for (uint64_t number = 1; number < compiler->trace_count && script_may_read(reader); number++) {
		uint64_t trace = luajit_trace(reader, compiler, number), code = script_get(reader, trace, TRACE_CODE);
		if (code && code < end && start < code + script_get(reader, trace, TRACE_CODE_SIZE))
			return trace;
	}
	return 0;
}

uint64_t luajit_trace_at(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t address)
{
	return trace_in(reader, compiler, address, address + 1);
}

bool luajit_has_trace_in(struct script_reader *reader, const struct luajit_compiler *compiler,
			 const struct mapping *mapping)
{
	return mapping && trace_in(reader, compiler, mapping->start, mapping->end);
}

struct luajit_snapshot luajit_snapshot(struct script_reader *reader, uint64_t trace, uint64_t address, uint64_t base)
{
	uint64_t offset = address - script_get(reader, trace, TRACE_CODE), size = script_number(reader, SNAPSHOT_SIZE);
	uint64_t snapshot = script_get(reader, trace, TRACE_SNAPSHOTS);

	if (offset < script_get(reader, trace, TRACE_CODE_SIZE))
		for (uint64_t left = script_get(reader, trace, TRACE_SNAPSHOT_COUNT);
		     left > 1 && script_get(reader, snapshot + size, SNAPSHOT_CODE) <= offset; left--)
			snapshot += size;
	struct luajit_snapshot found = {
		.trace = trace,
		.slots = script_get(reader, trace, TRACE_SLOTS) +
			 script_get(reader, snapshot, SNAPSHOT_FIRST_SLOT) * ENTRY_BYTES,
		.slot_count = script_get(reader, snapshot, SNAPSHOT_SLOT_COUNT),
		.first_slot = base - (uint64_t)FRAME_SLOTS * SCRIPT_WORD,
	};
	uint64_t place = script_word(reader, found.slots + found.slot_count * ENTRY_BYTES);

	found.base = base + low_bits(place, PC_SHIFT) * SCRIPT_WORD;
	/* It has the instruction to go on with, and not the address behind that. */
	found.pc = (place >> PC_SHIFT) + LUAJIT_INSTRUCTION_SIZE;
	return found;
}

uint64_t luajit_slot(struct script_reader *reader, const struct luajit_snapshot *snapshot, uint64_t slot,
		     bool *restored)
{
	uint64_t number = (slot - snapshot->first_slot) / SCRIPT_WORD;

	/* Slot 1 is the link of the call that the trace began in, which is never changed. */
	*restored = snapshot->trace && slot >= snapshot->first_slot && number != 1;
	for (uint64_t i = 0; *restored && i < snapshot->slot_count; i++) {
		uint64_t entry = script_uint(reader, snapshot->slots + i * ENTRY_BYTES, ENTRY_BYTES);
		uint64_t reference = (uint16_t)entry;
		if (entry >> ENTRY_SLOT_SHIFT != number)
			continue;
		/* A constant's value follows its instruction. */
		if (reference >= script_number(reader, FIRST_PRIMITIVE))
			return 0;
		return script_word(reader, script_get(reader, snapshot->trace, TRACE_INSTRUCTIONS) +
						   (reference + 1) * SCRIPT_WORD);
	}
	*restored = *restored && number > 1;
	return *restored ? 0 : script_word(reader, slot);
}
