#include "cause/fault.h"

#include "cause/recursion.h"
#include "process/signals.h"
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
	MAX_OPERAND_SIZE = 64,
};

struct fault {
	struct inquiry *inquiry;
	struct process *process;
	const struct incident *incident;
	struct report_crash *crash;
	struct instruction_details instruction; /* all zeros unless the architecture can describe it */
};

static struct finding conclude(const struct fault *fault, const char *kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

static struct finding conclude(const struct fault *fault, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *what = arena_vprintf(fault->inquiry->arena, format, arguments);
	va_end(arguments);
	return (struct finding){
		.kind = kind, .what = what, .blamed = task_frame(fault->incident->task, fault->incident->frame)};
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
static struct finding judge_lost_pc(const struct fault *fault, uint64_t pc)
{
	const struct incident *incident = fault->incident;
	const struct report_frame *caller = task_frame(incident->task, incident->frame + 1);
	bool called = caller && !caller->after_gap;
	struct finding finding;

	fault->crash->address = report_known(pc);
	fault->crash->access = "execute";
	if (!called && bad_call_was_return(fault->process, incident->registers))
		finding = conclude(fault, "stack-smashing", "return to the overwritten address 0x%" PRIx64, pc);
	else if (pc == 0)
		finding = conclude(fault, "bad-call", "call through a null pointer");
	else
		finding = conclude(fault, "bad-call", "call to %s 0x%" PRIx64,
				   mapping_at(fault->process, pc) ? "the data at" : "the unmapped address", pc);
	finding.blamed = called ? caller : NULL;
	return finding;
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
	uint32_t walked = task_frame(incident->task, incident->frame)->walked;

	/* One large frame can leap over the guard into another mapping, so its callers are the better witnesses. */
	for (size_t i = incident->frame;
	     (frame = task_frame(incident->task, i)) && frame->walked <= walked + FRAMES_TO_FIND_STACK; i++)
		if (frame->walked > walked && is_stack(mapping_at(fault->process, frame->sp)))
			return mapping_at(fault->process, frame->sp);
	const struct mapping *mapping = mapping_stack(fault->process, sp).mapping;
	return is_stack(mapping) && mapping->start < sp + MAX_STACK_GAP ? mapping : NULL;
}

static const char *describe_recursion(const struct fault *fault)
{
	struct arena *arena = fault->inquiry->arena;
	const struct task *task = fault->incident->task;
	struct recursion recursion = recursion_find(fault->inquiry, &task->native);
	const char *text = arena_printf(arena, "%s%zu frames deep", task->report.complete ? "" : "at least ",
					task->native.count - fault->incident->frame);

	for (size_t i = 0; i < recursion.names.count && i < MAX_LISTED_FUNCTIONS; i++)
		text = arena_printf(arena, "%s%s%s", text, i ? ", " : ", recursing through ", recursion.names.at[i]);
	if (recursion.names.count > MAX_LISTED_FUNCTIONS)
		text = arena_printf(arena, "%s and %zu more", text, recursion.names.count - MAX_LISTED_FUNCTIONS);
	return text;
}

/* Whether an access below the stack can have been meant for it. */
static bool is_in_reach(const struct process *process, const struct mapping *stack, uint64_t sp, uint64_t address)
{
	const struct mapping *above = mapping_stack(process, address).mapping;

	if (address + NEAR_SP >= sp)
		return true;

	return above == stack &&
	       (address + STACK_REACH >= sp || (process->machine->has_link_register && !mapping_at(process, address) &&
						stack->start - address < MAX_FRAME_SIZE));
}

static bool judge_overflow(const struct fault *fault, uint64_t address, struct finding *finding)
{
	const struct registers *registers = fault->incident->registers;
	uint64_t sp = registers ? registers->value[fault->process->machine->sp] : 0;
	const struct mapping *stack = registers ? find_stack(fault, sp) : NULL;

	if (!stack || address >= stack->start)
		return false;
	if (!is_in_reach(fault->process, stack, sp, address))
		return false;
	const struct mapping *guard = mapping_at(fault->process, address);
	*finding = conclude(fault, "stack-overflow", "stack overflow");
	/* That the last bytes went to a call of the C library is chance. */
	finding->blamed = task_frame(fault->incident->task, fault->incident->machinery.end) ?: finding->blamed;
	finding->details = arena_printf(fault->inquiry->arena, "%s; 0x%" PRIx64 " is %s the stack of %" PRIu64 " KiB",
					describe_recursion(fault), address,
					guard && guard->end == stack->start ? "in the guard of" : "below",
					(stack->end - stack->start) >> 10);
	return true;
}

static struct finding judge_bus_error(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = mapping_at(fault->process, address);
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
	int64_t offset = sign_extend(address, fault->process->encoding.word * 8u);

	return instruction->null_base && address - instruction->address < MAX_OPERAND_SIZE &&
	       offset > -NULL_PAGES_SIZE && offset < MAX_NULL_OFFSET;
}

static struct finding judge_access(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = mapping_at(fault->process, address);
	bool readable = mapping && (mapping->flags & PF_R || !mapping->flags_known);
	struct finding finding;

	fault->crash->address = report_known(address);
	if (fault->incident->signal.number == SIGNAL_BUS)
		return judge_bus_error(fault, address);
	/* On IA-64 page 0 is mapped, without contents. */
	if ((address < NULL_PAGES_SIZE && !(readable && mapping->dumped)) ||
	    (!mapping && is_offset_from_null(fault, address)))
		return conclude(fault, "null-dereference", "null pointer dereference at 0x%" PRIx64, address);
	if (judge_overflow(fault, address, &finding))
		return finding;
	const char *access = access_phrase(fault);
	if (!mapping && fault->incident->signal.code != CODE_SEGV_ACCERR)
		return conclude(fault, "bad-address", "%s the unmapped address 0x%" PRIx64, access, address);
	if (readable && !(mapping->flags & PF_W)) {
		fault->crash->access = "write";
		finding = conclude(fault, "protection", "write to read-only memory at 0x%" PRIx64, address);
	} else {
		finding = conclude(fault, "protection", "%s protected memory at 0x%" PRIx64, access, address);
	}
	if (mapping)
		finding.details = arena_printf(fault->inquiry->arena, "it belongs to %s", name_of_mapping(mapping));
	return finding;
}

static bool is_canonical(const struct machine *machine, uint64_t address)
{
	return !machine->address_bits || sign_extend(address, machine->address_bits) == (int64_t)address;
}

/* A branch to an address that is not canonical faults before it is taken. */
static bool judge_branch(const struct fault *fault, struct finding *finding)
{
	const struct registers *registers = fault->incident->registers;
	enum code_kind kind =
		code_kind_at(walker_code(fault->inquiry->walker), registers->pc, registers->alternate_mode);

	if (kind == CODE_RETURN)
		*finding = conclude(fault, "stack-smashing", "return to an overwritten address");
	else if (kind == CODE_INDIRECT_CALL || kind == CODE_INDIRECT_JUMP)
		*finding = conclude(fault, "bad-call", "call to a non-canonical address");
	else
		return false;
	fault->crash->access = "execute";
	return true;
}

/* The kernel gives no address where a pointer was not canonical, or a signal frame found no room. */
static struct finding judge_without_address(const struct fault *fault)
{
	const struct registers *registers = fault->incident->registers;
	const struct instruction_details *instruction = &fault->instruction;
	struct finding finding;
	/* An access that should have given an address was first a fault of its own, for a handler. */
	const struct mapping *mapping = mapping_at(fault->process, instruction->address);
	bool undelivered = instruction->address_known && is_canonical(fault->process->machine, instruction->address) &&
			   !(mapping && mapping->flags & PF_R);
	if (registers &&
	    judge_overflow(fault, registers->value[fault->process->machine->sp] - (undelivered ? NEAR_SP : 0),
			   &finding))
		return finding;
	if (!fault->incident->signal.detailed)
		return conclude(fault, "unknown", "a fault whose address the core does not hold");
	if (instruction->address_known && !is_canonical(fault->process->machine, instruction->address)) {
		fault->crash->address = report_known(instruction->address);
		return conclude(fault, "bad-address", "%s the non-canonical address 0x%" PRIx64, access_phrase(fault),
				instruction->address);
	}
	if (registers && *instruction->text && judge_branch(fault, &finding))
		return finding;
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
	    !memory_is_code(fault->process, incident->registers->pc) ||
	    !code_describe(walker_code(fault->inquiry->walker), incident->registers, details))
		return;
	fault->crash->instruction = arena_string(fault->inquiry->arena, details->text, sizeof details->text);
	if (incident->signal.number != SIGNAL_SEGV && incident->signal.number != SIGNAL_BUS)
		return;
	/* An instruction that copies has two addresses, and `address` is the written one. */
	bool elsewhere = incident->signal.code != CODE_KERNEL && details->address_known &&
			 incident->signal.address - details->address >= MAX_OPERAND_SIZE;
	if (details->reads || details->writes)
		fault->crash->access = details->writes && !(details->reads && elsewhere) ? "write" : "read";
}

struct finding fault_judge(struct inquiry *inquiry, const struct incident *incident)
{
	struct fault fault = {.inquiry = inquiry,
			      .process = inquiry->process,
			      .incident = incident,
			      .crash = &inquiry->report->crash};
	const struct signal_info *signal = &incident->signal;
	bool has_address = signal->detailed && signal->code != CODE_KERNEL;

	/* Some C libraries' check crashes in place. */
	if (incident->machinery.roles & ROLE_CANARY && !(incident->machinery.roles & ROLE_ABORT))
		return (struct finding){.kind = "stack-smashing",
					.what = "stack smashing",
					.blamed = task_frame(incident->task, incident->machinery.end)};
	describe_instruction(&fault);
	if (signal->number == SIGNAL_SEGV && incident->registers &&
	    !memory_is_code(fault.process, incident->registers->pc))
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
