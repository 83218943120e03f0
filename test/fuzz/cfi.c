/* .eh_frame, .debug_frame and .eh_frame_hdr, down to the evaluation of their rows. The first byte picks the form. */
#include "cfi/program.h"
#include "cfi/table.h"
#include "test/support/fake_core.h"

enum {
	MAX_FDES = 8,
	MAX_ROWS = 8,
	STACK = 0x1000
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void run_rows(struct process *process, const struct fde *fde)
{
	struct row_draft draft;
	uint64_t address = fde->start;

	for (unsigned i = 0; i < MAX_ROWS && address < fde->end && cfi_run(fde, address, &draft, &address); i++) {
		struct registers registers = {0};
		for (unsigned number = 0; number < 16; number++)
			registers_set(&registers, number, STACK + 8 * number);
		row_apply(process, row_finish(process->arena, &draft), &registers);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct fde fde;

	if (!size)
		return 0;
	struct bytes bytes = {data + 1, size - 1};
	struct cfi_table table = {.section = {.bytes = bytes,
					      .encoding = {*data & 1, *data & 2 ? 4 : 8},
					      .is_debug_frame = *data & 4,
					      .address = 0x2000}};
	struct fake_core *fake = fake_core_x86_64(&arena);
	fake_core_thread(fake, 1, 11, &(struct registers){0});
	blob_add(fake_core_map(fake, STACK, 0x1000, PF_R | PF_W), data, (size_t)min_u64(size, 256));
	struct process *process = fake_core_open(fake);

	if (*data & 8)
		cfi_table_read_header(&table, bytes, table.section.address, table.section.encoding);
	for (size_t i = 0; i < cfi_table_count(&arena, &table) && i < MAX_FDES; i++)
		if (cfi_table_fde(&table, i, &fde) && cfi_table_find(&arena, &table, fde.start, &fde))
			run_rows(process, &fde);
	arena_free(&arena);
	return 0;
}
