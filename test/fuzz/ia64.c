/* The input is a slot, a byte of predicates, and a procedure's unwind descriptors. Each record must survive the
 * encoder. The same bytes then fill both stacks of a thread that stands in that procedure, and it is walked. */
#include "test/support/ia64_core.h"
#include "test/support/ia64_encode.h"
#include "unwind/walk.h"

#define MODULE 0x4000000000000000u

enum {
	MAX_SIZE = 4096
};

static void check_round_trip(struct arena *arena, struct bytes descriptors)
{
	struct ia64_decoder decoder = {.reader.bytes = descriptors};
	struct ia64_record record, again;

	for (struct ia64_decoder before = decoder; !ia64_decode(&decoder, &record); before = decoder) {
		struct blob blob = {.arena = arena};
		if (!ia64_encode(&blob, &record))
			abort();
		before.reader = (struct reader){.bytes = blob_contents(&blob)};
		if (ia64_decode(&before, &again) || !ia64_records_equal(&record, &again))
			abort();
	}
}

static void walk(struct arena *arena, uint8_t slot, uint8_t predicates, struct bytes descriptors)
{
	struct ia64_core *built = ia64_core_new(arena);
	uint64_t start = MODULE + IA64_TEST_CODE, bsp = IA64_TEST_STORE + 0x1e0;

	ia64_core_module(built, MODULE, &descriptors, 1);
	memcpy(built->store->bytes.at, descriptors.data, descriptors.size);
	memcpy(built->stack->bytes.at, descriptors.data, descriptors.size);
	built->words[IA64_WORD_PR] = predicates;
	built->words[IA64_WORD_B0] = built->words[4] = start + 0x40;
	built->words[IA64_WORD_PFS] = built->words[5] = ia64_marker(4, 1);
	blob_set(built->stack, 32, IA64_TEST_STACK + 176, 8);
	ia64_core_stop(built, start + (uint64_t)slot / 3 * 16 + slot % 3, bsp, ia64_marker(8, 2));
	ia64_core_finish(built);
	struct process *process = fake_core_open(built->fake);
	walk_thread(walker_open(process, &(struct walk_options){.methods = METHODS_ALL}), process->threads.at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct bytes descriptors = bytes_slice((struct bytes){data, size}, 2, MAX_SIZE);

	if (!descriptors.size)
		return 0;
	check_round_trip(&arena, descriptors);
	walk(&arena, data[0] % 48, data[1], descriptors);
	arena_free(&arena);
	return 0;
}
