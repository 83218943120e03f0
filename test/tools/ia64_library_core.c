/* ia64_library_core PROGRAM LIBRARY BIAS IP RETURN...: writes the core of a thread that stopped at IP, with the library
 * loaded at BIAS. Every frame has its return address in r32 and ar.pfs in r33; the RETURNs go from the outermost in. */
#include "test/support/ia64_core.h"

#include <stdio.h>

enum {
	FIRST_RETURN = 5
};

static bool write_core(struct arena *arena, int argc, char **argv)
{
	struct ia64_core *process = ia64_core_new(arena);
	uint64_t marker = ia64_marker(2, 1);
	size_t offset = 0;

	if (!fake_core_load(process->fake, argv[1], 0) ||
	    !fake_core_load(process->fake, argv[2], strtoull(argv[3], NULL, 0)))
		return false;
	for (int i = FIRST_RETURN; i < argc; i++) {
		offset += 16;
		blob_set(process->store, offset, strtoull(argv[i], NULL, 0), 8);
		blob_set(process->store, offset + 8, marker, 8);
	}
	ia64_core_stop(process, strtoull(argv[4], NULL, 0), IA64_TEST_STORE + offset, marker);
	ia64_core_finish(process);
	struct bytes bytes = fake_core_bytes(process->fake);
	return fwrite(bytes.data, bytes.size, 1, stdout) == 1;
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	bool good = argc > FIRST_RETURN && write_core(&arena, argc, argv);

	arena_free(&arena);
	return !good;
}
