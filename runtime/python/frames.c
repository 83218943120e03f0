#include "runtime/python/frames.h"

#include "base/text.h"
#include "runtime/python/lines.h"

enum {
	MAX_LINE_TABLE_SIZE = 16 << 20,
	TABLE_BYTES_PER_ENTRY = 16, /* what one pass over a line table counts as, for python_spend() */

	OWNED_BY_GENERATOR = 1,
	OWNED_BY_LOOP = 3, /* and above */

	/* From 3.14 on, a frame's references have a tag in their low bits. */
	TAG_MASK = 3,
	TAG_NUMBER = 3,
};

/* The library lies in PREFIX/lib/python3.N, and other packages in a folder below it. */
static bool is_standard_library(const char *file)
{
	static const char *const parents[] = {"/lib/python3", "/lib64/python3"};

	if (strstr(file, "/site-packages/") || strstr(file, "/dist-packages/"))
		return false;
	for (size_t i = 0; i < COUNT_OF(parents); i++) {
		const char *rest = strstr(file, parents[i]);
		if (!rest)
			continue;
		rest += strlen(parents[i]);
		size_t version = strspn(rest, ".0123456789t");
		if (version > 0 && (rest[version] == '/' || text_begins_with(rest + version, "zip/")))
			return true;
	}
	return text_begins_with(file, "<frozen ");
}

static struct python_code *code_at(struct python *python, uint64_t address)
{
	struct process *process = python->process;
	struct python_code *code = map_get(&python->codes, address);

	if (code || !python_is(python, address, KIND_CODE))
		return code;
	struct python_characters table = python_characters(python, python_get(python, address, PYTHON_CODE_LINE_TABLE));
	const char *name = python_text(python, python_get(python, address, PYTHON_CODE_NAME));
	const char *file = python_text(python, python_get(python, address, PYTHON_CODE_FILE));
	if (!name || !file)
		return NULL;
	code = arena_new(process->arena, struct python_code);
	*code = (struct python_code){address, name, file, is_standard_library(file),
				     .first_line = (uint32_t)python_get(python, address, PYTHON_CODE_FIRST_LINE)};
	if (table.size && table.count > MAX_LINE_TABLE_SIZE)
		warnings_add(process->warnings, "%s: %s has no lines, as its table of them is past the limit of %d MiB",
			     python->version, name, MAX_LINE_TABLE_SIZE >> 20);
	else if (table.size && python_spend(python, table.count))
		code->line_table = memory_load(process, table.address, table.count);
	/* Without all of its table, it has no lines rather than wrong ones. */
	if (!table.size || code->line_table.size != table.count)
		code->first_line = 0;
	map_put(process->arena, &python->codes, address, code);
	return code;
}

static const struct location *location_at(struct python *python, struct python_code *code, int64_t instruction)
{
	struct arena *arena = python->process->arena;
	struct location *location = map_get(&code->by_instruction, (uint64_t)instruction);
	uint32_t line = code->first_line;

	if (location)
		return location;
	if (instruction >= 0 && line)
		line = python_spend(python, code->line_table.size / TABLE_BYTES_PER_ENTRY)
			       ? python_line(python->minor, code->line_table, line, (uint64_t)instruction)
			       : 0;
	if (!(location = map_get(&code->by_line, line))) {
		location = arena_new(arena, struct location);
		*location = (struct location){
			.function = code->name, .language = "python", .file = code->file, .line = line};
		map_put(arena, &code->by_line, line, location);
	}
	map_put(arena, &code->by_instruction, (uint64_t)instruction, location);
	return location;
}

static void find_instruction(struct python *python, struct python_frame *frame)
{
	uint64_t code = frame->code->address;

	if (python->minor < 11) {
		int64_t last = python_get_signed(python, frame->address, PYTHON_FRAME_INSTRUCTION);
		frame->instructions =
			python_address(python, python_get(python, code, PYTHON_CODE_INSTRUCTIONS), PYTHON_BYTES_DATA);
		frame->instruction = python->minor == 10 || last < 0 ? last : last / PYTHON_INSTRUCTION_SIZE;
		return;
	}
	/* Without the GIL, each thread runs a copy of its own. */
	int64_t copy = python_get_signed(python, frame->address, PYTHON_FRAME_CODE_COPY);
	frame->instructions = copy ? python_word(python,
						 python_address(python, python_get(python, code, PYTHON_CODE_COPIES),
								PYTHON_COPIES_ENTRIES),
						 copy)
				   : python_address(python, code, PYTHON_CODE_INSTRUCTIONS);
	frame->instruction =
		(int64_t)(python_get(python, frame->address, PYTHON_FRAME_INSTRUCTION) - frame->instructions) /
		PYTHON_INSTRUCTION_SIZE;
}

enum python_frame_kind python_frame_read(struct python *python, uint64_t address, struct python_frame *frame)
{
	uint64_t owner = python_get(python, address, PYTHON_FRAME_OWNER);

	if (owner >= OWNED_BY_LOOP)
		return python->minor >= 12 && owner <= OWNED_BY_LOOP + 1 ? PYTHON_FRAME_ENTRY : PYTHON_FRAME_DAMAGED;
	*frame = (struct python_frame){
		address,
		.code = code_at(python, python_slot(python, python_address(python, address, PYTHON_FRAME_CODE), 0))};
	if (!frame->code)
		return PYTHON_FRAME_DAMAGED;
	find_instruction(python, frame);
	frame->location = location_at(python, frame->code, frame->instruction);
	bool is_begun = python->minor < 11 || owner == OWNED_BY_GENERATOR ||
			frame->instruction >= python_get_signed(python, frame->code->address, PYTHON_CODE_PROLOGUE);
	return is_begun ? PYTHON_FRAME_SHOWN : PYTHON_FRAME_HIDDEN;
}

uint64_t python_slot(struct python *python, uint64_t slots, int64_t index)
{
	uint64_t word = python_word(python, slots, index);

	return (word & TAG_MASK) == TAG_NUMBER ? 0 : word & ~(uint64_t)TAG_MASK;
}

uint64_t python_operands_end(struct python *python, uint64_t frame)
{
	bool counts_slots = python_has(python, PYTHON_FRAME_SLOT_COUNT);

	if (python_has(python, PYTHON_FRAME_SLOTS_END))
		return python_get(python, frame, PYTHON_FRAME_SLOTS_END);
	int64_t count =
		python_get_signed(python, frame, counts_slots ? PYTHON_FRAME_SLOT_COUNT : PYTHON_FRAME_OPERAND_COUNT);
	uint64_t first = counts_slots ? python_address(python, frame, PYTHON_FRAME_SLOTS)
				      : python_get(python, frame, PYTHON_FRAME_OPERANDS);
	return count < 0 ? 0 : first + (uint64_t)count * python->process->encoding.word;
}
