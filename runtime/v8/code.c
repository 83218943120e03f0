#include "runtime/v8/code.h"

#include "elf/image.h"
#include "runtime/v8/translation.h"
#include "symbolize/symbols.h"

#define BYTECODE_SIZES "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"

enum {
	CODE_STREAM = 32,
	CODE_START = 40,
	CODE_KIND_MASK = 15,
	HEADER_ALIGNMENT = 16,

	/* In deoptimization data, counted from the outermost function. */
	INLINING_INDEX = 1,
	FIRST_EXIT_INDEX = 5,
	EXIT_SIZE = 3,
	EXIT_TRANSLATION = 1,
	WRAPPER_SHARED = 8,
	INLINING_SIZE = 16,

	MAX_SAFEPOINTS = 1 << 20,
	MAX_BYTECODES = 256,
	SCALES = 3, /* of operands: plain, or behind one of the first two bytecodes */
};

static uint64_t shared_in(const struct v8 *v8, uint64_t word)
{
	return v8_as(v8, word, V8_SHARED) ?: v8_as(v8, v8_field(v8, v8_object(v8, word), WRAPPER_SHARED), V8_SHARED);
}

static struct v8_code read_code(struct v8 *v8, uint64_t object)
{
	const struct v8_layout *layout = v8->layout;
	unsigned tier = (unsigned)(v8_read(v8, object, layout->code_flags, 4) & CODE_KIND_MASK) - layout->baseline_kind;
	struct v8_code code = {.tier = tier < V8_OTHER ? tier : V8_OTHER,
			       .start = v8_field(v8, object, CODE_START),
			       .size = v8_read(v8, object, layout->code_size, 4),
			       .data = v8_object(v8, v8_field(v8, object, layout->code_data))};

	if (code.tier == V8_OTHER)
		return code;
	code.positions = v8_bytes(v8, v8_field(v8, object, layout->code_positions));
	if (code.tier != V8_BASELINE) {
		code.shared = shared_in(v8, v8_element(v8, code.data, layout->shared_index));
		code.translations = v8_bytes(v8, v8_element(v8, code.data, 0));
	}
	return code;
}

/* Instructions follow a header, whose second word is a Code object that points back to it. */
static uint64_t find_code(struct v8 *v8, uint64_t address)
{
	const struct mapping *mapping = mapping_at(v8->process, address);
	uint64_t lowest = mapping ? max_u64(mapping->start, address - min_u64(address, MANAGED_MAX_TABLE)) : address;
	uint8_t page[MEMORY_PAGE_SIZE];

	for (uint64_t end = address - address % HEADER_ALIGNMENT; end > lowest;) {
		uint64_t start = max_u64(lowest, (end - 1) - (end - 1) % sizeof page);
		if (!managed_spend(v8->process, &v8->spent, end - start) ||
		    memory_read(v8->process, start, page, (size_t)(end - start)))
			return 0;
		for (; end >= start + HEADER_ALIGNMENT; end -= HEADER_ALIGNMENT) {
			const uint8_t *header = page + (end - HEADER_ALIGNMENT - start);
			uint64_t code = header[0] % V8_WORD == 1
						? v8_as(v8, decode_uint(header + V8_WORD, V8_WORD, false), V8_CODE)
						: 0;
			if (code && v8_field(v8, code, CODE_STREAM) == end - HEADER_ALIGNMENT + 1)
				return code;
		}
		end = start;
	}
	if (mapping)
		managed_table_fits(v8->process, address - mapping->start);
	return 0;
}

const struct v8_code *v8_code_at(struct v8 *v8, uint64_t address)
{
	struct v8_code *code = map_get(&v8->codes, address);

	if (!code) {
		uint64_t object = module_at(v8->process, address) ? 0 : find_code(v8, address);
		code = map_get(&v8->codes, ~object);
		if (!code) {
			code = arena_new(v8->arena, struct v8_code);
			*code = read_code(v8, object);
			map_put(v8->arena, &v8->codes, ~object, code);
		}
		map_put(v8->arena, &v8->codes, address, code);
	}
	return address - code->start < code->size ? code : NULL;
}

