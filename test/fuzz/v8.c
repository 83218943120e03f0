/* V8's structures. The input is the process's memory. Its first two bytes are V8's version, and a type's number is 128
 * more than its enum v8_type. */
#include "runtime/v8/code.h"
#include "runtime/v8/translation.h"
#include "test/support/fake_memory.h"

enum {
	FIRST_TYPE = 128,
	MAX_PROBES = 256,
};

static void probe(struct v8 *v8, uint64_t address)
{
	uint64_t shared = v8_shared_of(v8, address + 1) ?: v8_as(v8, address + 1, V8_SHARED);
	const struct v8_code *code = v8_code_at(v8, address);
	managed_frames frames = {0};

	v8_text(v8, address + 1);
	if (shared)
		v8_push_bytecode(v8, shared, 1, &frames);
	for (int interrupted = 0; code && code->tier != V8_OTHER && interrupted < 2; interrupted++)
		v8_code_push(v8, code, v8_code_is_of(v8, code, shared) ? shared : code->shared, address, interrupted,
			     &frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct v8_layout *layout = size > 2 ? v8_layout_of(data[0], data[1]) : NULL;
	struct v8_translated translated[MANAGED_MAX_INLINED];
	struct arena arena = {0};
	struct bytes input = {data, size};

	if (!layout)
		return 0;
	struct v8 v8 = {fake_memory_open(&arena, EM_X86_64, (struct encoding){false, V8_WORD}, input), &arena,
			.layout = layout, .bytecode_sizes = input, .sizes_sought = true};
	for (unsigned i = 0; i < V8_TYPE_COUNT; i++)
		v8.types[i] = (uint16_t)(FIRST_TYPE + i);
	for (size_t i = 0; i < min_u64(size / V8_WORD, MAX_PROBES); i++) {
		probe(&v8, FAKE_MEMORY_AT + i * V8_WORD);
		v8_translation_read(layout, input, i, translated);
		v8_position_at(&v8, bytes_slice(input, i, MAX_PROBES), INT32_MAX);
	}
	arena_free(&arena);
	return 0;
}
