/* count_steps CORE PROGRAM [OPTION...]: prints how often a report steps from an entry of DWARF to its sibling, which is
 * a measure of work that no clock enters. The linker sends dwarf_siblingof here. */
#include "test/support/whole_run.h"

#include <elfutils/libdw.h>
#include <err.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_ulong steps;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap dictates these names */
__typeof__(dwarf_siblingof) __real_dwarf_siblingof, __wrap_dwarf_siblingof;

int __wrap_dwarf_siblingof(Dwarf_Die *die, Dwarf_Die *result)
{
	steps++;
	return __real_dwarf_siblingof(die, result);
}
/* NOLINTEND(bugprone-reserved-identifier) */

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: count_steps CORE PROGRAM [OPTION...]");
	struct whole_run run = {.core = whole_run_load(argv[1]),
				.binary = whole_run_load(argv[2]),
				.arguments = (const char *const *)argv + 3};
	if (!whole_run(&run) || !run.reported)
		errx(EXIT_FAILURE, "%s gives no report", argv[1]);
	printf("%lu\n", (unsigned long)steps);
	return EXIT_SUCCESS;
}
