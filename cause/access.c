#include "cause/access.h"

#include "cause/branch.h"
#include "cause/bus_error.h"
#include "cause/overflow.h"
#include "process/signals.h"

#include <inttypes.h>

enum {
	NULL_PAGES_SIZE = 64 << 10, /* the kernel's usual mmap_min_addr */
	MAX_NULL_OFFSET = 1 << 30,
	SIGNAL_FRAME_SIZE = 4 << 10, /* at least */
};

/* A far field or element. Just below 0 lies what container_of() makes of a null pointer. */
static bool is_offset_from_null(const struct fault *fault, uint64_t address)
{
	const struct instruction_details *instruction = &fault->instruction;
	int64_t offset = sign_extend(address, fault->process->encoding.word * 8u);

	return instruction->null_base && address - instruction->address < FAULT_MAX_OPERAND_SIZE &&
	       offset > -NULL_PAGES_SIZE && offset < MAX_NULL_OFFSET;
}

static bool is_readable(const struct mapping *mapping)
{
	return mapping && (mapping->flags & PF_R || !mapping->flags_known);
}

static struct finding judge_protection(const struct fault *fault, const struct mapping *mapping, uint64_t address)
{
	const char *access = fault_access_phrase(fault);
	int32_t code = fault->incident->signal.code;
	bool was_read = fault->crash->access && strcmp(fault->crash->access, "read") == 0;
	struct finding finding;

	if (code == CODE_SEGV_PKUERR) {
		finding = fault_conclude(fault, "protection", "protection-key",
					 "%s memory that a protection key locks, at 0x%" PRIx64 ",", access, address);
	} else if (code == CODE_SEGV_MAPERR && mapping && mapping->flags & PF_W) {
		finding =
			fault_conclude(fault, "protection", NULL, "%s protected memory at 0x%" PRIx64, access, address);
		finding.details = "the kernel had no page there, as in a guard region";
		return finding;
	} else if (code == CODE_SEGV_ACCERR && is_readable(mapping) && !(mapping->flags & PF_W) && !was_read) {
		fault->crash->access = "write";
		finding = fault_conclude(fault, "protection", NULL, "write to read-only memory at 0x%" PRIx64, address);
	} else {
		finding =
			fault_conclude(fault, "protection", NULL, "%s protected memory at 0x%" PRIx64, access, address);
	}
	if (mapping)
		finding.details = arena_printf(fault->inquiry->arena, "it belongs to %s",
					       mapping->path
						       ?: mapping->module ? mapping->module->name
									  : "an anonymous mapping");
	return finding;
}

static struct finding judge_address(const struct fault *fault, uint64_t address)
{
	const struct mapping *mapping = mapping_at(fault->process, address);
	const struct signal_info *signal = &fault->incident->signal;
	struct finding finding;

	fault->crash->address = report_known(address);
	if (signal->number == SIGNAL_BUS)
		return bus_error_judge(fault, address);
	if (signal->code == CODE_SEGV_MTESERR || signal->code == CODE_SEGV_ADIPERR)
		return fault_conclude(fault, "bad-address", "memory-tag", "%s 0x%" PRIx64 " with the wrong memory tag",
				      fault_access_phrase(fault), address);
	if (signal->code == CODE_SEGV_BNDERR)
		return fault_conclude(fault, "bad-address", NULL, "failed check of the bounds of 0x%" PRIx64, address);
	/* On IA-64 page 0 is mapped, without contents. */
	if ((address < NULL_PAGES_SIZE && !(is_readable(mapping) && mapping->dumped)) ||
	    (!mapping && is_offset_from_null(fault, address)))
		return fault_conclude(fault, "null-dereference", NULL, "null pointer dereference at 0x%" PRIx64,
				      address);
	if (signal->code != CODE_SEGV_PKUERR && overflow_judge(fault, address, &finding))
		return finding;
	if (!mapping && signal->code != CODE_SEGV_ACCERR && signal->code != CODE_SEGV_PKUERR)
		return fault_conclude(fault, "bad-address", NULL, "%s the unmapped address 0x%" PRIx64,
				      fault_access_phrase(fault), address);
	return judge_protection(fault, mapping, address);
}

