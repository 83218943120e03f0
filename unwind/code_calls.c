/* Calls and jumps between functions: where they lead, through the PLT and the GOT too. */
#include "arch/analysis/callee.h"
#include "elf/image.h"
#include "symbolize/plt.h"
#include "symbolize/symbols.h"
#include "unwind/code.h"
#include "unwind/code_state.h"

enum {
	MAX_REACH_VISITS = 20000
};

/* Functions that never return, though their code may not be at hand or may end in an indirect jump. */
static bool never_returns(const char *name)
{
	static const char *const names[] = {
		"abort",
		"exit",
		"_exit",
		"_Exit",
		"quick_exit",
		"err",
		"errx",
		"verr",
		"verrx",
		"longjmp",
		"_longjmp",
		"siglongjmp",
		"__longjmp_chk",
		"pthread_exit",
		"thrd_exit",
		"__pthread_unwind_next",
		"__assert",
		"__assert_fail",
		"__assert_perror_fail",
		"__stack_chk_fail",
		"__stack_chk_fail_local",
		"__chk_fail",
		"__fortify_fail",
		"__libc_start_main",
		"_Unwind_Resume",
		"__cxa_throw",
		"__cxa_rethrow",
		"__cxa_bad_cast",
		"__cxa_bad_typeid",
		"__cxa_call_unexpected",
		"__cxa_end_cleanup",
		"__cxa_throw_bad_array_new_length",
		"_ZSt9terminatev",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return strncmp(name, "_ZSt", 4) == 0 && strncmp(name + 4 + strspn(name + 4, "0123456789"), "__throw_", 8) == 0;
}

/* Until its symbol is bound, a slot points back into the stubs. */
static struct destination through_slot(struct process *process, uint64_t slot)
{
	struct destination destination = {.linked = true};
	uint64_t address;

	if (slot && memory_word(process, slot, &address) && memory_is_code(process, address & process->code_mask) &&
	    !code_stub_section(process, address & process->code_mask)) {
		destination.address = address;
		destination.bound = true;
	}
	return destination;
}

/* Other slots are variables, which may have changed since. */
static bool is_in_got(struct process *process, uint64_t slot)
{
	struct module *module = module_at(process, slot);
	const struct image *image = module ? module_image(process, module) : NULL;

	if (image) {
		vec_each (section, &image->sections)
			if (slot - module->bias - section->address < section->size &&
			    strncmp(section->name, ".got", 4) == 0)
				return true;
	}
	return false;
}

static struct destination through_stub(struct process *process, const struct section *stubs, uint64_t address)
{
	struct module *module = module_at(process, address);
	const struct machine *machine = process->machine;
	uint64_t slot = machine->plt_slot ? machine->plt_slot(module->image, stubs, address - module->bias) : 0;
	struct destination destination = through_slot(process, slot ? module->bias + slot : 0);
	const char *name = plt_name(process, module, address);

	if (!name)
		return destination;
	name = arena_string(process->arena, name, strcspn(name, "@"));
	destination.never_returns = never_returns(name);
	if (!destination.address) {
		uint64_t own = symbols_address(process, module, name);
		const struct code_symbol *symbol = own ? symbols_at(process, module, own) : NULL;
		if (symbol && symbol->type == STT_FUNC)
			destination.address = own | (symbol->alternate_mode ? machine->mode_bit : 0);
	}
	return destination;
}

struct destination code_resolve(void *context, const struct instruction *branch)
{
	struct code *code = context;
	struct process *process = code->process;
	uint64_t target = analyzer_target(&code->analyzer, branch);

	if (branch->indirect)
		return branch->slot && is_in_got(process, branch->slot) ? through_slot(process, branch->slot)
									: (struct destination){0};
	const struct section *stubs = code_stub_section(process, target);
	if (!stubs)
		return (struct destination){.address = branch->target, .bound = true};
	struct destination *known = map_get(&code->links, target);
	if (!known) {
		known = arena_new(process->arena, struct destination);
		*known = through_stub(process, stubs, target);
		map_put(process->arena, &code->links, target, known);
	}
	return *known;
}

uint64_t code_target(struct code *code, const struct instruction *branch)
{
	struct destination destination = code_resolve(code, branch);

	return destination.bound ? destination.address & code->process->code_mask : 0;
}

bool code_decode_call(struct code *code, uint64_t return_address, bool alternate_mode, struct instruction *call)
{
	struct analyzer *analyzer = &code->analyzer;

	for (const uint8_t *size = analyzer->decoder->call_sizes; *size; size++)
		if (analyzer_decode(analyzer, return_address - *size, alternate_mode, call) && call->size == *size &&
		    call->flow == FLOW_CALL &&
		    (call->indirect || memory_is_code(code->process, analyzer_target(analyzer, call))))
			return true;
	return false;
}

static bool find_call(struct code *code, uint64_t return_address, bool alternate_mode, struct call_site *call)
{
	struct instruction instruction;

	if (!code_begin(code))
		return false;
	bool found = code_decode_call(code, return_address, alternate_mode, &instruction);
	code_end(code);
	if (!found)
		return false;
	struct destination destination = code_resolve(code, &instruction);
	*call = (struct call_site){
		.address = return_address - instruction.size,
		.target = code_target(code, &instruction),
		.stub = destination.linked && !instruction.indirect ? analyzer_target(&code->analyzer, &instruction)
								    : 0,
		.alternate_mode = destination.address & code->process->machine->mode_bit,
		.never_returns = destination.never_returns,
		.indirect = instruction.indirect,
	};
	return true;
}

/* The walk asks at each address, and the search for tail calls again. */
bool code_call_before(struct code *code, uint64_t return_address, bool alternate_mode, struct call_site *call)
{
	uint64_t key = return_address ^ (uint64_t)alternate_mode << 63;
	const struct call_site *known = map_get(&code->calls, key);

	if (known)
		*call = *known;
	else if (find_call(code, return_address, alternate_mode, call))
		map_put(code->process->arena, &code->calls, key, arena_copy(code->process->arena, call, sizeof *call));
	else
		return false;
	return true;
}

struct reach {
	struct code *code;
	struct span goal;
	uint64_t goal_entry;
	struct map seen;
	VEC(uint64_t) open; /* with the mode bit */
	enum code_reach result;
};

static void reach_by_jump(struct reach *reach, const struct instruction *jump)
{
	struct destination destination = code_resolve(reach->code, jump);

	if (!jump->indirect && span_has(reach->goal, analyzer_target(&reach->code->analyzer, jump)))
		reach->result = REACH_YES;
	else if (destination.bound)
		vec_push(&reach->code->analyzer.scratch, &reach->open, destination.address);
	else
		reach->result = REACH_UNKNOWN;
}

/* Without known bounds, only a look at the callee keeps the way from running on into the next function. */
static bool comes_back(struct reach *reach, const struct instruction *call, uint64_t address, bool alternate_mode)
{
	struct analyzer *analyzer = &reach->code->analyzer;
	struct instruction next;
	struct span span;

	if (!code_extent(reach->code, address, &span))
		return callee_of(analyzer, call).kind != CALLEE_NEVER_RETURNS;
	address += call->size;
	while (span_has(span, address) && analyzer_decode(analyzer, address, alternate_mode, &next) && next.padding)
		address += next.size;
	return span_has(span, address);
}

static void reach_from(struct reach *reach, uint64_t place)
{
	struct analyzer *analyzer = &reach->code->analyzer;
	uint64_t address = place & ~(uint64_t)analyzer->machine->mode_bit;
	bool alternate_mode = address != place;
	struct instruction instruction;

	for (; reach->result != REACH_YES && !map_get(&reach->seen, address); address += instruction.size) {

		if (reach->seen.count == MAX_REACH_VISITS ||
		    !analyzer_skim(analyzer, address, alternate_mode, &instruction)) {
			reach->result = REACH_UNKNOWN;
			return;
		}
		if (address == reach->goal_entry ||
		    (address < reach->goal.end && address + instruction.size > reach->goal.start)) {
			reach->result = REACH_YES;
			return;
		}
		map_put(&analyzer->scratch, &reach->seen, address, reach);
		if (instruction.flow == FLOW_JUMP)
			reach_by_jump(reach, &instruction);
		if (!falls_through(&instruction) || (instruction.flow == FLOW_CALL && !instruction.conditional &&
						     !comes_back(reach, &instruction, address, alternate_mode)))
			return;
	}
}

enum code_reach code_reaches(struct code *code, uint64_t entry, bool alternate_mode, uint64_t address)
{
	static const enum code_reach results[] = {REACH_NO, REACH_YES, REACH_UNKNOWN};
	struct code_function function = {address, address, address + 1};

	code_function_at(code, address, &function);
	uint64_t question[] = {entry, alternate_mode, function.start};
	uint64_t key = map_key(question, sizeof question);
	const enum code_reach *known = map_get(&code->reaches, key);
	if (known)
		return *known;
	if (!code_begin(code))
		return REACH_UNKNOWN;
	struct reach reach = {code, {function.start, function.end}, function.entry, .result = REACH_NO};
	reach_from(&reach, entry | (alternate_mode ? code->process->machine->mode_bit : 0));
	while (reach.open.count && reach.result != REACH_YES)
		reach_from(&reach, reach.open.at[--reach.open.count]);
	code_end(code);
	map_put(code->process->arena, &code->reaches, key, (void *)&results[reach.result]);
	return reach.result;
}
