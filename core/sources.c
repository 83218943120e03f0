#include "core/sources.h"

#include "core/elf_core.h"

/* To add a kind: make a folder that defines its source_kind, and add a line here. */
#define SOURCE_KINDS(X) X(live) X(minidump)

#define DECLARE(name) extern const struct source_kind source_##name;
#define ADDRESS(name) &source_##name,

SOURCE_KINDS(DECLARE)

struct process_source *sources_open(struct arena *arena, const struct source_request *request)
{
	static const struct source_kind *const kinds[] = {SOURCE_KINDS(ADDRESS)};

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct process_source *source = kinds[i]->open(arena, request);
		if (source)
			return source;
	}
	/* This one can also say what else the bytes are. */
	return elf_core_source(arena, request->bytes);
}
