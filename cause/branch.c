#include "cause/branch.h"

#include "process/signals.h"
#include "unwind/bad_call.h"
#include "unwind/code.h"

#include <inttypes.h>

/* The frame that called the faulting one, if no frame can be missing between them. */
static const struct report_frame *caller_of_fault(const struct incident *incident)
{
	const struct report_frame *caller = task_frame(incident->task, incident->frame + 1);

	return caller && !caller->after_gap ? caller : NULL;
}

/* A call leaves an address in code in the link register, and a return leaves its own target. Processors differ in what
 * they make of that target's highest and lowest bits. */
static bool was_return(struct process *process, const struct registers *registers)
{
	const uint64_t compared_bits = 0xfffffffc;
	uint64_t link;

	if (!process->machine->has_link_register)
		return bad_call_was_return(process, registers);
	return registers_get(registers, process->machine->return_column, &link) &&
	       !(((link + process->machine->return_offset) ^ registers->pc) & compared_bits);
}

/* Whether the address is in a hole among the libraries. What overwrites a stack hardly ever points there. */
static bool may_be_closed_library(const struct process *process, uint64_t address)
{
	uint64_t reach = process->encoding.word == 8 ? (uint64_t)16 << 30 : 128 << 20;

	if (mapping_at(process, address))
		return false;
	vec_each (slot, &process->modules) {
		const struct module *module = *slot;
		if (module != process->executable && module->path && module->start > reach &&
		    address >= module->start - reach && address < module->end + reach)
			return true;
	}
	return false;
}

/* The address that could not be fetched from, if that was the fault. A pointer that fails its authentication is given
 * bits that make it fault, and which the frame's pc is without. */
static bool find_lost_pc(const struct fault *fault, uint64_t *pc)
{
	const struct signal_info *signal = &fault->incident->signal;
	struct process *process = fault->process;

	*pc = fault->incident->registers->pc;
	if (signal->number == SIGNAL_SEGV && signal->detailed && signal->address != *pc &&
	    (signal->address & process->code_mask) == *pc && !mapping_at(process, signal->address)) {
		*pc = signal->address;
		return true;
	}
	return (signal->number == SIGNAL_SEGV || signal->number == SIGNAL_ILL ||
		signals_has_code(signal, SIGNAL_BUS, CODE_BUS_ADRALN) ||
		signals_has_code(signal, SIGNAL_BUS, CODE_KERNEL)) &&
	       !memory_is_code(process, *pc) && (signal->number == SIGNAL_SEGV || !mapping_at(process, *pc));
}

static struct finding judge_return(const struct fault *fault, uint64_t pc)
{
	struct finding finding;

	if (!may_be_closed_library(fault->process, pc))
		return fault_conclude(fault, "stack-smashing", NULL, "return to the overwritten address 0x%" PRIx64,
				      pc);
	finding = fault_conclude(fault, "bad-call", NULL, "return to the unmapped address 0x%" PRIx64, pc);
	finding.details = "it lies among the libraries, so one may have been closed while it ran";
	return finding;
}

bool branch_judge_taken(const struct fault *fault, struct finding *finding)
{
	const struct incident *incident = fault->incident;
	const struct report_frame *caller = caller_of_fault(incident);
	uint64_t pc;

	if (!incident->registers || !find_lost_pc(fault, &pc))
		return false;
	bool returned = was_return(fault->process, incident->registers);
	/* A call can leave the trace of a return by chance. The walk has weighed that, if it saw the true pc. */
	if (returned && (!caller || pc != incident->registers->pc)) {
		*finding = judge_return(fault, pc);
		caller = NULL;
	} else if (pc == 0) {
		*finding = fault_conclude(fault, "bad-call", NULL, "call through a null pointer");
	} else {
		*finding =
			fault_conclude(fault, "bad-call", NULL, "call to %s 0x%" PRIx64,
				       mapping_at(fault->process, pc) || signals_has_code(&incident->signal,
											  SIGNAL_SEGV, CODE_SEGV_ACCERR)
					       ? "the data at"
					       : "the unmapped address",
				       pc);
	}
	if (pc & ~fault->process->code_mask && memory_is_code(fault->process, pc & fault->process->code_mask)) {
		finding->reason = "pointer-authentication";
		finding->details = "it is an address in code that failed its authentication";
	}
	finding->blamed = caller;
	fault->crash->address = report_known(pc);
	fault->crash->access = "execute";
	return true;
}

static enum code_kind kind_at_pc(const struct fault *fault)
{
	const struct registers *registers = fault->incident->registers;

	return registers ? code_kind_at(walker_code(fault->inquiry->walker), registers->pc, registers->alternate_mode)
			 : CODE_INVALID;
}

bool branch_judge_refused(const struct fault *fault, struct finding *finding)
{
	enum code_kind kind = kind_at_pc(fault);
	bool in_thunk = fault->incident->trap.kind == TRAP_RETURN_AS_JUMP;

	if (kind == CODE_INDIRECT_CALL || kind == CODE_INDIRECT_JUMP || in_thunk)
		*finding = fault_conclude(fault, "bad-call", NULL, "call to a non-canonical address");
	else if (kind == CODE_RETURN)
		*finding = fault_conclude(fault, "stack-smashing", NULL, "return to an overwritten address");
	else
		return false;
	if (in_thunk)
		finding->blamed = caller_of_fault(fault->incident);
	fault->crash->access = "execute";
	return true;
}

struct finding branch_judge_protected(const struct fault *fault)
{
	if (kind_at_pc(fault) == CODE_RETURN)
		return fault_conclude(fault, "stack-smashing", "control-protection",
				      "return to another address than the shadow stack holds");
	return fault_conclude(fault, "protection", "control-protection", "control-protection fault");
}
