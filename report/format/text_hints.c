/* What would give names to the frames that have none. */
#include "base/text.h"
#include "report/format/text.h"

enum {
	MAX_HINTS = 3
};

static const char *debug_package(struct arena *arena, const struct report_module *module)
{
	if (module->package)
		return arena_printf(arena, "the debug package of %s", module->package);
	if (strcmp(module->name, "libc.so.6") == 0 || text_begins_with(module->name, "ld-linux"))
		return "the C library's debug package (libc6-dbg on Debian)";
	if (text_begins_with(module->path, "/usr/") || text_begins_with(module->path, "/lib"))
		return text_begins_with(module->path, "/usr/local/") ? NULL
								     : "its debug package (NAME-dbgsym on Debian)";
	return NULL;
}

static void write_hint(const struct text *text, const struct report_module *module)
{
	const char *package = debug_package(text->arena, module);

	text_styled(text, TEXT_YELLOW, "hint: ");
	escape_text(text->out,
		    arena_printf(text->arena, "frames in %s have no names; %s %s, or try --debuginfod", module->name,
				 package ? "install" : "give", package ?: "its debug file with --debug-dir"));
}

void text_hints(const struct text *text, const struct report_module *const *modules, size_t count)
{
	size_t given = 0;

	for (size_t i = 0; i < count && given < MAX_HINTS; i++) {
		/* A missing file has a warning of its own. */
		if (!modules[i]->path || !modules[i]->file || modules[i]->debug_file)
			continue;
		writer_text(text->out, given++ ? "" : "\n");
		write_hint(text, modules[i]);
		writer_char(text->out, '\n');
	}
}
