/* One HTML file that needs no other, and reads well without its script. Each <details> in it can be searched for. */
#pragma once

#include "report/format/budget.h"

enum {
	PAGE_MAX_SIZE = 4800000
};

struct page {
	struct arena *arena;
	const struct allowance *allowance;
	struct writer *out; /* for markup */
	struct writer text; /* whatever is written here arrives in `out` as text, once it is flushed */
};

/* Writes the head, and the title as the first heading. */
void page_begin(struct page *page, struct writer *out, const struct allowance *allowance, const char *title);

/* The search field, and the buttons that open and close all. Only a browser that runs the script shows them. */
void page_tools(struct page *page);

/* Says what the allowance left out, if anything. */
void page_end(struct page *page);

static inline void page_markup(const struct page *page, const char *markup)
{
	writer_text(page->out, markup);
}

/* Text from a core, which is cut to the allowance, between two pieces of markup. Nothing at all for NULL. */
void page_text(struct page *page, const char *before, const char *text, const char *after);
