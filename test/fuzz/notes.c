/* The notes of a core, and the memory view and module map that are built from them. The first byte picks the machine.
 */
#include "test/support/fake_core.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint16_t machines[] = {EM_X86_64, EM_386, EM_AARCH64, EM_ARM, EM_S390, EM_PPC64, EM_PPC, EM_IA_64};
	struct arena arena = {0};
	struct registers registers;

	if (!size)
		return 0;
	struct fake_core *fake =
		fake_core_new(&arena, machines[*data >> 2 & 7], (struct encoding){*data & 1, *data & 2 ? 4 : 8});
	blob_add(&fake->notes, data + 1, size - 1);
	blob_add(fake_core_map(fake, 0x10000, 0x2000, PF_R | PF_X), data, size);
	struct process *process = fake_core_open(fake);
	if (process && process->machine)
		vec_each (thread, &process->threads)
			thread_registers(process, thread, true, &registers);
	arena_free(&arena);
	return 0;
}
