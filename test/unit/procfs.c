#include "core/live/procfs.h"

#include "core/maps_text.h"
#include "test/support/check.h"

static const char *refusal(struct arena *arena, struct procfs_status status, uint32_t own_uid, long scope)
{
	struct error *error = arena_new(arena, struct error);

	procfs_explain_refusal(&status, own_uid, scope, error);
	return error->text;
}

TEST(ptrace_scope_is_named_only_where_it_can_be_the_cause)
{
	struct procfs_status own = {.uid = 1000};

	CHECK_CONTAINS(refusal(arena, own, 1000, 1), "ptrace_scope is 1");
	CHECK_CONTAINS(refusal(arena, own, 0, 3), "ptrace_scope is 3");
	CHECK_CONTAINS(refusal(arena, own, 1001, 1), "another user (uid 1000)");
	CHECK_CONTAINS(refusal(arena, own, 1000, 0), "not dumpable");
	CHECK_CONTAINS(refusal(arena, (struct procfs_status){.tracer = 7}, 1000, 1), "another tracer, process 7");
}

TEST(a_path_in_the_maps_may_hold_spaces_and_line_ends)
{
	char maps[] = "1000-3000 r-xp 00002000 fe:00 12   /a b\\012c (deleted)\n"
		      "3000-4000 ---p 00000000 00:00 0 \n"
		      "7000-8000 rw-p 00000000 00:00 0    [stack]\n";
	struct process process = {.arena = arena};

	maps_text_parse(&process, maps);
	const struct mapping *mappings = process.memory.mappings.at;
	CHECK_EQUAL(process.memory.mappings.count, 3);
	CHECK_TEXT(mappings[0].path, "/a b\nc (deleted)");
	CHECK(mappings[0].file_offset == 0x2000 && mappings[0].flags == (PF_R | PF_X));
	CHECK(!mappings[1].dumped && !mappings[2].path && mappings[2].dumped == 0x1000);
}