static bool is_canonical(const struct machine *machine, uint64_t address)
{
	return !machine->address_bits || sign_extend(address, machine->address_bits) == (int64_t)address;
}

/* Of the registers that an instruction names, in bytes; 1 if they are no vectors. */
static unsigned vector_size(const char *text)
{
	return strstr(text, "%zmm") ? 64 : strstr(text, "%ymm") ? 32 : strstr(text, "%xmm") ? 16 : 1;
}

/* The kernel gives no address where a pointer was not canonical or not aligned, or a signal frame found no room. */
static struct finding judge_without_address(const struct fault *fault)
{
	const struct registers *registers = fault->incident->registers;
	const struct instruction_details *instruction = &fault->instruction;
	const struct machine *machine = fault->process->machine;
	struct finding finding;
	/* An access that should have given an address was first a fault of its own, for a handler. */
	const struct mapping *mapping = mapping_at(fault->process, instruction->address);
	bool canonical = instruction->address_known && is_canonical(machine, instruction->address);
	bool undelivered = canonical && !(mapping && mapping->flags & PF_R);

	if (registers &&
	    overflow_judge(fault, registers->value[machine->sp] - (undelivered ? SIGNAL_FRAME_SIZE : 0), &finding))
		return finding;
	if (!fault->incident->signal.detailed)
		return fault_conclude(fault, "unknown", NULL, "a fault whose address the core does not hold");
	if (instruction->address_known && !canonical) {
		fault->crash->address = report_known(instruction->address);
		return fault_conclude(fault, "bad-address", NULL, "%s the non-canonical address 0x%" PRIx64,
				      fault_access_phrase(fault), instruction->address);
	}
	if (*instruction->text && branch_judge_refused(fault, &finding))
		return finding;
	if (canonical && instruction->address % vector_size(instruction->text)) {
		fault->crash->address = report_known(instruction->address);
		return fault_conclude(fault, "bad-address", "misaligned", "misaligned vector access at 0x%" PRIx64,
				      instruction->address);
	}
	/* Nothing is wrong with the instruction's address, or this processor would have told it. */
	if ((canonical && !undelivered) || !machine->address_bits) {
		fault->crash->access = NULL;
		return fault_conclude(fault, "unknown", NULL, "a fault for which the kernel gives no address");
	}
	return fault_conclude(
		fault, instruction->reads || instruction->writes || !*instruction->text ? "bad-address" : "unknown",
		NULL,
		fault->incident->signal.number == SIGNAL_BUS && machine->has_link_register
			? "address error"
			: "general protection fault");
}

/* The processor only notes the mismatch, and the kernel sends the signal when it is next entered. */
static struct finding judge_late_tag(const struct fault *fault)
{
	fault->crash->instruction = fault->crash->access = NULL;
	return (struct finding){.kind = "bad-address",
				.reason = "memory-tag",
				.what = "access with the wrong memory tag",
				.details = "it was reported late, so its place is not known"};
}

struct finding access_judge(const struct fault *fault)
{
	const struct signal_info *signal = &fault->incident->signal;

	if (signals_has_code(signal, SIGNAL_SEGV, CODE_SEGV_MTEAERR) ||
	    signals_has_code(signal, SIGNAL_SEGV, CODE_SEGV_ADIDERR))
		return judge_late_tag(fault);
	if (signals_has_code(signal, SIGNAL_SEGV, CODE_SEGV_CPERR)) {
		fault->crash->access = NULL;
		return branch_judge_protected(fault);
	}
	return signal->detailed && signal->code != CODE_KERNEL ? judge_address(fault, signal->address)
							       : judge_without_address(fault);
}
