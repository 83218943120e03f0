/* A signal that an instruction raised. */
#include "triage/verdict.h"

#include "triage/recursion.h"
#include "triage/signals.h"
#include "unwind/bad_call.h"
#include "unwind/code.h"

#include <inttypes.h>

enum {
	NULL_PAGES_SIZE = 64 << 10, /* the kernel's usual mmap_min_addr */
	MAX_NULL_OFFSET = 1 << 30,
	NEAR_SP = 4 << 10,         /* how far below sp a push, a red zone or a signal frame may go */
	STACK_REACH = 128 << 10,   /* and a stack probe */
	MAX_FRAME_SIZE = 64 << 20, /* of one that is made by a single store-with-update */
	MAX_STACK_GAP = 1 << 20,
	FRAMES_TO_FIND_STACK = 4,
	MAX_LISTED_FUNCTIONS = 4,
	CANONICAL_BITS = 48,
	MAX_OPERAND_SIZE = 64,
};

struct fault {
	struct builder *builder;
	struct core *core;
	const struct incident *incident;
	struct report_crash *crash;
	struct instruction_details instruction; /* all zeros unless the architecture can describe it */
};

static struct verdict conclude(const struct fault *fault, const char *kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

static struct verdict conclude(const struct fault *fault, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *what = arena_vprintf(fault->builder->arena, format, arguments);
	va_end(arguments);
	return (struct verdict){.kind = kind, .what = what, .blamed = fault->incident->frame};
}

static const char *name_of_mapping(const struct mapping *mapping)
{
	return mapping->path ? mapping->path : mapping->module ? mapping->module->name : "an anonymous mapping";
}

static const char *access_phrase(const struct fault *fault)
{
	const char *access = fault->crash->access;

	return !access ? "access to" : strcmp(access, "read") == 0 ? "read of" : "write to";
}

/* The pc itself is not in code. */
static struct verdict judge_lost_pc(const struct fault *fault, uint64_t pc)
{
	const struct incident *incident = fault->incident;
	const struct report_frame *caller = incident_frame(incident, incident->frame + 1);
	bool called = caller && !caller->after_gap;
	struct verdict verdict;

	fault->crash->address = report_known(pc);
	fault->crash->access = "execute";
	if (!called && bad_call_was_return(fault->core, incident->registers))
		verdict = conclude(fault, "stack-smashing", "return to the overwritten address 0x%" PRIx64, pc);
	else if (pc == 0)
		verdict = conclude(fault, "bad-call", "call through a null pointer");
	else
		verdict = conclude(fault, "bad-call", "call to %s 0x%" PRIx64,
				   memory_mapping(fault->core, pc) ? "the data at" : "the unmapped address", pc);
	verdict.blamed = called ? incident->frame + 1 : SIZE_MAX;
	return verdict;
}

static bool is_stack(const struct mapping *mapping)
{
	return mapping && mapping->flags & PF_W && !mapping->path;
}

/* The stack that the faulting frame has, or had until its sp left it. */
static const struct mapping *find_stack(const struct fault *fault, uint64_t sp)
{
	const struct incident *incident = fault->incident;
	const struct report_frame *frame;
	uint32_t walked = incident_frame(incident, incident->frame)->walked;

	/* One large frame can leap over the guard into another mapping, so its callers are the better witnesses. */
	for (size_t i = incident->frame;
	     (frame = incident_frame(incident, i)) && frame->walked <= walked + FRAMES_TO_FIND_STACK; i++)
		if (frame->walked > walked && is_stack(memory_mapping(fault->core, frame->sp)))
			return memory_mapping(fault->core, frame->sp);
	const struct mapping *mapping = memory_mapping_from(fault->core, sp);
	if (mapping && !(mapping->flags & PF_R))
		mapping = memory_mapping_from(fault->core, mapping->end);
	return is_stack(mapping) && mapping->start < sp + MAX_STACK_GAP ? mapping : NULL;
}

static const char *describe_recursion(const struct fault *fault)
{
	struct arena *arena = fault->builder->arena;
	const struct report_thread *thread = &fault->incident->subject->report;
	struct recursion recursion = recursion_find(fault->builder, thread);
	const char *text = arena_printf(arena, "%s%zu frames deep", thread->complete ? "" : "at least ",
					thread->frames.count - fault->incident->frame);

	for (size_t i = 0; i < recursion.names.count && i < MAX_LISTED_FUNCTIONS; i++)
		text = arena_printf(arena, "%s%s%s", text, i ? ", " : ", recursing through ", recursion.names.at[i]);
	if (recursion.names.count > MAX_LISTED_FUNCTIONS)
		text = arena_printf(arena, "%s and %zu more", text, recursion.names.count - MAX_LISTED_FUNCTIONS);
	return text;
}

/* Whether an access below the stack can have been meant for it. */
static bool is_in_reach(const struct core *core, const struct mapping *stack, uint64_t sp, uint64_t address)
{
	const struct mapping *above = memory_mapping_from(core, address);

	if (address + NEAR_SP >= sp)
		return true;
	if (above && above != stack && !(above->flags & PF_R))
		above = memory_mapping_from(core, above->end); /* that was a guard */
	return above == stack &&
	       (address + STACK_REACH >= sp || (core->machine->has_link_register && !memory_mapping(core, address) &&
						stack->start - address < MAX_FRAME_SIZE));
}

static bool judge_overflow(const struct fault *fault, uint64_t address, struct verdict *verdict)
{
	const struct registers *registers = fault->incident->registers;
	uint64_t sp = registers ? registers->value[fault->core->machine->sp] : 0;
	const struct mapping *stack = registers ? find_stack(fault, sp) : NULL;

	if (!stack || address >= stack->start)
		return false;
	if (!is_in_reach(fault->core, stack, sp, address))
		return false;
	const struct mapping *guard = memory_mapping(fault->core, address);
	*verdict = conclude(fault, "stack-overflow", "stack overflow");
	/* That the last bytes went to a call of the C library is chance. */
	size_t caller = machinery_from(&fault->incident->subject->report, verdict->blamed).end;
	if (incident_frame(fault->incident, caller))
		verdict->blamed = caller;
	verdict->details = arena_printf(fault->builder->arena, "%s; 0x%" PRIx64 " is %s the stack of %" PRIu64 " KiB",
					describe_recursion(fault), address,
					guard && guard->end == stack->start ? "in the guard of" : "below",
					(stack->end - stack->start) >> 10);
	return true;
}

static struct verdict judge_bus_error(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = memory_mapping(fault->core, address);
	int32_t code = fault->incident->signal.code;

	if (code == CODE_BUS_ADRALN)
		return conclude(fault, "bad-address", "misaligned access at 0x%" PRIx64, address);
	if (code == CODE_BUS_ADRERR && mapping && mapping->path)
		return conclude(fault, "file-truncated", "access past the end of %s, at offset %" PRIu64 ",",
				mapping->path, mapping->file_offset + (address - mapping->start));
	return conclude(fault, "unknown", "%s at 0x%" PRIx64,
			code >= CODE_BUS_MCEERR_AR ? "memory hardware error" : "bus error", address);
}

/* A far field or element. Just below 0 lies what container_of() makes of a null pointer. */
static bool is_offset_from_null(const struct fault *fault, uint64_t address)
{
	const struct instruction_details *instruction = &fault->instruction;
	int64_t offset = sign_extend(address, fault->core->encoding.word * 8u);

	return instruction->null_base && address - instruction->address < MAX_OPERAND_SIZE &&
	       offset > -NULL_PAGES_SIZE && offset < MAX_NULL_OFFSET;
}

static struct verdict judge_access(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = memory_mapping(fault->core, address);
	bool readable = mapping && (mapping->flags & PF_R || !mapping->flags_known);
	struct verdict verdict;

	fault->crash->address = report_known(address);
	if (fault->incident->signal.number == SIGNAL_BUS)
		return judge_bus_error(fault, address);
	/* On IA-64 page 0 is mapped, without contents. */
	if ((address < NULL_PAGES_SIZE && !(readable && mapping->dumped)) ||
	    (!mapping && is_offset_from_null(fault, address)))
		return conclude(fault, "null-dereference", "null pointer dereference at 0x%" PRIx64, address);
	if (judge_overflow(fault, address, &verdict))
		return verdict;
	const char *access = access_phrase(fault);
	if (!mapping && fault->incident->signal.code != CODE_SEGV_ACCERR)
		return conclude(fault, "bad-address", "%s the unmapped address 0x%" PRIx64, access, address);
	if (readable && !(mapping->flags & PF_W)) {
		fault->crash->access = "write";
		verdict = conclude(fault, "protection", "write to read-only memory at 0x%" PRIx64, address);
	} else {
		verdict = conclude(fault, "protection", "%s protected memory at 0x%" PRIx64, access, address);
	}
	if (mapping)
		verdict.details = arena_printf(fault->builder->arena, "it belongs to %s", name_of_mapping(mapping));
	return verdict;
}

/* Whether the bits above those that x86's usual page tables translate are all alike. */
static bool is_canonical(uint64_t address)
{
	return sign_extend(address, CANONICAL_BITS) == (int64_t)address;
}

/* A branch to an address that is not canonical faults before it is taken. */
static bool judge_branch(const struct fault *fault, struct verdict *verdict)
{
	const struct registers *registers = fault->incident->registers;
	enum code_kind kind =
		code_kind_at(walker_code(fault->builder->walker), registers->pc, registers->alternate_mode);

	if (kind == CODE_RETURN)
		*verdict = conclude(fault, "stack-smashing", "return to an overwritten address");
	else if (kind == CODE_INDIRECT_CALL || kind == CODE_INDIRECT_JUMP)
		*verdict = conclude(fault, "bad-call", "call to a non-canonical address");
	else
		return false;
	fault->crash->access = "execute";
	return true;
}

/* The kernel gives no address where a pointer was not canonical, or a signal frame found no room. */
static struct verdict judge_without_address(const struct fault *fault)
{
	const struct registers *registers = fault->incident->registers;
	const struct instruction_details *instruction = &fault->instruction;
	struct verdict verdict;
	/* An access that should have given an address was first a fault of its own, for a handler. */
	const struct mapping *mapping = memory_mapping(fault->core, instruction->address);
	bool undelivered =
		instruction->address_known && is_canonical(instruction->address) && !(mapping && mapping->flags & PF_R);
	if (registers &&
	    judge_overflow(fault, registers->value[fault->core->machine->sp] - (undelivered ? NEAR_SP : 0), &verdict))
		return verdict;
	if (!fault->incident->signal.detailed)
		return conclude(fault, "unknown", "a fault whose address the core does not hold");
	if (instruction->address_known && !is_canonical(instruction->address)) {
		fault->crash->address = report_known(instruction->address);
		return conclude(fault, "bad-address", "%s the non-canonical address 0x%" PRIx64, access_phrase(fault),
				instruction->address);
	}
	if (registers && *instruction->text && judge_branch(fault, &verdict))
		return verdict;
	return conclude(fault,
			instruction->reads || instruction->writes || !*instruction->text ? "bad-address" : "unknown",
			"general protection fault");
}

/* After a trap, the pc may be behind the instruction already. */
static void describe_instruction(struct fault *fault)
{
	const struct incident *incident = fault->incident;
	struct instruction_details *details = &fault->instruction;

	if (!incident->registers || incident->signal.number == SIGNAL_TRAP ||
	    !memory_is_code(fault->core, incident->registers->pc) ||
	    !code_describe(walker_code(fault->builder->walker), incident->registers, details))
		return;
	fault->crash->instruction = arena_string(fault->builder->arena, details->text, sizeof details->text);
	if (incident->signal.number != SIGNAL_SEGV && incident->signal.number != SIGNAL_BUS)
		return;
	/* An instruction that copies has two addresses, and `address` is the written one. */
	bool elsewhere = incident->signal.code != CODE_KERNEL && details->address_known &&
			 incident->signal.address - details->address >= MAX_OPERAND_SIZE;
	if (details->reads || details->writes)
		fault->crash->access = details->writes && !(details->reads && elsewhere) ? "write" : "read";
}

struct verdict verdict_on_fault(struct builder *builder, const struct incident *incident)
{
	struct fault fault = {
		.builder = builder, .core = builder->core, .incident = incident, .crash = &builder->report->crash};
	const struct signal_info *signal = &incident->signal;
	bool has_address = signal->detailed && signal->code != CODE_KERNEL;

	/* musl's check crashes in place. */
	if (incident->machinery.roles & MACHINERY_CANARY && !(incident->machinery.roles & MACHINERY_ABORT))
		return (struct verdict){
			.kind = "stack-smashing", .what = "stack smashing", .blamed = incident->machinery.end};
	describe_instruction(&fault);
	if (signal->number == SIGNAL_SEGV && incident->registers &&
	    !memory_is_code(fault.core, incident->registers->pc))
		return judge_lost_pc(&fault, incident->registers->pc);
	if (signal->number == SIGNAL_SEGV || signal->number == SIGNAL_BUS)
		return has_address ? judge_access(&fault, signal->address) : judge_without_address(&fault);

	fault.crash->address = (struct report_number){has_address, signal->address};
	if (signal->number == SIGNAL_ILL)
		return conclude(&fault, "illegal-instruction", "illegal instruction");
	if (signal->number == SIGNAL_TRAP)
		return conclude(&fault, "trap", "breakpoint or trap");
	if (signal->code == CODE_FPE_INTDIV || signal->code == CODE_FPE_FLTDIV)
		return conclude(&fault, "divide-by-zero", "%s division by zero",
				signal->code == CODE_FPE_INTDIV ? "integer" : "floating-point");
	return conclude(&fault, "unknown", "arithmetic exception");
}
