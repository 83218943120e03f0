/* Each thread is a row, and an arrow leads from it to the one that it waits for. Threads that wait for the same lock,
 * and that nobody waits for, share a row. */
#include "report/format/html_waits.h"

#include "base/map.h"
#include "report/format/text.h"

#include <inttypes.h>

enum {
	MAX_ROWS = 40,
	ROW_HEIGHT = 52,
	BOX_HEIGHT = 44,
	BOX_LEFT = 70,
	WIDTH = 480,
	LABEL_WIDTH = 58, /* in characters */
	LANES = 4,        /* that arrows take turns in */
	LANE_WIDTH = 14,
};

struct graph_row {
	int32_t tid;
	const struct report_thread *thread; /* NULL for one that has exited, or is not in the report */
	size_t count;
};

struct wait_graph {
	struct map threads, awaited; /* by ID */
	struct graph_row rows[MAX_ROWS];
	size_t count, left_out;
};

static int32_t owner_of(const struct report_thread *thread)
{
	return thread && thread->waits_for ? thread->waits_for->owner : 0;
}

bool html_has_waits(const struct report *report)
{
	vec_each (thread, &report->threads)
		if (owner_of(thread))
			return true;
	return false;
}

static size_t row_of(const struct wait_graph *graph, int32_t tid)
{
	size_t index = 0;

	while (index < graph->count && graph->rows[index].tid != tid)
		index++;
	return index;
}

static bool joins_row(struct wait_graph *graph, const struct report_thread *thread)
{
	for (struct graph_row *row = graph->rows; row < graph->rows + graph->count; row++) {
		if (owner_of(row->thread) == owner_of(thread) &&
		    row->thread->waits_for->address == thread->waits_for->address &&
		    !map_get(&graph->awaited, (uint32_t)row->tid) && !map_get(&graph->awaited, (uint32_t)thread->tid))
			return ++row->count;
	}
	return false;
}

static void add_chain(struct wait_graph *graph, const struct report_thread *first)
{
	if (row_of(graph, first->tid) < graph->count || joins_row(graph, first))
		return;
	graph->left_out += graph->count == MAX_ROWS;
	for (int32_t tid = first->tid; tid && graph->count < MAX_ROWS && row_of(graph, tid) == graph->count;) {
		const struct report_thread *thread = map_get(&graph->threads, (uint32_t)tid);
		graph->rows[graph->count++] = (struct graph_row){tid, thread, 1};
		tid = owner_of(thread);
	}
}

static void write_arrow(const struct page *page, size_t from, size_t to, bool deadlocked)
{
	size_t start = from * ROW_HEIGHT + BOX_HEIGHT * 3 / 4, end = to * ROW_HEIGHT + BOX_HEIGHT / 3;
	size_t lane = BOX_LEFT - LANE_WIDTH * (to == from + 1 || to == from ? 1 : 2 + from % (LANES - 1)) - 6;

	writer_printf(page->out, "<path%s d='M%d %zuH%zuV%zuH%dm-7 -4l7 4l-7 4'/>", deadlocked ? " class='bad'" : "",
		      BOX_LEFT, start, lane, end, BOX_LEFT);
}

static void write_row(struct page *page, const struct wait_graph *graph, size_t index)
{
	const struct graph_row *row = &graph->rows[index];
	const struct wait *wait = row->thread ? row->thread->waits_for : NULL;
	size_t top = index * ROW_HEIGHT + 1, target = row_of(graph, owner_of(row->thread));
	const char *title = arena_printf(page->arena, "Thread %" PRId32 " %s", row->tid,
					 row->thread && row->thread->name ? row->thread->name : "");
	const char *state = row->thread ? "waits for no other thread" : "is not among the threads";

	if (row->count > 1)
		title = arena_printf(page->arena, "%s and %zu more", title, row->count - 1);
	if (wait) {
		struct wait brief = *wait;
		brief.owner_place = NULL;
		state = arena_printf(page->arena, "waits %s", wait_phrase(page->arena, &brief, row->tid));
	}
	writer_printf(page->out,
		      "<a href='#t%" PRId32
		      "'><rect x='%d' y='%zu' width='%d' height='%d' rx='4'/><text x='%d' y='%zu' font-weight='bold'>",
		      row->tid, BOX_LEFT, top, WIDTH - BOX_LEFT - 1, BOX_HEIGHT, BOX_LEFT + 8, top + 18);
	page_text(page, "", fit_end(page->arena, title, LABEL_WIDTH), "</text>");
	writer_printf(page->out, "<text class='dim' x='%d' y='%zu'>", BOX_LEFT + 8, top + 36);
	page_text(page, "", fit_end(page->arena, state, LABEL_WIDTH), "</text></a>\n");
	if (wait && target < graph->count)
		write_arrow(page, index, target, wait->deadlocked);
}

void html_waits(struct page *page, const struct report *report)
{
	struct wait_graph graph = {0};

	vec_each (thread, &report->threads) {
		map_put(page->arena, &graph.threads, (uint32_t)thread->tid, thread);
		if (owner_of(thread))
			map_put(page->arena, &graph.awaited, (uint32_t)owner_of(thread), thread);
	}
	for (int deadlocked = 1; deadlocked >= 0; deadlocked--)
		vec_each (thread, &report->threads)
			if (owner_of(thread) && thread->waits_for->deadlocked == deadlocked)
				add_chain(&graph, thread);
	writer_printf(page->out, "<svg width='%d' viewBox='0 0 %d %zu' aria-label='Which thread waits for which'>\n",
		      WIDTH, WIDTH, graph.count * ROW_HEIGHT);
	for (size_t i = 0; i < graph.count; i++)
		write_row(page, &graph, i);
	page_markup(page, "</svg>\n");
	if (graph.left_out)
		writer_printf(page->out, "<p class=dim>%zu more threads wait; each says below for whom.\n",
			      graph.left_out);
}
