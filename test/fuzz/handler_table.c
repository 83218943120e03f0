/* A C++ function's table of handlers. */
#include "runtime/cxx/noexcept.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cxx_table_omits_call((struct bytes){data, size}, (struct encoding){.word = 8}, size);
	cxx_table_omits_call((struct bytes){data, size}, (struct encoding){.word = 4, .big_endian = true}, UINT32_MAX);
	return 0;
}
