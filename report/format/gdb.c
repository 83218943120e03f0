/* The text of gdb's `thread apply all bt`, as Apport, satyr, ClusterFuzz and CASR parse it. */
#include "report/format/escape.h"
#include "report/format/format.h"
#include "report/variables.h"

static void write_variable(struct writer *out, const struct report_variable *variable, const char *equals)
{
	escape_text(out, variable->name ? variable->name : "?");
	writer_text(out, equals);
	escape_text(out, variable->value ? variable->value : "<optimized out>");
}

/* satyr's parse ends at a brace or a hash, so "{lambda(int)#1}" is written as gdb has it: "<lambda(int)>". */
static const char *without_braces(struct arena *arena, const char *name)
{
	if (!strpbrk(name, "{}#"))
		return name;
	char *copy = arena_array(arena, strlen(name) + 1, char), *out = copy;
	for (; *name; name++) {
		size_t digits = *name == '#' ? strspn(name + 1, "0123456789") : 0;
		if (digits && name[1 + digits] == '}')
			name += digits;
		else
			*out++ = (char)(*name == '{' ? '<' : *name == '}' ? '>' : *name == '#' ? '_' : *name);
	}
	return copy;
}

/* Apport skips the frames up to the C library's abort only under the name that gdb has for it with debug files. */
static const char *name_of(struct arena *arena, const struct report_site *site)
{
	if (site->function && site->roles & ROLE_ABORT && strcmp(site->function, "abort") == 0)
		return "__GI_abort";
	return without_braces(arena, site->linkage_name ?: site->function ?: "??");
}

static void write_call(struct arena *arena, struct writer *out, const struct report_frame *frame)
{
	const struct report_site *site = frame->site;
	struct report_listing args = report_args(frame);

	escape_text(out, name_of(arena, site));
	writer_text(out, " (");
	for (const char *comma = ""; report_next_variable(&args); comma = ", ") {
		writer_text(out, comma);
		write_variable(out, &args.variable, "=");
	}
	writer_char(out, ')');
	if (site->file && site->line) {
		writer_text(out, " at ");
		escape_text(out, site->file);
		writer_char(out, ':');
		writer_decimal(out, site->line);
	} else if (site->module) {
		writer_text(out, " from ");
		escape_text(out, site->module->path ? site->module->path : site->module->name);
	}
}

/* As in gdb, an address appears once: on the innermost of the frames that were inlined into each other. */
static void write_frame(struct arena *arena, struct writer *out, const struct report *report,
			const struct report_frame *frame, size_t index, bool with_address)
{
	writer_printf(out, "#%-2zu ", index);
	if (frame->trampoline) {
		writer_text(out, "<signal handler called>\n");
		return;
	}
	if (with_address) {
		writer_hex(out, frame->site->pc, 2 * report->core.word_size);
		writer_text(out, " in ");
	}
	write_call(arena, out, frame);
	writer_char(out, '\n');
}

/* Parsers skip indented lines, which is where `bt full` has its locals. */
static void write_details(struct writer *out, const struct report_frame *frame)
{
	for (struct report_listing locals = report_locals(frame); report_next_variable(&locals);) {
		writer_spaces(out, 8);
		write_variable(out, &locals.variable, " = ");
		writer_char(out, '\n');
	}
	if (strcmp(frame->method, "scan") == 0 && !frame->site->inlined)
		writer_text(out, "        (found by scanning the stack)\n");
}

static const struct report_frame *first_native(const struct report_thread *thread)
{
	vec_each (frame, &thread->frames)
		if (!frame->scripted || !frame->virtual)
			return frame;
	return NULL;
}

static void write_thread(struct arena *arena, struct writer *out, const struct report *report,
			 const struct report_thread *thread)
{
	size_t index = thread->skipped;
	bool hosts_inlined = false;

	writer_printf(out, "\nThread %zu (LWP %u):\n", (size_t)(thread - report->threads.at) + 1,
		      (uint32_t)thread->tid);
	vec_each (frame, &thread->frames) {
		if (frame->scripted && frame->virtual)
			continue;
		write_frame(arena, out, report, frame, index++, !hosts_inlined);
		write_details(out, frame);
		hosts_inlined = frame->site->inlined;
		/* As gdb does. Apport would count the C library's frames beyond into a short stack's signature. */
		if (!hosts_inlined && frame->site->function && strcmp(frame->site->function, "main") == 0)
			return;
	}
	if (!thread->complete) {
		writer_text(out, "Backtrace stopped: ");
		escape_text(out, thread->end);
		writer_char(out, '\n');
	}
}

/* By its name, since the host may give the number to another signal. */
static const char *describe_signal(const char *name)
{
	for (int number = 1; sigabbrev_np(number); number++)
		if (strcmp(name + strlen("SIG"), sigabbrev_np(number)) == 0)
			return strsignal(number);
	return "Unknown signal";
}

static void write_gdb(struct arena *arena, const struct report *report, const struct format_options *options,
		      struct writer *out)
{
	const struct report_thread *first = report->threads.at;

	(void)options;
	/* ClusterFuzz finds no crash without this line. */
	if (report->crash.signal)
		writer_printf(out, "\nProgram received signal %s, %s.\n", report->crash.signal,
			      describe_signal(report->crash.signal));
	/* satyr picks the crashed one of several threads by a frame above them all. The tools that take one thread
	 * would count that frame twice. */
	if (report->threads.count > 1 && first->crashed && first_native(first)) {
		write_frame(arena, out, report, first_native(first), first->skipped, true);
	}
	vec_each (thread, &report->threads)
		write_thread(arena, out, report, thread);
}

const struct format format_gdb = {
	.name = "gdb", .needs_foreign_names = true, .lacks_signature = true, .write = write_gdb};
