#include "runtime/rust/panic.h"
#include "runtime/cut_text.h"

enum {
	MAX_FRAMES = 48,       /* from the abort outward, which a hook of the program's own may have called */
	MAX_FRAME_SIZE = 2048, /* of the frames that make a panic's data */
	SMALL_FRAME_WORDS = 6,
	MAX_FRAMES_TO_INFO = 5,
	NEAR_WORDS = 3, /* from the `dyn Any` to the location, within one structure */
	FAR_WORDS = 16, /* where the optimizer has taken that apart */
	MAX_PATH_LENGTH = 4096,
	MAX_MESSAGE_LENGTH = 4096,
	MAX_COLUMN = 1 << 20,
};

/* Words of the table of a `dyn Any`. */
enum {
	TABLE_SIZE = 1,
	TABLE_ALIGNMENT,
	TABLE_TYPE_ID,
};

enum {
	STR_WORDS = 2,
	STRING_WORDS = 3,
};

/* A frame on the machine's stack. */
struct extent {
	uint64_t start, end;
	size_t caller; /* the index of the next native frame */
};

struct search {
	struct process *process;
	uint64_t word;
	struct extent frames[MAX_FRAMES];
	size_t count;
};

static uint64_t word_at(const struct search *search, uint64_t address, int64_t index)
{
	uint64_t value;

	return memory_word(search->process, address + (uint64_t)index * search->word, &value) ? value : 0;
}

static void list_frames(struct search *search, const struct task *task, size_t first)
{
	const struct report_frame *frame;

	for (size_t i = first; search->count < MAX_FRAMES && (frame = task_frame(task, i)); i++) {
		if (frame->site->inlined || frame->virtual || !frame->sp)
			continue;
		if (search->count)
			search->frames[search->count - 1].end = frame->sp;
		search->frames[search->count++] = (struct extent){frame->sp, frame->sp, i + 1};
	}
}

static bool holds(const struct extent *frame, uint64_t address)
{
	return frame->start <= address && address < frame->end;
}

static const char *text_at(struct process *process, uint64_t address, uint64_t length, size_t limit)
{
	size_t kept = (size_t)min_u64(length, limit);
	char *text = arena_array(process->arena, kept + 1, char);

	if (memory_read(process, address, text, kept) != MEMORY_PRESENT || memchr(text, 0, kept))
		return NULL;
	return cut_text_mark(process->arena, text, length > kept);
}

/* A Location is constant: the file's name, a line and a column. -Z location-detail leaves "<redacted>" and zeros. */
static bool read_location(const struct search *search, uint64_t address, struct rust_panic *panic)
{
	struct process *process = search->process;
	uint64_t line, column;

	if (address % search->word || !module_at(process, address) || memory_is_code(process, address))
		return false;
	uint64_t file = word_at(search, address, 0), length = word_at(search, address, 1);
	if (module_at(process, file) != module_at(process, address) || !length || length > MAX_PATH_LENGTH ||
	    !memory_uint(process, address + 2 * search->word, 4, &line) ||
	    !memory_uint(process, address + 2 * search->word + 4, 4, &column) || line > INT32_MAX ||
	    column > MAX_COLUMN)
		return false;
	panic->file = text_at(process, file, length, MAX_PATH_LENGTH);
	panic->line = (uint32_t)line;
	panic->column = (uint32_t)column;
	if (!panic->file || strcmp(panic->file, "<redacted>") != 0)
		return panic->file && line && column;
	panic->file = NULL;
	return true;
}

static bool is_table_of_any(const struct search *search, uint64_t table)
{
	if (!module_at(search->process, table))
		return false;
	uint64_t alignment = word_at(search, table, TABLE_ALIGNMENT);
	return alignment && !(alignment & (alignment - 1)) && word_at(search, table, TABLE_SIZE) % alignment == 0 &&
	       memory_is_code(search->process, word_at(search, table, TABLE_TYPE_ID));
}

/* Releases have put the capacity before the pointer, or behind it. The length is last. */
static const char *read_string(const struct search *search, uint64_t string)
{
	uint64_t first = word_at(search, string, 0), second = word_at(search, string, 1);
	uint64_t length = word_at(search, string, 2);

	return length && length <= min_u64(first, second)
		       ? text_at(search->process, max_u64(first, second), length, MAX_MESSAGE_LENGTH)
		       : NULL;
}

