#include "runtime/cxx/noexcept.h"

#include "base/text.h"
#include "cfi/module_cfi.h"

#include <dwarf.h>

enum {
	MAX_TABLE_SIZE = 64 << 10,
	MAX_FRAMES = 256,
};

bool cxx_table_omits_call(struct bytes table, struct encoding encoding, uint64_t offset)
{
	struct cfi_section section = {.bytes = table, .encoding = encoding};
	struct reader head = reader_of(table, encoding);

	cfi_read_pointer(&section, &head, reader_u8(&head), 0); /* where landing pads count from */
	if (reader_u8(&head) != DW_EH_PE_omit)
		reader_uleb(&head); /* the distance to the types */
	uint8_t format = reader_u8(&head);
	struct reader calls = reader_of(reader_bytes(&head, reader_uleb(&head)), encoding);
	while (!head.failed && !calls.failed && reader_left(&calls)) {
		uint64_t start = cfi_read_pointer(&section, &calls, format, 0);
		if (offset - start < cfi_read_pointer(&section, &calls, format, 0))
			return false;
		cfi_read_pointer(&section, &calls, format, 0); /* the landing pad */
		reader_uleb(&calls);                           /* the action */
	}
	return !head.failed && !calls.failed;
}

static bool is_cxx(const struct report_site *site)
{
	return (site->symbol && text_begins_with(site->symbol, "_Z")) ||
	       (site->language && strcmp(site->language, "c++") == 0);
}

static bool forbids_exceptions(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);
	struct fde fde;

	if (!module || !cfi_module_find(process, module, address, &fde) || !fde.cie.has_handlers)
		return false;
	struct reader reader = reader_of(fde.augmentation, process->encoding), number = reader;
	/* A function without a table has a 0, whatever that is relative to. */
	if (!cfi_read_pointer(fde.section, &number, fde.cie.handlers_encoding & 0x0f, 0))
		return false;
	uint64_t table =
		cfi_read_pointer(fde.section, &reader, fde.cie.handlers_encoding, fde.start) + fde.section->bias;
	return !reader.failed && cxx_table_omits_call(memory_load(process, table, MAX_TABLE_SIZE), process->encoding,
						      address - fde.section->bias - fde.start);
}

const struct report_frame *cxx_noexcept_frame(struct process *process, const struct incident *incident)
{
	const struct report_frame *frame = task_frame(incident->task, incident->ending.end);

	if (incident->ending.broken)
		return NULL;
	/* Otherwise the stack has been unwound, and the function itself gave up. */
	if (!incident_frame_with(incident, "__gxx_personality_v0")) {
		if (!incident_frame_with(incident, "_call_terminate"))
			return NULL;
		while (frame && frame->site->inlined)
			frame++;
		return frame;
	}
	for (size_t i = 0; i < MAX_FRAMES && (frame = task_frame(incident->task, incident->ending.end + i)); i++) {
		if (frame->after_gap)
			break;
		if (!frame->site->inlined && !frame->virtual && forbids_exceptions(process, frame->site->pc - 1))
			return is_cxx(frame->site) ? frame : NULL;
	}
	return NULL;
}
