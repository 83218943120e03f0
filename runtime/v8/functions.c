#include "runtime/v8/functions.h"

#include "base/text.h"

enum {
	SHARED_DATA = 8,
	INTERPRETER_DATA_BYTECODE = 8,
	DEBUG_INFO_SCRIPT = 24,
	SCRIPT_SOURCE = 8,
	SCRIPT_NAME = 16,
	SCRIPT_FIRST_LINE = 24,
	SCRIPT_FIRST_COLUMN = 32,
	SCOPE_VARIABLE_COUNT = 24,
	SCOPE_MAX_LISTED_NAMES = 75, /* from so many on, one table has them all */
	POSITION_OFFSET_BITS = 30,
	POSITION_INLINING_BITS = 16,
	LINE_SEPARATOR = 0x2028, /* and the next, for paragraphs */
	MAX_LINES = 1 << 24,
};

struct script {
	const char *name;
	unsigned roles;
	int32_t first_line, first_column;
	struct v8_characters source;
	uint64_t scanned;     /* so many characters */
	VEC(uint64_t) starts; /* of each line but the first, so far */
	bool after_return;
};

struct function {
	const char *name;
	struct script *script; /* NULL for a built-in one */
	struct bytes positions;
};

uint64_t v8_shared_of(const struct v8 *v8, uint64_t word)
{
	return v8_as(v8, v8_field(v8, v8_as(v8, word, V8_FUNCTION), v8->layout->function_shared), V8_SHARED);
}

uint64_t v8_bytecode_of(const struct v8 *v8, uint64_t shared)
{
	uint64_t data = v8_field(v8, shared, SHARED_DATA);

	data = v8_field(v8, v8_as(v8, data, V8_CODE), v8->layout->code_data) ?: data;
	data = v8_field(v8, v8_as(v8, data, V8_INTERPRETER_DATA), INTERPRETER_DATA_BYTECODE) ?: data;
	return v8_as(v8, data, V8_BYTECODE);
}

/* A compiled function's names follow its variables: its own, that one's slot, and the one inferred from its use. */
static const char *name_of(const struct v8 *v8, uint64_t shared)
{
	uint64_t word = v8_field(v8, shared, v8->layout->shared_name), scope = v8_as(v8, word, V8_SCOPE);

	if (!scope)
		return v8_text(v8, word);
	uint64_t count = (uint32_t)v8_small_integer(v8_field(v8, scope, SCOPE_VARIABLE_COUNT));
	uint64_t names = v8->layout->scope_variables + (count + (count < SCOPE_MAX_LISTED_NAMES ? count : 1)) * V8_WORD;
	if (!v8_is_small_integer(v8_field(v8, scope, names + V8_WORD)))
		return NULL;
	return v8_text(v8, v8_field(v8, scope, names))
		       ?: v8_text(v8, v8_field(v8, scope, names + (uint64_t)2 * V8_WORD));
}

static struct script *script_of(struct v8 *v8, uint64_t shared)
{
	uint64_t word = v8_field(v8, shared, v8->layout->shared_script);
	uint64_t object = v8_as(v8, v8_field(v8, v8_as(v8, word, V8_DEBUG_INFO), DEBUG_INFO_SCRIPT) ?: word, V8_SCRIPT);
	struct script *script = map_get(&v8->scripts, object);

	if (script || !object)
		return script;
	script = arena_new(v8->arena, struct script);
	script->name = v8_text(v8, v8_field(v8, object, SCRIPT_NAME));
	script->roles = script->name && text_begins_with(script->name, "node:") ? ROLE_LIBRARY : 0;
	if (script->name && text_begins_with(script->name, "file:///"))
		script->name += strlen("file://");
	script->first_line = v8_small_integer(v8_field(v8, object, SCRIPT_FIRST_LINE));
	script->first_column = v8_small_integer(v8_field(v8, object, SCRIPT_FIRST_COLUMN));
	if (!v8_flat_string(v8, v8_field(v8, object, SCRIPT_SOURCE), &script->source))
		script->source = (struct v8_characters){0};
	map_put(v8->arena, &v8->scripts, object, script);
	return script;
}

