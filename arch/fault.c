#include "arch/fault.h"

bool fault_is(struct signal_info *signal, int32_t number, int32_t code, uint64_t address)
{
	*signal = (struct signal_info){.number = number, .detailed = true, .code = code, .address = address};
	return true;
}

bool fault_of_access(struct process *process, uint64_t address, uint32_t access, struct signal_info *signal)
{
	const struct mapping *mapping = mapping_at(process, address);
	uint8_t byte;

	if (!mapping)
		return fault_is(signal, SIGNAL_SEGV, CODE_SEGV_MAPERR, address);
	if (mapping->flags_known ? !(mapping->flags & access) : mapping->module && access != PF_R)
		return fault_is(signal, SIGNAL_SEGV, CODE_SEGV_ACCERR, address);
	/* What remains is a page behind the end of its file, which a core holds as zeros or not at all. */
	if (mapping->path && !mapping->module && !(memory_read_dumped(process, address, &byte, 1) && byte))
		return fault_is(signal, SIGNAL_BUS, CODE_BUS_ADRERR, address);
	return false;
}
