/* A report as one page. */
#include "report/format/html_waits.h"
#include "report/format/text.h"
#include "report/format/wording.h"
#include "report/tasks.h"
#include "report/variables.h"

#include <inttypes.h>

enum {
	MAX_OPEN_THREADS = 8, /* with more, only those that matter begin open */
	MAX_LISTED_TASKS = 20,
};

struct html {
	struct page page;
	const struct report *report;
	const struct format_options *options;
	const struct report_frame *origin;
	const struct report_thread *origin_thread;
};

static void write_variables(struct page *page, struct report_listing listing)
{
	while (report_next_variable(&listing)) {
		const struct report_variable *variable = &listing.variable;
		page_text(page, "<p>", variable->name ?: "?", " = ");
		page_text(page, "", variable->pretty ?: variable->value ?: "<optimized out>", "</p>");
	}
}

static void write_frame(struct html *html, const struct report_frame *frame, size_t index, bool numbered)
{
	struct page *page = &html->page;
	const struct report_site *site = frame->site;
	bool is_foreign = site->function && site->module && !frame->scripted &&
			  site->module->path != html->report->process.executable;

	if (frame->after_gap)
		page_markup(page, "<li class=note>frames may be missing here");
	page_markup(page, frame == html->origin ? "<li class=origin id=origin" : "<li");
	if (numbered || frame->after_gap)
		writer_printf(page->out, " value=%zu", index);
	page_text(page, site->roles ? ">" : "><b>", wording_name(page->arena, site), site->roles ? "" : "</b>");
	page_text(page, " <i>", wording_place(page->arena, site), "</i>");
	page_text(page, " <small>", is_foreign ? site->module->name : NULL, "</small>");
	page_text(page, " <small>[",
		  frame->trampoline                  ? "signal handler called"
		  : site->inlined                    ? "inlined"
		  : frame->scripted                  ? site->language
		  : frame->guessed || frame->virtual ? frame->method
						     : NULL,
		  "]</small>");
	if (frame->extra) {
		write_variables(page, report_args(frame));
		write_variables(page, report_locals(frame));
	}
}

static void write_stack(struct html *html, const struct report_thread *thread, size_t most)
{
	struct page *page = &html->page;
	struct report_counter counter = {.next = thread->skipped};
	const struct report_extra *cycle = NULL;
	bool numbered = true;

	page_markup(page, "<ol>");
	for (size_t i = 0; i < min_u64(thread->frames.count, most); i++) {
		const struct report_frame *frame = &thread->frames.at[i];
		if (frame->extra && frame->extra->repeat_count)
			cycle = frame->extra;
		write_frame(html, frame, report_count(&counter, frame), numbered);
		numbered = cycle && !counter.left_in_cycle;
		if (!numbered)
			continue;
		writer_printf(page->out, "<li class=note>the last %zu repeat %zu more times", cycle->repeat_length,
			      cycle->repeat_count - 1);
		cycle = NULL;
	}
	if (thread->frames.count > most)
		writer_printf(page->out, "<li class=note>%zu more", thread->frames.count - most);
	page_markup(page, "</ol>");
	page_text(page, "<p class=bad>Stopped: ", thread->complete ? NULL : thread->end, "</p>");
}

static void write_wait(struct page *page, const struct report_thread *thread)
{
	const struct wait *wait = thread->waits_for;

	if (!wait)
		return;
	writer_printf(page->out, "<p%s>%" PRId32, wait->deadlocked ? " class=bad" : "", thread->tid);
	page_text(page, " waits ", wait_phrase(page->arena, wait, thread->tid), "");
	if (wait->owner && !wait->owner_exited && wait->owner != thread->tid)
		writer_printf(page->out, " <a href=#t%" PRId32 ">See thread %" PRId32 "</a>", wait->owner, wait->owner);
	page_markup(page, "</p>");
}

/* What a stack's heading says of it. */
static void write_gist(struct page *page, const struct report_thread *stack)
{
	const struct report_frame *frame = wording_own_frame(stack) ?: stack->frames.at;

	page_text(page, " <small>in ",
		  stack->frames.count ? fit_templates(page->arena, wording_name(page->arena, frame->site)) : NULL,
		  "</small>");
	page_markup(page, "</summary>");
}

static void write_thread(struct html *html, const struct report_thread *thread)
{
	struct page *page = &html->page;
	bool matters = thread->crashed || thread == html->origin_thread,
	     deadlocked = thread->waits_for && thread->waits_for->deadlocked;
	size_t others = 0;

	for (const struct report_thread *alike = thread->next_alike; alike; alike = alike->next_alike)
		others++;
	writer_printf(page->out, "<details id=t%" PRId32 "%s><summary><b%s>Thread %" PRId32 "</b>", thread->tid,
		      matters || deadlocked || html->report->threads.count <= MAX_OPEN_THREADS ? " open" : "",
		      matters || deadlocked ? " class=bad" : "", thread->tid);
	page_text(page, "", thread->name, "");
	if (others)
		writer_printf(page->out, " and %zu more with the same stack", others);
	write_gist(page, thread);
	write_wait(page, thread);
	write_stack(html, thread, matters ? page->allowance->first_frames : page->allowance->other_frames);
	vec_each (entry, &thread->registers)
		writer_printf(page->out, "%s%8s 0x%" PRIx64 "%s", entry == thread->registers.at ? "<pre>" : "",
			      entry->name, entry->value, entry == vec_last(&thread->registers) ? "</pre>" : "\n");
	others = 0;
	for (const struct report_thread *alike = thread->next_alike; alike && others++ < page->allowance->items;
	     alike = alike->next_alike) {
		writer_printf(page->out, "%s<span id=t%" PRId32 ">%" PRId32,
			      alike == thread->next_alike ? "<p class=dim>Also " : ", ", alike->tid, alike->tid);
		page_text(page, " ", alike->name, "");
		page_markup(page, "</span>");
	}
	others = 0;
	for (const struct report_thread *alike = thread->next_alike; alike && others++ < page->allowance->other_frames;
	     alike = alike->next_alike)
		if (alike->waits_for && alike->waits_for->owner)
			write_wait(page, alike);
	page_markup(page, "</details>\n");
}

