/* What the files of the text format share. */
#pragma once

#include "base/map.h"
#include "report/format/escape.h"
#include "report/format/format.h"
#include "report/format/text_fit.h"

/* SGR parameters. */
#define TEXT_BOLD "1"
#define TEXT_DIM "2"
#define TEXT_RED "1;31"
#define TEXT_GREEN "32"
#define TEXT_YELLOW "33"

/* What the stacks that have been written had. */
struct text_tally {
	size_t frames;
	VEC(const struct report_module *) nameless; /* the modules of frames without names */
	struct map has_nameless;                    /* the same, by their addresses */
};

struct text {
	struct arena *arena;
	const struct report *report;
	struct writer *out;
	bool color;
	const struct format_options *options;
	size_t width;          /* that lines must fit, or 0 */
	struct fitter *fitter; /* which `out` is part of, if there is a width */
	struct text_tally *tally;
	const struct report_frame *origin; /* or NULL */
	const struct report_thread *origin_thread;
};

/* How many lines have been written; 0 without a width. */
static inline size_t text_lines(const struct text *text)
{
	return text->fitter && writer_flush(text->out) ? text->fitter->lines : 0;
}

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
	if (*style)
		text_style(text, style);
	escape_text(text->out, string);
	if (*style)
		text_style(text, "");
}

/* The first lines; and the first once more, for the end of a long report. */
void text_cause(const struct text *text);
void text_cause_again(const struct text *text);

/* The source that was asked for, and the few lines that stand below the origin's frame if it was not. */
void text_source(const struct text *text);
void text_origin_source(const struct text *text);

/* All that options add behind the stacks. */
void text_details(const struct text *text);

void text_hints(const struct text *text, const struct report_module *const *modules, size_t count);

/* The lines below the heading of a thread, or of the group that it stands for. */
void text_waits(const struct text *text, const struct report_thread *thread);

/* Each deadlock, with the wait of each of its threads. */
void text_deadlocks(const struct text *text);

/* What has been worked out for each site, by its ID. */
struct site_text *text_sites_open(const struct text *text);

/* Writes the frames of a thread or a task, and why they end if that is too early. */
void text_stack(const struct text *text, const struct report_thread *thread, struct site_text *sites);

/* Writes every group of tasks. */
void text_tasks(const struct text *text, struct site_text *sites);

/* Writes every thread with its stack, and then the tasks. */
void text_threads(const struct text *text);

/* What --heap adds, if it was given. */
void text_heap(const struct text *text);

/* The values and the instructions that were asked for; and the mappings and the environment, which are long. */
void text_answers(const struct text *text);
void text_long_answers(const struct text *text);