static const struct function *function_of(struct v8 *v8, uint64_t shared)
{
	struct function *function = map_get(&v8->functions, shared);

	if (function)
		return function;
	function = arena_new(v8->arena, struct function);
	function->name = name_of(v8, shared) ?: "<anonymous>";
	function->script = script_of(v8, shared);
	function->positions = v8_bytes(v8, v8_field(v8, v8_bytecode_of(v8, shared), v8->layout->bytecode_positions));
	map_put(v8->arena, &v8->functions, shared, function);
	return function;
}

const char *v8_function_name(struct v8 *v8, uint64_t shared)
{
	return function_of(v8, shared)->name;
}

/* Finds the lines up to the offset, and reads the source no further. */
static bool scan_lines(struct v8 *v8, struct script *script, uint64_t offset)
{
	unsigned width = script->source.width;
	uint8_t buffer[MEMORY_PAGE_SIZE];

	while (script->scanned < offset) {
		size_t count = (size_t)min_u64(offset - script->scanned, sizeof buffer / width);
		if (script->starts.count > MAX_LINES) {
			warnings_add(v8->process->warnings,
				     "frames have no lines past the limit of %d lines of a script", MAX_LINES);
			return false;
		}
		if (!managed_spend(v8->process, &v8->spent, count) ||
		    memory_read(v8->process, script->source.address + script->scanned * width, buffer, count * width))
			return false;
		for (size_t i = 0; i < count; i++) {
			uint64_t character = decode_uint(buffer + i * width, width, false);
			script->scanned++;
			if (character == '\n' && script->after_return)
				*vec_last(&script->starts) = script->scanned;
			else if (character == '\n' || character == '\r' || character - LINE_SEPARATOR < 2)
				vec_push(v8->arena, &script->starts, script->scanned);
			script->after_return = character == '\r';
		}
	}
	return true;
}

static int64_t zigzag(uint64_t number)
{
	return number & 1 ? -(int64_t)(number >> 1) - 1 : (int64_t)(number >> 1);
}

/* Each entry has the differences of the code offset and of the position from those of the one before. */
uint64_t v8_position_at(struct v8 *v8, struct bytes table, int64_t code_offset)
{
	struct reader reader = reader_of(table, v8->process->encoding);
	uint64_t position = 0;

	if (!managed_spend(v8->process, &v8->spent, table.size))
		return 0;
	for (int64_t offset = -1; reader_left(&reader);) {
		offset += (uint32_t)reader_uleb(&reader) >> (v8->layout->position_flag_bits);
		uint64_t step = (uint64_t)zigzag(reader_uleb(&reader));
		if (offset > code_offset || reader.failed)
			break;
		position += step;
	}
	return position;
}

int64_t v8_position_inlining(uint64_t position)
{
	return (int64_t)low_bits(position >> (1 + POSITION_OFFSET_BITS), POSITION_INLINING_BITS) - 1;
}

void v8_push_position(struct v8 *v8, uint64_t shared, uint64_t position, managed_frames *frames)
{
	const struct function *function = function_of(v8, shared);
	struct script *script = function->script;
	struct location location = {.function = function->name, .language = "javascript"};
	uint64_t offset = low_bits(position >> 1, POSITION_OFFSET_BITS) - 1;

	location.file = script ? script->name : NULL;
	/* The lowest bit marks a position in a file of C++. */
	if (script && !(position & 1) && offset < script->source.count && scan_lines(v8, script, offset)) {
		size_t line = vec_count_up_to(&script->starts, offset);
		location.line = (uint32_t)(line + 1) + (uint32_t)script->first_line;
		location.column =
			(uint32_t)(offset + 1 - (line ? script->starts.at[line - 1] : -(uint64_t)script->first_column));
	}
	managed_push(v8->arena, &v8->locations, frames, location, script ? script->roles : ROLE_LIBRARY);
}

void v8_push_bytecode(struct v8 *v8, uint64_t shared, int64_t offset, managed_frames *frames)
{
	v8_push_position(v8, shared, v8_position_at(v8, function_of(v8, shared)->positions, offset), frames);
}
