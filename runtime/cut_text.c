#include "runtime/cut_text.h"

const char *cut_text_mark(struct arena *arena, const char *text, bool is_cut)
{
	return text && is_cut ? arena_printf(arena, "%s...", text) : text;
}

const char *cut_text_read(struct process *process, uint64_t address, size_t limit)
{
	char *text = memory_string(process, address, limit + 1);
	bool is_cut = text && strlen(text) > limit;

	if (is_cut)
		text[limit] = '\0';
	return cut_text_mark(process->arena, text, is_cut);
}
