#include "test/support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	MAX_TESTS = 256
};

static struct test {
	const char *name;
	void (*run)(struct arena *);
} tests[MAX_TESTS];
static size_t test_count;
static struct arena test_arena;

void check_register(const char *name, void (*test)(struct arena *))
{
	if (test_count == MAX_TESTS)
		abort();
	tests[test_count++] = (struct test){name, test};
}

void check_fail(const char *file, int line, const char *format, ...)
{
	va_list arguments;

	printf("# %s:%d: ", file, line);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	arena_exhausted(&test_arena); /* the way out of a test */
}

void check_equal(const char *file, int line, const char *what, uint64_t got, uint64_t want)
{
	if (got != want)
		check_fail(file, line, "%s is 0x%" PRIx64 ", not 0x%" PRIx64, what, got, want);
}

void check_text(const char *file, int line, const char *what, const char *got, const char *want, bool whole)
{
	bool fits = got && want ? (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL) : got == want;

	if (!fits)
		check_fail(file, line, "%s is \"%s\", %s \"%s\"", what, got ? got : "(null)", whole ? "not" : "without",
			   want ? want : "(null)");
}

static void run_test(void *test)
{
	((struct test *)test)->run(&test_arena);
}

int main(void)
{
	bool all_passed = test_count > 0;

	for (size_t i = 0; i < test_count; i++) {
		bool passed = arena_run(&test_arena, run_test, &tests[i]);
		arena_free(&test_arena);
		printf("%s %s\n", passed ? "ok" : "not ok", tests[i].name);
		fflush(stdout);
		all_passed &= passed;
	}
	return !all_passed;
}