static void write_task_group(struct html *html, const struct report_task_group *group)
{
	struct page *page = &html->page;
	const struct report_task *all = html->report->tasks->all.at, *task = &all[group->first];

	writer_printf(page->out, "<details><summary><b>%" PRIu32 " &times; ", group->count);
	page_text(page, "", group->kind, "</b>");
	page_text(page, "", group->state, "");
	write_gist(page, group->stack);
	write_stack(html, group->stack, page->allowance->other_frames);
	if (group->created_by) {
		page_text(page, "<p>Created by ", wording_name(page->arena, group->created_by), "");
		page_text(page, " at ", wording_place(page->arena, group->created_by), "");
	}
	for (size_t i = 0; i < min_u64(group->count, MAX_LISTED_TASKS); i++, task = &all[task->next]) {
		writer_printf(page->out, task->id_is_address ? "%s0x%" PRIx64 : "%s%" PRIu64,
			      i ? ", " : "<p class=dim>", task->id);
		page_text(page, " ", task->name, "");
		if (task->tid)
			writer_printf(page->out, " on <a href=#t%" PRId32 ">thread %" PRId32 "</a>", task->tid,
				      task->tid);
	}
	page_markup(page, group->count > MAX_LISTED_TASKS ? ", ...</details>\n" : "</details>\n");
}

static void write_stacks(struct html *html)
{
	const struct report *report = html->report;
	struct page *page = &html->page;
	size_t written = 0;

	writer_printf(page->out, "<h2 id=threads>Threads (%zu)</h2>\n", report->threads.count);
	vec_each (thread, &report->threads)
		if (!thread->follows_alike && written++ < page->allowance->items)
			write_thread(html, thread);
	if (!report->tasks || !report->tasks->all.count)
		return;
	writer_printf(page->out, "<h2 id=tasks>Tasks (%zu)</h2>\n", report->tasks->all.count);
	written = 0;
	for (int own = 1; own >= 0; own--)
		vec_each (group, &report->tasks->groups)
			if ((*group)->programs_own == own && written++ < page->allowance->items)
				write_task_group(html, *group);
}

static void write_source(struct page *page, const struct report_source *source)
{
	page_text(page, "<h2 id=source>Source <small>", source->file, "</small></h2><pre tabindex=0>");
	for (size_t i = 0; i < source->lines.count; i++) {
		bool marked = source->first_line + i == source->line;
		writer_printf(page->out, "%s%5zu  ", marked ? "<mark>" : "", source->first_line + i);
		page_text(page, "", source->lines.at[i], marked ? "</mark>" : "\n");
	}
	page_markup(page, "</pre>\n");
}

static void write_heading(struct html *html)
{
	const struct report *report = html->report;
	const struct report_site *origin = report->crash.origin;
	struct page *page = &html->page;

	page_text(page, "<p>", wording_process(page->arena, report), "");
	page_text(page, ": <code>", report->process.command_line, "</code>");
	if (origin) {
		page_text(page, html->origin ? "<p>Origin: <a href=#origin>" : "<p>Origin: ", origin->function ?: "",
			  "");
		page_text(page, origin->function ? " at " : "", wording_place(page->arena, origin), "");
		page_markup(page, html->origin ? "</a>" : "");
	}
	page_text(page, "<p>Instruction: <code>", report->crash.instruction, "</code>");
	page_text(page, "<p class=dim>Signature ", report->crash.signature, "");
	page_text(page, ", fingerprint ", report->crash.fingerprint, "");
	vec_each (warning, &report->warnings)
		page_text(page, "<p><b class=bad>Warning:</b> ", *warning, "\n");
}

/* Values, mappings, the heap and the like are columns of text either way. */
static void write_details(struct html *html)
{
	struct page *page = &html->page;
	struct text text = {.arena = page->arena, .report = html->report, .options = html->options};

	text.out = arena_new(page->arena, struct writer);
	writer_start_sink(text.out, NULL, NULL);
	text_details(&text);
	if (!writer_position(text.out))
		return;
	page_markup(
		page,
		"<h2 id=details>Values and details</h2><details open><summary>As asked for</summary><pre tabindex=0>");
	text.out = &page->text;
	text_details(&text);
	writer_flush(text.out);
	page_markup(page, "</pre></details>\n");
}

static void write_page(void *context, struct writer *out, const struct allowance *allowance)
{
	struct html *html = context;
	const struct report *report = html->report;
	struct page *page = &html->page;

	page_begin(page, out, allowance, report->crash.summary);
	write_heading(html);
	if (report->crash.source)
		write_source(page, report->crash.source);
	if (html_has_waits(report)) {
		page_markup(page, "<h2 id=waits>Who waits for whom</h2>\n");
		html_waits(page, report);
	}
	page_tools(page);
	write_stacks(html);
	write_details(html);
	page_end(page);
}

static void write_html(struct arena *arena, const struct report *report, const struct format_options *options,
		       struct writer *out)
{
	struct html *html = arena_new(arena, struct html);

	html->page.arena = arena;
	html->report = report;
	html->options = options;
	html->origin = wording_find_origin(report, &html->origin_thread);
	budget_write(arena, out, PAGE_MAX_SIZE, write_page, html);
}

const struct format format_html = {.name = "html", .can_fold = true, .is_one_page = true, .write = write_html};
