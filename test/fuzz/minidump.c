/* A minidump: its streams, and then each thread's registers and the start of each mapping. */
#include "arch/arch.h"
#include "core/sources.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct warnings warnings = {.arena = &arena};
	struct process_options options = {.find_machine = arch_find_machine};
	struct source_request request = {.bytes = byte_source_of_bytes(&arena, (struct bytes){data, size})};
	struct error error;
	struct registers registers;
	uint8_t buffer[2 * MEMORY_PAGE_SIZE];
	struct process *process = process_open(&arena, sources_open(&arena, &request), &options, &warnings, &error);

	if (process && process->machine) {
		vec_each (thread, &process->threads)
			if (thread_registers(process, thread, true, &registers))
				memory_read(process, registers.value[process->machine->sp], buffer, sizeof buffer);
		vec_each (mapping, &process->memory.mappings)
			memory_read(process, mapping->start, buffer, sizeof buffer);
	}
	arena_free(&arena);
	return 0;
}
