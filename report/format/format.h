/* The output formats. */
#pragma once

#include "report/report.h"

struct format_options {
	bool color;
	bool unfolded; /* text leaves nothing out */
	bool source;   /* it was asked for, and so gets a block of its own */
	size_t width;  /* of the terminal that text is to fit, or 0 */
	bool modules;  /* list them in text */
};

struct format {
	const char *name;
	bool needs_modules;       /* it lists every module, so all must be looked for */
	bool can_fold;            /* it can show a folded cycle */
	bool needs_foreign_names; /* see struct report_site */
	bool lacks_signature;     /* it shows neither that nor the fingerprint */
	bool is_one_page;         /* several reports cannot follow each other */
	void (*write)(struct arena *arena, const struct report *report, const struct format_options *options,
		      struct writer *out);
};

extern const struct format format_text, format_json, format_html, format_gdb, format_sentry, format_abrt;

/* NULL if there is none of that name. */
const struct format *format_named(const char *name);

/* Whether the frame has a place of its own on the stack. A tool that symbolizes addresses wants only those. */
static inline bool format_is_machine_frame(const struct report_frame *frame)
{
	return !frame->site->inlined && !frame->virtual;
}
