/* The first byte counts the index's entries. The rest is memory from address 0: the index, and then .ARM.extab. */
#include "arch/arm/exidx.h"

static struct bytes memory_from(const void *memory, uint32_t address)
{
	return bytes_slice(*(const struct bytes *)memory, address, UINT64_MAX);
}

static void check_row(const struct row *row)
{
	if (row->cfa.kind != RULE_REGISTER && row->cfa.kind != RULE_AT_REGISTER)
		abort();
	for (unsigned i = 0; i < row->count; i++)
		if (row->rules[i].column >= REGISTER_COUNT || row->rules[i].base > 15)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t addresses[] = {0, 0x10, 0x1000, 0x40000000, UINT32_MAX};
	struct bytes memory = bytes_slice((struct bytes){data, size}, 1, UINT64_MAX);
	struct arena arena = {0};

	for (size_t i = 0; size && i < COUNT_OF(addresses); i++) {
		struct exidx_area index = {bytes_slice(memory, 0, (uint64_t)data[0] * 8), 0, data[0] & 1};
		const struct row *row = exidx_row(&arena, index, addresses[i], memory_from, &memory);
		if (row)
			check_row(row);
	}
	arena_free(&arena);
	return 0;
}
