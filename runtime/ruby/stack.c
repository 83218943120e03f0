#include "runtime/ruby/stack.h"

#include "base/text.h"
#include "runtime/ruby/fields.h"
#include "runtime/ruby/objects.h"

static const struct script_layout layouts[] = {
#include "runtime/ruby/layouts.inc"
};

/* No package has the private headers of these. What is read of them lies as in the other version. */
static const struct {
	const char *version, *like;
} relatives[] = {{"3.4", "3.3"}, {"4.0", "3.3"}};

/* The index of an instruction's place is the rank of its position in a succinct bit vector (iseq.c). The first ranks
 * are stored outright. Each later block has its own rank, those of its words, and the bits. */
enum {
	DIRECT_RANKS = 54,
	DIRECT_PER_WORD = 9,
	DIRECT_RANK_BITS = 7,
	WORD_RANK_BITS = 9,
	WORD_BITS = 64,
	BLOCK_BITS = 512,
	BLOCKS_START = DIRECT_RANKS / DIRECT_PER_WORD * SCRIPT_WORD,
	BLOCK_WORD_RANKS = SCRIPT_WORD,
	BLOCK_WORDS = 2 * SCRIPT_WORD,
	BLOCK_SIZE = BLOCK_WORDS + BLOCK_BITS / WORD_BITS * SCRIPT_WORD,
};

enum {
	ENVIRONMENT_METHOD = 2 * SCRIPT_WORD, /* below the environment's flags */
	MAX_STACK_WORDS = 1 << 30,
	NAME_LEEWAY = 8 * SCRIPT_WORD,
};

bool ruby_choose_layout(struct ruby *ruby, const char *version)
{
	ruby->shows_rescues = strverscmp(version, "3.4") < 0;
	for (size_t i = 0; i < COUNT_OF(relatives); i++)
		if (strcmp(version, relatives[i].version) == 0)
			version = relatives[i].like;
	return script_choose_layout(&ruby->reader, layouts, COUNT_OF(layouts), version);
}

/* Frames go down from the end of the context's stack. */
static uint64_t frames_end(struct script_reader *reader, uint64_t context)
{
	return script_get(reader, context, CONTEXT_STACK) +
	       script_get(reader, context, CONTEXT_STACK_WORDS) * SCRIPT_WORD;
}

static bool is_context(struct script_reader *reader, uint64_t context)
{
	uint64_t frame = script_get(reader, context, CONTEXT_FRAME), end = frames_end(reader, context);

	return script_get(reader, context, CONTEXT_STACK_WORDS) <= MAX_STACK_WORDS &&
	       frame >= script_get(reader, context, CONTEXT_STACK) && frame < end &&
	       (end - frame) % script_number(reader, FRAME_SIZE) == 0 &&
	       script_get(reader, script_get(reader, context, CONTEXT_THREAD), THREAD_CONTEXT) == context;
}

uint64_t ruby_context_mark(struct ruby *ruby, uint64_t context)
{
	return is_context(&ruby->reader, context) ? script_get(&ruby->reader, context, CONTEXT_TAG) : 0;
}

/* A thread begins with its link in a ring. One link of that is the ractor's own. */
uint64_t ruby_next_context(struct ruby *ruby, uint64_t context, struct ruby_round *round)
{
	struct script_reader *reader = &ruby->reader;
	uint64_t first = script_get(reader, context, CONTEXT_THREAD);

	while ((round->link = script_get(reader, round->link ?: first, THREAD_NEXT)) != first &&
	       script_chain_follows(&round->chain, round->link)) {
		uint64_t other = script_get(reader, round->link, THREAD_CONTEXT);
		if (is_context(reader, other) && script_get(reader, other, CONTEXT_THREAD) == round->link)
			return other;
	}
	return 0;
}

/* The name lies behind locks, whose sizes depend on the build. No other string is near it. */
const char *ruby_thread_name(struct ruby *ruby, uint64_t context)
{
	struct script_reader *reader = &ruby->reader;
	uint64_t thread = script_get(reader, context, CONTEXT_THREAD);
	const char *name = ruby_string(reader, script_get(reader, thread, THREAD_NAME));

	for (uint64_t distance = SCRIPT_WORD; !name && distance <= NAME_LEEWAY; distance += SCRIPT_WORD)
		name = ruby_string(reader, script_get(reader, thread + distance, THREAD_NAME))
			       ?: ruby_string(reader, script_get(reader, thread - distance, THREAD_NAME));
	return name;
}

/* 0 if the frame has no instructions. */
static uint64_t body_of(struct script_reader *reader, uint64_t frame)
{
	uint64_t code = script_get(reader, frame, FRAME_CODE);

	return ruby_is(reader, code, MEMO_MASK, MEMO_CODE) ? script_get(reader, code, CODE_BODY) : 0;
}

uint64_t ruby_loop_address(struct ruby *ruby, uint64_t context)
{
	struct script_reader *reader = &ruby->reader;
	uint64_t end = frames_end(reader, context);

	for (uint64_t frame = script_get(reader, context, CONTEXT_FRAME);
	     frame < end && script_get(reader, frame, FRAME_ENVIRONMENT); frame += script_number(reader, FRAME_SIZE)) {
		uint64_t first = script_word(reader, script_get(reader, body_of(reader, frame), BODY_INSTRUCTIONS));
		if (first)
			return first;
	}
	return 0;
}

