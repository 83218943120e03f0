#include "group/group_page.h"

#include "report/format/page.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	MAX_OPEN = 3
};

struct bug_page {
	struct page page;
	const struct groups *groups;
};

static void write_time(const struct page *page, const char *before, time_t time)
{
	char text[64];
	struct tm parts;

	if (gmtime_r(&time, &parts) && strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts))
		writer_printf(page->out, "%s%s", before, text);
}

static void write_stack(struct page *page, const char *stack, size_t most)
{
	page_markup(page, "<pre>");
	for (; *stack && most; most--) {
		char line[512];
		size_t length = strcspn(stack, "\n");
		snprintf(line, sizeof line, "%.*s", (int)length, stack);
		stack += length + (stack[length] != '\0');
		page_text(page, "", line, *stack ? "\n" : "");
	}
	page_markup(page, *stack ? "...</pre>" : "</pre>");
}

static void write_group(struct page *page, const struct group *group, size_t index)
{
	bool leads = index < MAX_OPEN;

	writer_printf(page->out, "<details id=b%zu%s><summary><b>%" PRIu64 "&times;</b>", index + 1,
		      leads ? " open" : "", group->count);
	page_text(page, "", group->summary ?: "Reports without a summary", "</summary>");
	writer_printf(page->out, "<p class=dim><a href=#b%zu>", index + 1);
	page_text(page, "", group->signature ?: "none", "</a>");
	page_text(page, " ", group->kind, "");
	if (group->first_seen) {
		write_time(page, ", first seen ", group->first_seen);
		write_time(page, ", last ", group->last_seen);
	}
	for (size_t i = 0; i < (page->allowance->other_frames > GROUP_EXAMPLES ? GROUP_EXAMPLES : 1); i++)
		page_text(page, i ? ", " : "<p>For example ", group->examples[i], "");
	if (group->stack)
		write_stack(page, group->stack, leads ? page->allowance->first_frames : page->allowance->other_frames);
	page_markup(page, "</details>\n");
}

static void write_page(void *context, struct writer *out, const struct allowance *allowance)
{
	struct page *page = &((struct bug_page *)context)->page;
	const struct groups *groups = ((struct bug_page *)context)->groups;
	size_t count = groups->all.count;
	uint64_t crashes = 0;

	vec_each (group, &groups->all)
		crashes = min_u64(crashes + (*group)->count, INT64_MAX);
	page_begin(page, out, allowance,
		   arena_printf(page->arena, "%zu bug%s in %" PRIu64 " report%s", count, count == 1 ? "" : "s", crashes,
				crashes == 1 ? "" : "s"));
	page_markup(page, "<p class=dim>The most frequent come first. Times are in UTC.\n");
	page_tools(page);
	for (size_t i = 0; i < min_u64(count, allowance->items); i++)
		write_group(page, groups->all.at[i], i);
	if (count > allowance->items)
		writer_printf(out, "<p>%zu rarer bugs are left out.\n", count - allowance->items);
	page_end(page);
}

void group_page_write(struct writer *out, const struct groups *groups)
{
	struct bug_page *bugs = arena_new(groups->arena, struct bug_page);

	bugs->page.arena = groups->arena;
	bugs->groups = groups;
	budget_write(groups->arena, out, PAGE_MAX_SIZE, write_page, bugs);
}
