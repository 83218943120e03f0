/* The whole way from a core to its report. The input is a core, a separator, and the program's file. */
#include "test/support/whole_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char separator[] = "=PROGRAM";
	const uint8_t *found = memmem(data, size, separator, sizeof separator - 1);
	struct whole_run run = {.core = {data, found ? (size_t)(found - data) : size}};

	run.binary = bytes_slice((struct bytes){data, size}, run.core.size + sizeof separator - 1, UINT64_MAX);
	whole_run(&run);
	return 0;
}