static bool is_further_out(const struct search *search, uint64_t payload, uint64_t address)
{
	return payload < address && address < search->frames[search->count - 1].start;
}

static const char *read_payload(const struct search *search, uint64_t payload, uint64_t table)
{
	uint64_t size = word_at(search, table, TABLE_SIZE), first = word_at(search, payload, 0);

	if (word_at(search, table, TABLE_ALIGNMENT) != search->word)
		return NULL;
	if (size == STR_WORDS * search->word && module_at(search->process, first))
		return text_at(search->process, first, word_at(search, payload, 1), MAX_MESSAGE_LENGTH);
	if (size == STRING_WORDS * search->word)
		return read_string(search, payload);
	/* Link-time optimization may leave only what holds the String: that, and a pointer to the format's arguments.
	 */
	if (size != (STRING_WORDS + 1) * search->word)
		return NULL;
	if (is_further_out(search, payload, first))
		return read_string(search, payload + search->word);
	return is_further_out(search, payload, word_at(search, payload, STRING_WORDS)) ? read_string(search, payload)
										       : NULL;
}

static bool frame_has_word(const struct search *search, const struct extent *frame, uint64_t value)
{
	for (uint64_t into = 0; into < min_u64(frame->end - frame->start, MAX_FRAME_SIZE); into += search->word)
		if (word_at(search, frame->start + into, 0) == value)
			return true;
	return false;
}

/* The location came down from panic_fmt or begin_panic, whose frame has it too. Returns that frame, or NULL. */
static const struct extent *find_source(const struct search *search, size_t payload_frame, uint64_t location,
					bool is_near)
{
	const struct extent *found = NULL;

	for (size_t i = payload_frame + 1; i < search->count && i <= payload_frame + MAX_FRAMES_TO_INFO; i++) {
		bool has_it = frame_has_word(search, &search->frames[i], location);
		if (found && !has_it)
			break;
		found = has_it ? &search->frames[i] : NULL;
	}
	/* The optimizer may have made it a constant there. A frame with room for little but the payload has no old
	 * data. */
	const struct extent *owner = &search->frames[payload_frame];
	return found ?: is_near && owner->end - owner->start <= SMALL_FRAME_WORDS * search->word ? owner : NULL;
}

/* The function that calls the hook has a PanicHookInfo: a `dyn Any` beside the location. Its caller owns the payload.
 */
static bool read_hook_info(const struct search *search, size_t index, uint64_t at, struct rust_panic *panic)
{
	uint64_t payload = word_at(search, at, 0), table = word_at(search, at, 1);

	if (!holds(&search->frames[index + 1], payload) || !is_table_of_any(search, table))
		return false;
	/* The nearest first, on either side of the two words. */
	for (int64_t tried = 0; tried / 2 < FAR_WORDS; tried++) {
		uint64_t location = word_at(search, at, tried % 2 ? -1 - tried / 2 : 2 + tried / 2);
		const struct extent *source = read_location(search, location, panic)
						      ? find_source(search, index + 1, location, tried / 2 < NEAR_WORDS)
						      : NULL;
		if (!source)
			continue;
		panic->message = read_payload(search, payload, table);
		panic->caller = source->caller;
		return true;
	}
	return false;
}

bool rust_panic_find(struct process *process, const struct task *task, size_t first, struct rust_panic *panic)
{
	struct search search = {.process = process, .word = process->encoding.word};

	list_frames(&search, task, first);
	for (size_t i = 0; i + 1 < search.count; i++) {
		const struct extent *frame = &search.frames[i];
		struct rust_panic found;
		bool any = false;
		/* The frame may hold several `dyn` pointers into the payload, of which not each leads to a text. */
		for (uint64_t into = 0; frame->end - frame->start <= MAX_FRAME_SIZE && into < frame->end - frame->start;
		     into += search.word) {
			if (!read_hook_info(&search, i, frame->start + into, &found) || (any && panic->message))
				continue;
			*panic = found;
			any = true;
		}
		if (any)
			return true;
	}
	return false;
}
