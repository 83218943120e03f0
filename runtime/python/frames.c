#include "runtime/python/frames.h"

#include "base/limits.h"
#include "runtime/python/lines.h"
#include "symbolize/symbols.h"

enum {
	INSTRUCTION_SIZE = 2,
	MAX_LINE_TABLE_SIZE = 16 << 20,
	MAX_UTF8_SIZE = 4,
};

/* What is read once of a code object. */
struct code {
	const char *name, *file;
	uint32_t first_line;
	struct bytes line_table;
	struct map locations; /* by the address of an instruction */
};

struct python {
	struct process *process;
	struct python_layout layout;
	VEC(uint64_t) calls; /* of all threads, sorted */
	struct map visited;  /* every record of every list, so that a damaged one ends */
	struct map codes;    /* by address */
};

static uint64_t address_of(const struct python *python, uint64_t object, enum python_field field)
{
	return object + python->layout.members[field].address;
}

/* 0, with a warning, if it cannot be read. */
static uint64_t get(const struct python *python, uint64_t object, enum python_field field)
{
	struct value member = python->layout.members[field];

	if (!object)
		return 0;
	member.address += object;
	uint64_t number = value_number(&member);
	if (member.failure)
		warnings_add(python->process->warnings, "Python frames may be missing: %s",
			     memory_explain(python->process, "the interpreter's state", member.address));
	return number;
}

static bool visit(struct python *python, uint64_t record)
{
	if (!record || map_get(&python->visited, record) || python->visited.count == LIMIT_FRAMES)
		return false;
	map_put(python->process->arena, &python->visited, record, python);
	return true;
}

static void add_calls(struct python *python, uint64_t thread)
{
	for (uint64_t call = get(python, thread, PYTHON_INNERMOST_CALL); visit(python, call);
	     call = get(python, call, PYTHON_OUTER_CALL))
		vec_push(python->process->arena, &python->calls, call);
}

struct python *python_open_at(struct process *process, const struct python_layout *layout, uint64_t runtime)
{
	struct python *python = arena_new(process->arena, struct python);

	*python = (struct python){.process = process, .layout = *layout};
	for (uint64_t interpreter = get(python, runtime, PYTHON_FIRST_INTERPRETER); visit(python, interpreter);
	     interpreter = get(python, interpreter, PYTHON_NEXT_INTERPRETER))
		for (uint64_t thread = get(python, interpreter, PYTHON_FIRST_THREAD); visit(python, thread);
		     thread = get(python, thread, PYTHON_NEXT_THREAD))
			add_calls(python, thread);
	vec_sort(&python->calls, compare_keys);
	return python;
}

struct python *python_open(struct process *process, struct module *module)
{
	uint64_t runtime = symbols_address(process, module, "_PyRuntime"), number = 0;
	struct python_layout layout;

	/* PY_VERSION_HEX, which is exported since 3.11. */
	memory_word(process, symbols_address(process, module, "Py_Version"), &number);
	const struct python_version *version = python_version_find((uint8_t)(number >> 24), (uint8_t)(number >> 16));
	if (!version || !runtime)
		warnings_add(process->warnings,
			     "there are no Python frames, as the version of CPython in %s is not supported",
			     module->name);
	else if (!python_layout_read(process, module, version, &layout))
		warnings_add(
			process->warnings,
			"Python frames need the debug information of %s; install it (python3-dbg), or try --debuginfod",
			module->name);
	else
		return python_open_at(process, &layout, runtime);
	return NULL;
}

/* A string's characters are code points of one, two or four bytes. Bytes of a file's name that were not UTF-8 stand as
 * the surrogates from U+DC80 on, and become those bytes again. */
static char *put_character(char *out, uint32_t point)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned more = (unsigned)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	if (point - 0xdc80 < 0x80)
		more = 0;
	*out++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return out;
}

static const char *read_string(const struct python *python, uint64_t string)
{
	uint64_t length = min_u64(get(python, string, PYTHON_STRING_LENGTH), LIMIT_NAME_LENGTH);
	uint64_t size = get(python, string, PYTHON_STRING_KIND), point;
	uint64_t data = address_of(
		python, string, get(python, string, PYTHON_STRING_IS_ASCII) ? PYTHON_ASCII_DATA : PYTHON_COMPACT_DATA);

	if (!get(python, string, PYTHON_STRING_IS_COMPACT) || !length || !size)
		return NULL;
	char *text = arena_array(python->process->arena, (size_t)length * MAX_UTF8_SIZE + 1, char), *out = text;
	for (uint64_t i = 0; i < length; i++) {
		if (!memory_uint(python->process, data + i * size, (size_t)size, &point))
			return NULL;
		out = put_character(out, (uint32_t)point);
	}
	return text;
}

static struct code *code_at(struct python *python, uint64_t address)
{
	struct process *process = python->process;
	struct code *code = map_get(&python->codes, address);

	if (code)
		return code;
	uint64_t table = get(python, address, PYTHON_LINE_TABLE);
	code = arena_new(process->arena, struct code);
	code->name = read_string(python, get(python, address, PYTHON_NAME));
	code->file = read_string(python, get(python, address, PYTHON_FILE));
	code->first_line = (uint32_t)get(python, address, PYTHON_FIRST_LINE);
	code->line_table = memory_load(process, address_of(python, table, PYTHON_BYTES_DATA),
				       min_u64(get(python, table, PYTHON_BYTES_SIZE), MAX_LINE_TABLE_SIZE));
	map_put(process->arena, &python->codes, address, code);
	return code;
}

/* NULL if the frame has no function's name. */
static const struct location *location_of(struct python *python, uint64_t frame)
{
	uint64_t address = get(python, frame, PYTHON_CODE), instruction = get(python, frame, PYTHON_INSTRUCTION);
	uint64_t first = address_of(python, address, PYTHON_INSTRUCTIONS);
	struct code *code = code_at(python, address);
	struct location *location = map_get(&code->locations, instruction);

	if (location || !code->name)
		return location;
	location = arena_new(python->process->arena, struct location);
	*location = (struct location){
		.function = code->name, .language = "python", .file = code->file, .line = code->first_line};
	/* A frame that has not begun points before its first instruction. */
	if (instruction >= first)
		location->line =
			python_line(code->line_table, code->first_line, (instruction - first) / INSTRUCTION_SIZE);
	map_put(python->process->arena, &code->locations, instruction, location);
	return location;
}

void python_frames_in(struct python *python, uint64_t low, uint64_t high, struct python_frames *frames)
{
	size_t index = vec_count_up_to(&python->calls, low - 1);

	if (index == python->calls.count || python->calls.at[index] >= high)
		return;
	for (uint64_t frame = get(python, python->calls.at[index], PYTHON_INNERMOST_FRAME); visit(python, frame);
	     frame = get(python, frame, PYTHON_OUTER_FRAME)) {
		const struct location *location = location_of(python, frame);
		if (location)
			vec_push(python->process->arena, frames, location);
		if (get(python, frame, PYTHON_IS_ENTRY))
			break;
	}
}
