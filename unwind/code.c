#include "unwind/code.h"
#include "arch/analysis/forward.h"
#include "arch/analysis/rules.h"
#include "arch/analysis/search.h"
#include "unwind/code_state.h"

/* How many instructions are looked at, for one question and for one core. */
enum {
	QUESTION_BUDGET = 3 << 20,
	CORE_BUDGET = 30 << 20,
	LEAST_BUDGET = 16, /* so that a call can still be recognised when that is spent */
};

struct code *code_open(struct process *process)
{
	struct code *code = arena_new(process->arena, struct code);

	*code = (struct code){.process = process, .budget = CORE_BUDGET, .bounds = code_bounds, .gap = code_gap};
	code->usable = arch_of(process) && arch_of(process)->decoder;
	if (code->usable)
		analyzer_init(&code->analyzer, process);
	code->analyzer.extent = code_extent;
	code->analyzer.resolve = code_resolve;
	code->analyzer.context = code;
	return code;
}

bool code_begin(struct code *code)
{
	if (!code->usable)
		return false;
	code->budget = max_u64(code->budget, LEAST_BUDGET);
	analyzer_begin(&code->analyzer, min_u64(code->budget, QUESTION_BUDGET));
	code->budget -= code->analyzer.budget;
	return true;
}

void code_end(struct code *code)
{
	code->budget += code->analyzer.budget;
}

static const struct row *run_forward(struct code *code, const struct registers *registers)
{
	struct instruction call = {0};

	if (!registers->interrupted && !code_decode_call(code, registers->pc, registers->alternate_mode, &call))
		return NULL;
	return forward_row(&code->analyzer, registers->pc - call.size, registers->alternate_mode,
			   !registers->interrupted);
}

static bool is_padding(struct code *code, const struct registers *registers)
{
	struct instruction instruction;

	return registers->interrupted &&
	       analyzer_decode(&code->analyzer, registers->pc, registers->alternate_mode, &instruction) &&
	       instruction.padding;
}

/* A trace or an interpreter is not entered by a call, so its way out says more than its start. */
static struct interval within_named(struct code *code, const struct registers *registers, struct span named)
{
	struct bounds bounds = {
		.entry = named.start, .parts = {named}, .alternate_mode = registers->alternate_mode, .tentative = true};
	const struct row *row = run_forward(code, registers);
	const struct interval *interval = row ? NULL
					      : function_interval(function_analyze(&code->analyzer, &bounds),
								  registers_lookup_address(registers));

	return interval ? *interval : (struct interval){.by_sp = row};
}

static struct interval work_out(struct code *code, const struct registers *registers, struct span named)
{
	uint64_t address = registers_lookup_address(registers);
	const struct interval *interval;
	struct bounds bounds;
	unsigned index = 0;
	bool unreachable = false;

	for (; code->bounds(code, address, index, &bounds); index++) {
		bounds.alternate_mode = registers->alternate_mode;
		const struct function *function = function_analyze(&code->analyzer, &bounds);
		interval = function_interval(function, address);
		if (interval_has_row(interval))
			return *interval;
		unreachable = !interval && (function->complete || is_padding(code, registers));
	}
	if (!index && named.end)
		return within_named(code, registers, named);
	if (!index) {
		struct span text = code_text(code->process, address);
		interval = search_interval(&code->analyzer, address, registers->alternate_mode,
					   code->gap(code, address, text), text);
		if (interval)
			return *interval;
	}
	return (struct interval){.by_sp = unreachable ? NULL : run_forward(code, registers)};
}

static bool can_apply(const struct code *code, const struct interval *place, const struct row *row,
		      const struct registers *registers)
{
	return row && (registers->interrupted || place->outlasts_helper || row_survives_call(&code->analyzer, row));
}

const struct row *code_row(struct code *code, const struct registers *registers)
{
	return code_row_within(code, registers, 0, 0);
}

const struct row *code_row_within(struct code *code, const struct registers *registers, uint64_t start, uint64_t end)
{
	struct map *places = &code->places[registers->interrupted];
	uint64_t key = registers->pc ^ (uint64_t)registers->alternate_mode << 63;
	struct interval *place = map_get(places, key);

	if (!place) {
		if (!memory_is_code(code->process, registers_lookup_address(registers)) || !code_begin(code))
			return NULL;
		place = arena_new(code->process->arena, struct interval);
		*place = work_out(code, registers, (struct span){start, end});
		map_put(code->process->arena, places, key, place);
		code_end(code);
	}
	const struct row *first = place->prefer_frame ? place->by_frame : place->by_sp;
	const struct row *second = place->prefer_frame ? place->by_sp : place->by_frame;
	if (!can_apply(code, place, second, registers))
		return can_apply(code, place, first, registers) ? first : NULL;
	if (!can_apply(code, place, first, registers) || (!register_set_has(&registers->known, first->cfa.base) &&
							  register_set_has(&registers->known, second->cfa.base)))
		return second;
	return first;
}

bool code_decode(struct code *code, uint64_t address, bool alternate_mode, struct instruction *instruction)
{
	if (!code_begin(code))
		return false;
	bool valid = analyzer_decode(&code->analyzer, address, alternate_mode, instruction);
	code_end(code);
	return valid;
}

enum code_kind code_kind_at(struct code *code, uint64_t address, bool alternate_mode)
{
	struct instruction instruction;

	if (!code_decode(code, address, alternate_mode, &instruction))
		return CODE_INVALID;
	if (instruction.flow == FLOW_CALL)
		return instruction.indirect ? CODE_INDIRECT_CALL : CODE_CALL;
	if (instruction.flow == FLOW_JUMP)
		return instruction.indirect ? CODE_INDIRECT_JUMP : CODE_JUMP;
	return instruction.flow == FLOW_RETURN ? CODE_RETURN : CODE_OTHER;
}

bool code_describe(struct code *code, const struct registers *registers, struct instruction_details *details)
{
	uint8_t bytes[MAX_INSTRUCTION_SIZE];

	if (!code->usable || !code->analyzer.decoder->describe)
		return false;
	struct encoded encoded = {
		.bytes = {bytes, memory_read_some(code->process, registers->pc, bytes, sizeof bytes)},
		.address = registers->pc,
		.machine = code->process->machine,
		.elf_flags = analyzer_flags_at(code->process, registers->pc),
	};
	*details = (struct instruction_details){0};
	return code->analyzer.decoder->describe(&encoded, registers, details);
}
