#include "report/variables.h"

#include <string.h>

enum {
	MAX_CHANGES = 1 << 18 /* bytes in one extra: growing a large buffer would need its room twice */
};

/* A byte for each variable, which says what texts follow it. */
enum change {
	CHANGE_NONE,
	CHANGE_LOST,
	CHANGE_VALUE, /* which is also the pretty one */
	CHANGE_BOTH,
};

static const char *take_text(const char **changes)
{
	const char *text = *changes;

	*changes += strlen(text) + 1;
	return text;
}

bool report_next_variable(struct report_listing *listing)
{
	struct report_variable *variable = &listing->variable;

	if (!listing->left)
		return false;
	listing->left--;
	*variable = *listing->next++;
	enum change change = listing->changes ? (enum change)(*listing->changes++) : CHANGE_NONE;
	if (change != CHANGE_NONE)
		variable->value = variable->pretty = change == CHANGE_LOST ? NULL : take_text(&listing->changes);
	if (change == CHANGE_BOTH)
		variable->pretty = take_text(&listing->changes);
	return true;
}

struct report_listing report_args(const struct report_frame *frame)
{
	const struct report_extra *extra = frame->extra;

	if (!extra)
		return (struct report_listing){0};
	return (struct report_listing){.next = extra->args.at,
				       .left = extra->args.count,
				       .changes = frame->changes ? extra->changes.at + (frame->changes - 1) : NULL};
}

struct report_listing report_locals(const struct report_frame *frame)
{
	struct report_listing listing = report_args(frame);

	if (!frame->extra)
		return listing;
	while (report_next_variable(&listing))
		continue;
	listing.next = frame->extra->locals.at;
	listing.left = frame->extra->locals.count;
	return listing;
}

bool report_can_share(const struct report_extra *extra)
{
	return extra->changes.count < MAX_CHANGES;
}

void report_share_extra(struct report_frame *frame, struct report_extra *extra)
{
	frame->extra = extra;
	frame->changes = extra->args.count || extra->locals.count ? (uint32_t)extra->changes.count + 1 : 0;
}

static void add_text(struct arena *arena, struct report_extra *extra, const char *text)
{
	do
		vec_push(arena, &extra->changes, *text);
	while (*text++);
}

static bool is_same(const char *left, const char *right)
{
	return left == right || (left && right && strcmp(left, right) == 0);
}

void report_add_change(struct arena *arena, struct report_extra *extra, const struct report_variable *first,
		       const char *value, const char *pretty)
{
	enum change change = CHANGE_BOTH;

	if (is_same(first->value, value) && is_same(first->pretty, pretty))
		change = CHANGE_NONE;
	else if (!value)
		change = CHANGE_LOST;
	else if (!pretty || is_same(value, pretty))
		change = CHANGE_VALUE;
	vec_push(arena, &extra->changes, (char)change);
	if (change == CHANGE_VALUE || change == CHANGE_BOTH)
		add_text(arena, extra, value);
	if (change == CHANGE_BOTH)
		add_text(arena, extra, pretty);
}
