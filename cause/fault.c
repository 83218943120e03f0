#include "cause/fault.h"

#include "cause/access.h"
#include "cause/branch.h"
#include "cause/machinery.h"
#include "process/signals.h"
#include "unwind/code.h"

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
			 incident->signal.address - details->address >= FAULT_MAX_OPERAND_SIZE;
	if (details->reads || details->writes)
		fault->crash->access = details->writes && !(details->reads && elsewhere) ? "write" : "read";
}

static struct finding judge_division(const struct fault *fault)
{
	const struct registers *registers = fault->incident->registers;
	const struct idioms *idioms = registers ? arch_of(fault->process)->idioms : NULL;
	uint64_t divisor;

	if (!idioms || !idioms->divisor || !idioms->divisor(fault->process, registers, &fault->instruction, &divisor))
		return fault_conclude(fault, "divide-by-zero", NULL,
				      "integer division by zero, or one that overflows,");
	if (!divisor)
		return fault_conclude(fault, "divide-by-zero", NULL, "integer division by zero");

	struct finding finding =
		fault_conclude(fault, "unknown", "integer-overflow", "overflow of an integer division");
	finding.details = "the divisor is not zero, but the quotient does not fit";
	return finding;
}

static struct finding judge_arithmetic(const struct fault *fault)
{
	static const char *const floating[] = {[CODE_FPE_FLTOVF] = "overflow",
					       [CODE_FPE_FLTUND] = "underflow",
					       [CODE_FPE_FLTRES] = "result that is inexact",
					       [CODE_FPE_FLTINV] = "operation that is invalid"};
	int32_t code = fault->incident->signal.detailed ? fault->incident->signal.code : 0;

	if (code == CODE_FPE_INTDIV)
		return judge_division(fault);
	if (code == CODE_FPE_INTOVF)
		return fault_conclude(fault, "unknown", "integer-overflow", "integer overflow");
	if (code == CODE_FPE_FLTDIV)
		return fault_conclude(fault, "divide-by-zero", "floating-point", "floating-point division by zero");
	if (code > 0 && (size_t)code < COUNT_OF(floating) && floating[code])
		return fault_conclude(fault, "unknown", "floating-point", "floating-point %s", floating[code]);
	return fault_conclude(fault, "unknown", NULL, "arithmetic exception");
}

static struct finding judge_illegal(const struct fault *fault)
{
	const struct signal_info *signal = &fault->incident->signal;
	/* A processor that lacks these instructions gives another code. */
	enum trap_kind trap =
		signals_has_code(signal, SIGNAL_ILL, CODE_ILL_ILLOPN) ? fault->incident->trap.kind : TRAP_NONE;

	if (trap == TRAP_RETURN_SIGNED)
		return fault_conclude(fault, "stack-smashing", "pointer-authentication",
				      "return address that fails its authentication");
	if (trap == TRAP_POINTER_SIGNED)
		return fault_conclude(fault, "bad-address", "pointer-authentication",
				      "pointer that fails its authentication");
	return fault_conclude(fault, "illegal-instruction", NULL, "%s instruction",
			      signals_has_code(signal, SIGNAL_ILL, CODE_ILL_PRVOPC) ? "privileged" : "illegal");
}

/* A standard library's check traps for what its caller did. */
static struct finding judge_deliberate(const struct fault *fault)
{
	const struct incident *incident = fault->incident;
	struct finding finding = fault_conclude(fault, "trap", "deliberate-trap", "deliberate trap");

	finding.blamed = task_frame(incident->task, machinery_caller(incident->task, incident->frame));
	return finding;
}

struct finding fault_judge(struct inquiry *inquiry, const struct incident *incident)
{
	struct fault fault = {.inquiry = inquiry,
			      .process = inquiry->process,
			      .incident = incident,
			      .crash = &inquiry->report->crash};
	const struct signal_info *signal = &incident->signal;
	bool touches_memory = signal->number == SIGNAL_SEGV || signal->number == SIGNAL_BUS;
	struct finding finding;

	/* Some C libraries' check crashes in place. */
	if (incident->machinery.roles & ROLE_CANARY && !(incident->machinery.roles & ROLE_ABORT))
		return (struct finding){.kind = "stack-smashing",
					.what = "stack smashing",
					.blamed = machinery_blamed(incident->task, incident->machinery)};
	describe_instruction(&fault);
	if (branch_judge_taken(&fault, &finding))
		return finding;
	if (!touches_memory)
		fault.crash->address =
			(struct report_number){signal->detailed && signal->code != CODE_KERNEL, signal->address};
	if (incident->deliberate)
		return judge_deliberate(&fault);
	if (touches_memory)
		return access_judge(&fault);
	if (signal->number == SIGNAL_ILL)
		return judge_illegal(&fault);
	if (signal->number == SIGNAL_TRAP)
		return fault_conclude(&fault, "trap", NULL, "breakpoint or trap");
	return judge_arithmetic(&fault);
}
