#include "report/format/budget.h"

#include "base/vec.h"

/* Frames go first, then whole stacks. The last step is small whatever the report holds. */
static const struct allowance steps[] = {
	{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX},
	{1000, 250, SIZE_MAX, 4096},
	{250, 64, SIZE_MAX, 1024},
	{250, 32, SIZE_MAX, 512},
	{250, 16, SIZE_MAX, 256},
	{250, 8, SIZE_MAX, 256},
	{250, 4, SIZE_MAX, 160},
	{250, 2, SIZE_MAX, 160},
	{250, 1, 20000, 100},
	{250, 1, 10000, 100},
	{250, 4, 2000, 160},
	{250, 4, 500, 160},
	{100, 4, 100, 100},
};

void budget_write(struct arena *arena, struct writer *out, uint64_t limit,
		  void (*write)(void *context, struct writer *out, const struct allowance *allowance), void *context)
{
	struct writer *counter = arena_new(arena, struct writer);
	const struct allowance *step = steps;

	for (; step < steps + COUNT_OF(steps) - 1; step++) {
		writer_start_sink(counter, NULL, NULL);
		write(context, counter, step);
		if (writer_position(counter) < limit)
			break;
	}
	write(context, out, step);
}

const char *budget_text(struct arena *arena, const struct allowance *allowance, const char *text)
{
	size_t length = allowance->text;

	if (!text || length == SIZE_MAX || strnlen(text, length + 1) <= length)
		return text;
	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	return arena_printf(arena, "%.*s...", (int)length, text);
}
