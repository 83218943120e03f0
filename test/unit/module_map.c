/* Modules from NT_FILE alone, as in a core that is truncated or has no ELF headers. */
#include "test/support/check.h"
#include "test/support/fake_core.h"

struct line {
	uint64_t start, end, offset;
	uint32_t flags;
	const char *path;
};

static struct process *core_of(struct arena *arena, const struct line *lines, size_t count)
{
	struct fake_core *fake = fake_core_x86_64(arena);

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	for (const struct line *line = lines; line < lines + count; line++) {
		fake_core_map(fake, line->start, line->end - line->start, line->flags);
		fake_core_file(fake, line->start, line->end, line->offset, line->path);
	}
	return fake_core_open(fake);
}

TEST(segments_that_share_the_first_page_are_one_module_across_gaps)
{
	static const struct line lines[] = {
		{0x100000, 0x101000, 0, PF_R, "/a.so"},        {0x101000, 0x110000, 0x1000, 0, "/a.so"},
		{0x110000, 0x111000, 0, PF_R | PF_X, "/a.so"}, {0x111000, 0x120000, 0x11000, 0, "/a.so"},
		{0x120000, 0x121000, 0, PF_R | PF_W, "/a.so"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 1);
	CHECK_EQUAL(process->modules.at[0]->start, 0x100000);
	CHECK_EQUAL(process->modules.at[0]->end, 0x121000);
}

TEST(a_library_may_lie_in_the_gap_of_another)
{
	static const struct line lines[] = {
		{0x100000, 0x102000, 0, PF_R | PF_X, "/outer"},
		{0x180000, 0x181000, 0, PF_R | PF_X, "/inner.so"},
		{0x181000, 0x182000, 0x1000, PF_R | PF_W, "/inner.so"},
		{0x302000, 0x303000, 0x2000, PF_R | PF_W, "/outer"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 2);
	CHECK_TEXT(module_at(process, 0x180800)->name, "inner.so");
	CHECK_TEXT(module_at(process, 0x302800)->name, "outer");
	CHECK(!module_at(process, 0x200000));
}

TEST(a_file_that_is_read_and_also_loaded_twice_is_two_modules)
{
	static const struct line lines[] = {
		{0x0e0000, 0x0f0000, 0, PF_R, "/a.so"},        {0x0f0000, 0x100000, 0, PF_R, "/locale"},
		{0x100000, 0x101000, 0, PF_R | PF_X, "/a.so"}, {0x101000, 0x102000, 0, PF_R | PF_W, "/a.so"},
		{0x102000, 0x103000, 0, PF_R | PF_X, "/a.so"}, {0x103000, 0x104000, 0, PF_R | PF_W, "/a.so"},
	};
	struct process *process = core_of(arena, lines, COUNT_OF(lines));

	CHECK_EQUAL(process->modules.count, 2);
	CHECK_EQUAL(process->modules.at[0]->start, 0x100000);
	CHECK_EQUAL(process->modules.at[1]->start, 0x102000);
}
