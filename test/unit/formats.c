/* What the export formats make of reports that a crash on this host does not give. */
#include "report/format/format.h"
#include "test/support/check.h"

#include <sys/mman.h>
#include <unistd.h>

static const char *written(struct arena *arena, const struct format *format, const struct report *report)
{
	struct writer *out = arena_new(arena, struct writer);
	int fd = memfd_create("report", 0);

	arena_defer_close(arena, fd);
	writer_start(out, fd);
	format->write(arena, report, &(struct format_options){0}, out);
	CHECK(writer_flush(out));
	char *text = arena_array(arena, out->flushed + 1, char);
	CHECK_EQUAL(pread(fd, text, out->flushed, 0), out->flushed);
	return text;
}

/* A snapshot of a 32-bit process, with a Python frame and then a scanned one that lies in no module. */
static struct report *snapshot(struct arena *arena)
{
	static const struct report_module module = {
		.name = "m", .path = "/m", .start = 0x1000, .end = 0x3000, .build_id = "0102030405"};
	static const struct report_site python = {.pc = 0x1100, .module = &module, .function = "script"};
	static const struct report_site stray = {
		.pc = 0xabc, .function = "two\n#1 lines", .binary_name = "two\n#1 lines"};
	struct report *report = arena_new(arena, struct report);
	struct report_thread thread = {.tid = 7, .complete = true};

	vec_push(arena, &thread.frames,
		 (struct report_frame){.site = &python, .method = "python", .virtual = true, .scripted = true});
	vec_push(arena, &thread.frames,
		 (struct report_frame){.site = &stray, .method = "scan", .guessed = true, .exact_pc = true});
	vec_push(arena, &report->threads, thread);
	vec_push(arena, &report->modules, &module);
	report->core.word_size = 4;
	report->crash.summary = "snapshot";
	return report;
}

TEST(gdb_keeps_a_frame_on_its_line_and_marks_a_scanned_one)
{
	CHECK_TEXT(
		written(arena, &format_gdb, snapshot(arena)),
		"\nThread 1 (LWP 7):\n#0  0x00000abc in two\\x0a_1 lines ()\n        (found by scanning the stack)\n");
}

TEST(gdb_has_variables_where_bt_full_has_them)
{
	struct report *report = snapshot(arena);
	struct report_extra *extra = report_extra_of(arena, vec_last(&report->threads.at->frames));

	vec_push(arena, &extra->args, (struct report_variable){"a", "int", "1", NULL});
	vec_push(arena, &extra->args, (struct report_variable){"b", "int", NULL, NULL});
	vec_push(arena, &extra->locals, (struct report_variable){"c", "char", "99 'c'", NULL});
	CHECK_CONTAINS(written(arena, &format_gdb, report), " (a=1, b=<optimized out>)\n        c = 99 'c'\n");
}

TEST(abrt_leaves_out_what_is_not_known)
{
	CHECK_TEXT(written(arena, &format_abrt, snapshot(arena)),
		   "{\"signal\":0,\"stacktrace\":[{\"frames\":[{\"address\":2748,\"function_name\":\"two\\u000a#1 "
		   "lines\"}]}]}\n");
}

TEST(a_snapshot_is_no_exception_for_sentry)
{
	const char *event = written(arena, &format_sentry, snapshot(arena));

	CHECK_CONTAINS(event, "\"level\":\"info\",\"message\":\"snapshot\",\"threads\":");
	CHECK_CONTAINS(
		event,
		"\"frames\":[{\"instruction_addr\":\"0xabc\",\"function\":\"two\\u000a#1 lines\",\"trust\":\"scan\"}]");
}

TEST(a_short_build_id_is_padded_and_swapped_only_on_a_little_endian_target)
{
	struct report *report = snapshot(arena);

	CHECK_CONTAINS(written(arena, &format_sentry, report), "\"04030201-0005-0000-0000-000000000000\"");
	report->core.big_endian = true;
	CHECK_CONTAINS(written(arena, &format_sentry, report), "\"01020304-0500-0000-0000-000000000000\"");
}
