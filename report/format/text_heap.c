/* The heap, in the text format. */
#include "report/format/text.h"
#include "report/heap.h"

#include <inttypes.h>

enum {
	MAX_LISTED_KINDS = 20,
	UNIT = 1024,
};

static const char *amount(struct arena *arena, uint64_t bytes)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
	uint64_t unit = UNIT;
	size_t index = 0;

	if (bytes < UNIT)
		return arena_printf(arena, "%" PRIu64 " B", bytes);
	for (; index + 1 < COUNT_OF(units) && bytes / unit >= UNIT; index++)
		unit *= UNIT;
	return arena_printf(arena, "%.1f %s", (double)bytes / (double)unit, units[index]);
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void write_totals(const struct text *text, const struct report_heap *heap)
{
	struct arena *arena = text->arena;

	writer_printf(text->out, "  %s%s in use in %" PRIu64 " block%s", heap->complete ? "" : "at least ",
		      amount(arena, heap->in_use_bytes), heap->block_count, plural(heap->block_count));
	if (heap->mapped_count)
		writer_printf(text->out, ", of which %s in %" PRIu64 " mapped apart", amount(arena, heap->mapped_bytes),
			      heap->mapped_count);
	writer_printf(text->out, "\n  %s free in %" PRIu64 " arena%s", amount(arena, heap->free_bytes),
		      heap->arena_count, plural(heap->arena_count));
	if (heap->cached_bytes)
		writer_printf(text->out, ", of which %s in threads' caches", amount(arena, heap->cached_bytes));
	writer_char(text->out, '\n');
}

static void write_damage(const struct text *text, const struct report_heap_damage *damage)
{
	writer_spaces(text->out, 2);
	text_styled(text, TEXT_RED, "Damage:");
	writer_printf(text->out, " the block at 0x%" PRIx64 ": ", damage->block);
	escape_text(text->out, damage->what);
	writer_char(text->out, '\n');
	if (damage->previous)
		writer_printf(text->out, "          before it lies the block at 0x%" PRIx64 ", of %" PRIu64 " bytes\n",
			      damage->previous, damage->previous_size);
}

static void write_kinds(const struct text *text, const struct report_heap *heap)
{
	uint64_t other_bytes = 0, other_count = 0;

	writer_printf(text->out, "\n  %10s %10s %10s  %s\n", "Bytes", "Blocks", "Each", "Kind");
	vec_each (kind, &heap->kinds) {
		if (kind - heap->kinds.at >= MAX_LISTED_KINDS || !kind->size) {
			other_bytes += kind->bytes;
			other_count += kind->count;
			continue;
		}
		writer_printf(text->out, "  %10s %10" PRIu64 " %10" PRIu64, amount(text->arena, kind->bytes),
			      kind->count, kind->size);
		if (kind->type) {
			writer_spaces(text->out, 2);
			text_styled(text, TEXT_BOLD, kind->type);
		} else if (kind->sample) {
			escape_text(text->out, arena_printf(text->arena, "  text such as \"%s\"", kind->sample));
		}
		writer_char(text->out, '\n');
	}
	if (other_count)
		writer_printf(text->out, "  %10s %10" PRIu64 " %10s  all others\n", amount(text->arena, other_bytes),
			      other_count, "");
}

void text_heap(const struct text *text)
{
	const struct report_heap *heap = text->report->heap;

	if (!heap)
		return;
	writer_char(text->out, '\n');
	text_styled(text, TEXT_BOLD,
		    heap->allocator ? arena_printf(text->arena, "Heap (%s)", heap->allocator) : "Heap");
	writer_char(text->out, '\n');
	if (heap->counted)
		write_totals(text, heap);
	writer_printf(text->out, "  %s in all anonymous mappings, stacks included\n",
		      amount(text->arena, heap->anonymous_bytes));
	vec_each (damage, &heap->damage)
		write_damage(text, damage);
	vec_each (note, &heap->notes) {
		writer_spaces(text->out, 2);
		text_styled(text, TEXT_YELLOW, *note);
		writer_char(text->out, '\n');
	}
	if (heap->kinds.count)
		write_kinds(text, heap);
}