static uint64_t rank_of(struct script_reader *reader, uint64_t index, uint64_t position)
{
	if (position < DIRECT_RANKS)
		return low_bits(script_word(reader, index + position / DIRECT_PER_WORD * SCRIPT_WORD) >>
					position % DIRECT_PER_WORD * DIRECT_RANK_BITS,
				DIRECT_RANK_BITS);
	position -= DIRECT_RANKS;
	uint64_t block = index + BLOCKS_START + position / BLOCK_BITS * BLOCK_SIZE;
	uint64_t word = position % BLOCK_BITS / WORD_BITS;
	uint64_t bits = script_word(reader, block + BLOCK_WORDS + word * SCRIPT_WORD);
	uint64_t rank = script_uint(reader, block, sizeof(uint32_t));

	if (word)
		rank += low_bits(script_word(reader, block + BLOCK_WORD_RANKS) >> (word - 1) * WORD_RANK_BITS,
				 WORD_RANK_BITS);
	return rank + (uint64_t)__builtin_popcountll(bits << (WORD_BITS - 1 - position % WORD_BITS));
}

static uint64_t line_of(struct script_reader *reader, uint64_t body, uint64_t saved, struct script_moment moment)
{
	uint64_t first = script_get(reader, body, BODY_INSTRUCTIONS);
	uint64_t last = first + script_get(reader, body, BODY_WORDS) * SCRIPT_WORD;
	uint64_t pc = script_current_pc(moment, first, last, SCRIPT_WORD, saved);
	uint64_t count = script_get(reader, body, BODY_PLACE_COUNT), rank = 1;

	if (pc < first || pc > last)
		return 0;
	/* The pc is behind the instruction. */
	if (count > 1)
		rank = rank_of(reader, script_get(reader, body, BODY_PLACE_INDEX),
			       (pc - first) / SCRIPT_WORD - (pc > first));
	if (!rank || rank > count)
		return 0;
	return script_get(reader,
			  script_get(reader, body, BODY_PLACES) + (rank - 1) * script_number(reader, PLACE_SIZE),
			  PLACE_LINE);
}

/* The standard library is in lib/ruby/3.1.0, and what others add is in folders beside that. */
static bool is_standard(const char *file)
{
	const char *folder = strstr(file, "/lib/ruby/");

	if (folder)
		folder += strlen("/lib/ruby/");
	return text_begins_with(file, "<internal:") || (folder && *folder >= '0' && *folder <= '9');
}

static void push_script(struct script_reader *reader, uint64_t frame, uint64_t line, struct script_stack *stack)
{
	uint64_t body = body_of(reader, frame), path = script_get(reader, body, BODY_PATH);
	const char *label = ruby_string(reader, script_get(reader, body, BODY_LABEL));
	/* An array has the path as it was given, and the real one. */
	const char *file = ruby_string(reader, path)
				   ?: ruby_string(reader, ruby_element(reader, path, 1))
				   ?: ruby_string(reader, ruby_element(reader, path, 0));

	script_stack_push(reader, stack, label, file, line, file && is_standard(file) ? ROLE_LIBRARY : 0);
}

/* A method that is written in C. Without its name, its native frames say as much. */
static void push_native(struct ruby *ruby, uint64_t environment, struct script_stack *stack)
{
	struct script_reader *reader = &ruby->reader;
	uint64_t method = script_word(reader, environment - ENVIRONMENT_METHOD);

	if (!ruby_is(reader, method, MEMO_MASK, MEMO_METHOD))
		return;
	uint64_t id = script_get(reader, script_get(reader, method, METHOD_DEFINITION), DEFINITION_ID);
	const char *name = ruby_id_name(reader, ruby->symbols, id);
	if (name)
		script_stack_push(reader, stack, name, NULL, 0, ROLE_LIBRARY);
}

void ruby_read_stack(struct ruby *ruby, uint64_t context, struct script_moment moment, struct script_stack *stack)
{
	struct script_reader *reader = &ruby->reader;
	uint64_t end = frames_end(reader, context), magic = 0, line = 0;

	for (uint64_t frame = script_get(reader, context, CONTEXT_FRAME);
	     frame < end && script_get(reader, frame, FRAME_ENVIRONMENT); frame += script_number(reader, FRAME_SIZE)) {
		uint64_t environment = script_get(reader, frame, FRAME_ENVIRONMENT);
		uint64_t flags = script_word(reader, environment);

		magic = flags & script_number(reader, MAGIC_MASK);
		if (magic == script_number(reader, MAGIC_NATIVE)) {
			push_native(ruby, environment, stack);
		} else if (magic != script_number(reader, MAGIC_DUMMY) &&
			   !(flags & script_number(reader, FLAG_NATIVE))) {
			line = line
				       ?: line_of(reader, body_of(reader, frame), script_get(reader, frame, FRAME_PC),
						  moment);
			if (magic != script_number(reader, MAGIC_RESCUE) || ruby->shows_rescues) {
				push_script(reader, frame, line, stack);
				line = 0;
			}
			stack->runs += (flags & script_number(reader, FLAG_FINISH)) != 0;
		}
		moment = (struct script_moment){0};
	}
	stack->damaged |= magic != script_number(reader, MAGIC_DUMMY);
}