bool v8_code_is_of(const struct v8 *v8, const struct v8_code *code, uint64_t shared)
{
	if (!shared || code->tier != V8_BASELINE)
		return shared && code->shared == shared;
	return v8_as(v8, v8_field(v8, code->data, V8_WORD), V8_BYTECODE) == v8_bytecode_of(v8, shared) ||
	       code->data == v8_bytecode_of(v8, shared);
}

/* The table has a row for each scale, and each begins with the prefixes and the debugger's bytecodes. */
static struct bytes find_sizes(struct bytes data)
{
	static const uint8_t rows[SCALES][8] = {
		{1, 1, 1, 1, 1, 2, 3, 4}, {1, 1, 1, 1, 1, 3, 5, 7}, {1, 1, 1, 1, 1, 5, 9, 13}};

	for (const uint8_t *at; data.size && (at = memmem(data.data, data.size, rows[0], sizeof rows[0]));) {
		data = bytes_slice(data, (size_t)(at - data.data), data.size);
		for (size_t count = sizeof rows[0]; count <= MAX_BYTECODES && SCALES * count <= data.size; count++)
			if (memcmp(at + count, rows[1], sizeof rows[1]) == 0 &&
			    memcmp(at + 2 * count, rows[2], sizeof rows[2]) == 0)
				return bytes_slice(data, 0, SCALES * count);
		data = bytes_slice(data, 1, data.size);
	}
	return (struct bytes){0};
}

/* Newer releases do not export the table, so a stripped one's constants are searched. */
static struct bytes bytecode_sizes(struct v8 *v8)
{
	if (v8->sizes_sought)
		return v8->bytecode_sizes;
	v8->sizes_sought = true;
	uint64_t address = symbols_address(v8->process, v8->module, BYTECODE_SIZES);
	struct image *image = module_image(v8->process, v8->module);
	const struct section *constants = image && !address ? image_section(image, ".rodata") : NULL;
	v8->bytecode_sizes = find_sizes(
		constants ? constants->stored : memory_load(v8->process, address, (uint64_t)SCALES * MAX_BYTECODES));
	if (!v8->bytecode_sizes.size)
		warnings_add(
			v8->process->warnings,
			"frames of V8's baseline compiler have no lines: the sizes of bytecodes are not found in %s",
			v8->module->name);
	return v8->bytecode_sizes;
}

/* The code's table has the length of the prologue, and then of the instructions for each bytecode. */
static int64_t baseline_offset(struct v8 *v8, const struct v8_code *code, uint64_t shared, uint64_t address)
{
	struct reader lengths = reader_of(code->positions, v8->process->encoding);
	uint64_t bytecode = v8_bytecode_of(v8, shared), end = code->start + reader_uleb(&lengths), next = 0;
	struct bytes sizes = bytecode_sizes(v8);
	size_t count = sizes.size / SCALES;
	int64_t offset = -1;

	if (!managed_spend(v8->process, &v8->spent, code->positions.size))
		return V8_UNKNOWN;
	while (end <= address) {
		uint64_t both = v8_read(v8, bytecode, v8->layout->bytecode_data + next, 2), first = both & UINT8_MAX;
		uint64_t scale = first < SCALES - 1 ? first + 1 : 0, opcode = scale ? both >> 8 : first;
		end += reader_uleb(&lengths);
		if (lengths.failed || opcode >= count)
			return V8_UNKNOWN;
		offset = (int64_t)next;
		next += (uint64_t)(scale > 0) + sizes.data[scale * count + opcode];
	}
	return offset;
}

/* The table of safepoints follows the instructions. Each entry has the offset of a return address; then, one more than
 * each, the number of its exit and the offset that replaces it when the code is given up. Maglev's entries have one or
 * two bytes besides, which `extra` says. Returns one more than the exit, or 0. */
