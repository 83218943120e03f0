#include "group/records.h"

#include "base/text.h"

enum {
	TOP_DEPTH = 2,
	FRAME_DEPTH = 3, /* within a thread */
	MAX_FRAMES = 40,
};

/* Whether the record so far is only this, or this behind a byte order mark. */
static bool is_only(const struct skimmer *top, const char *text)
{
	return top->size <= strlen("mark") && top->size == text_mark_size(top->text, top->size) + strlen(text) &&
	       skimmer_ends_with(top, text);
}

static void begin(struct records *records)
{
	records->first_line = records->newlines + 1;
	records->top = (struct skimmer){.text = records->text, .kept_depth = TOP_DEPTH};
	records->thread =
		(struct skimmer){.text = records->thread_text, .kept_depth = FRAME_DEPTH, .most_values = MAX_FRAMES};
}

static void take(struct records *records, int character)
{
	if (records->thread.depth ||
	    (character == '{' && records->thread_text && !records->thread.size && records->top.depth == TOP_DEPTH &&
	     skimmer_ends_with(&records->top, "\"threads\":[")))
		skimmer_take(&records->thread, character);
	skimmer_take(&records->top, character);
}

/* Inside an indented object, a brace in the first column begins the next record. */
static bool next_begins_record(FILE *file)
{
	int character = getc_unlocked(file);

	ungetc(character, file);
	return character == '{';
}

bool records_next(struct records *records)
{
	const struct skimmer *top = &records->top;
	bool indented = false;
	int character;

	if (records->ended)
		return false;
	begin(records);
	while ((character = getc_unlocked(records->file)) != EOF) {
		if (character == '\n') {
			records->newlines++;
			indented |= is_only(top, "{");
			if (is_only(top, "["))
				continue;
			if (!indented || top->in_string || next_begins_record(records->file))
				return true;
		} else if ((character == '{' || character == ']') && is_only(top, "[")) {
			records->in_array = true;
			begin(records);
		}
		if (records->in_array && !top->size && (character == ',' || character == ']')) {
			records->in_array = character == ',';
			continue;
		}
		take(records, character);
		if (character == '}' && !top->depth && !top->in_string && (indented || records->in_array))
			return true;
	}
	records->ended = true;
	return true;
}
