/* What the files of the text format share. */
#pragma once

#include "report/format/escape.h"
#include "report/format/format.h"

/* SGR parameters. */
#define TEXT_BOLD "1"
#define TEXT_DIM "2"
#define TEXT_RED "1;31"
#define TEXT_GREEN "32"
#define TEXT_YELLOW "33"

struct text {
	struct arena *arena;
	const struct report *report;
	struct writer *out;
	bool color;
};

/* Sets a style, or with "" ends it. */
static inline void text_style(const struct text *text, const char *style)
{
	if (!text->color)
		return;
	writer_text(text->out, "\033[");
	writer_text(text->out, style);
	writer_char(text->out, 'm');
}

static inline void text_styled(const struct text *text, const char *style, const char *string)
{
	text_style(text, style);
	escape_text(text->out, string);
	text_style(text, "");
}

/* What follows "waits": "for the mutex queue_lock, held by 4244 (in read, from slow_holder)". It is not escaped. */
const char *text_wait_phrase(struct arena *arena, const struct wait *wait, int32_t waiter);

/* The lines below the heading of a thread, or of the group that it stands for. */
void text_waits(const struct text *text, const struct report_thread *thread);

/* Each deadlock, with the wait of each of its threads. */
void text_deadlocks(const struct text *text);

/* What has been worked out for each site, by its ID. */
struct site_text;

/* Writes the frames of a thread or a task, and why they end if that is too early. */
void text_stack(const struct text *text, const struct report_thread *thread, struct site_text *sites);

/* Writes every group of tasks. */
void text_tasks(const struct text *text, struct site_text *sites);

/* Writes every thread with its stack, and then the tasks. */
void text_threads(const struct text *text);