static uint64_t search_safepoints(struct v8 *v8, const struct v8_code *code, uint64_t pc, size_t extra)
{
	struct process *process = v8->process;
	uint64_t header = code->start + code->size + v8->layout->safepoint_count;
	uint64_t count = managed_read(process, header, 4), format = managed_read(process, header + 4, 4);
	size_t pc_size = format >> 4 & 7, exit_size = format >> 7 & 7,
	       size = 2 * pc_size + exit_size + extra + (format >> 1 & 7);
	uint64_t entry = code->tier == V8_MAGLEV ? code->start + code->size + 16 : header + 8, previous = 0, exit = 0;

	if (!(format & 1) || !pc_size || !exit_size || count > MAX_SAFEPOINTS ||
	    !managed_spend(process, &v8->spent, count * size))
		return 0;
	for (; count; count--, entry += size) {
		uint64_t offset = managed_read(process, entry, pc_size);
		if (offset <= previous || offset > code->size)
			return 0;
		if (code->start + offset == pc ||
		    code->start + managed_read(process, entry + pc_size + exit_size, pc_size) == pc + 1)
			exit = managed_read(process, entry + pc_size, exit_size);
		previous = offset;
	}
	return exit;
}

static uint64_t literal_function(const struct v8 *v8, const struct v8_code *code, int64_t index)
{
	uint64_t literals = v8_object(v8, v8_element(v8, code->data, v8->layout->literals_index));

	return v8_as(v8, v8_element(v8, literals, (uint64_t)index), V8_SHARED);
}

/* At a call, the record of how to rebuild the interpreter's frames says which they are. */
static bool push_translated(struct v8 *v8, const struct v8_code *code, uint64_t pc, managed_frames *frames)
{
	struct v8_translated found[MANAGED_MAX_INLINED];
	uint64_t exit = code->tier == V8_MAGLEV
				? search_safepoints(v8, code, pc, 1) ?: search_safepoints(v8, code, pc, 2)
				: search_safepoints(v8, code, pc, 0);

	if (!exit || !managed_spend(v8->process, &v8->spent, code->translations.size))
		return false;
	uint64_t index =
		v8_element(v8, code->data,
			   v8->layout->shared_index + FIRST_EXIT_INDEX + (exit - 1) * EXIT_SIZE + EXIT_TRANSLATION);
	size_t count = v8_translation_read(v8->layout, code->translations, (uint32_t)v8_small_integer(index), found);
	if (!count || literal_function(v8, code, found[0].literal) != code->shared)
		return false;
	while (count--) {
		uint64_t shared = literal_function(v8, code, found[count].literal);
		if (!shared)
			return false;
		/* For a built-in function, Maglev names its caller once more. */
		if (!found[count].is_built_in || !v8_bytecode_of(v8, shared))
			v8_push_bytecode(v8, shared, found[count].is_built_in ? V8_UNKNOWN : found[count].offset,
					 frames);
	}
	return true;
}

/* Elsewhere there may be a position, which leads to those of the calls that it was inlined at. */
static bool push_positioned(struct v8 *v8, const struct v8_code *code, uint64_t address, managed_frames *frames)
{
	uint64_t position = v8_position_at(v8, code->positions, (int64_t)(address - code->start));
	uint64_t calls = v8_object(v8, v8_element(v8, code->data, v8->layout->shared_index + INLINING_INDEX));

	for (size_t depth = 0; v8_position_inlining(position) >= 0; depth++) {
		uint64_t call = (uint64_t)v8_position_inlining(position) * INLINING_SIZE;
		int64_t literal = sign_extend(v8_read(v8, calls, V8_ARRAY_DATA + call + V8_WORD, 4), 32);
		uint64_t shared = literal < 0 ? code->shared : literal_function(v8, code, literal);
		if (!shared || call >= v8_length(v8, calls) || !managed_inlining_fits(v8->process, depth + 1))
			return false;
		v8_push_position(v8, shared, position, frames);
		position = v8_field(v8, calls, V8_ARRAY_DATA + call);
	}
	v8_push_position(v8, code->shared, position, frames);
	return true;
}

void v8_code_push(struct v8 *v8, const struct v8_code *code, uint64_t shared, uint64_t pc, bool interrupted,
		  managed_frames *frames)
{
	size_t first = frames->count;

	if (code->tier == V8_BASELINE) {
		v8_push_bytecode(v8, shared, baseline_offset(v8, code, shared, pc - !interrupted), frames);
		return;
	}
	if (interrupted || !push_translated(v8, code, pc, frames)) {
		frames->count = first;
		if (!push_positioned(v8, code, pc - !interrupted, frames)) {
			frames->count = first;
			v8_push_position(v8, shared, 0, frames);
		}
	}
	managed_mark_inlined(frames, first);
}
