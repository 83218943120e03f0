#include "arch/ia64/table.h"

#include "elf/image.h"

#include <inttypes.h>

/* An entry is three offsets from the start of the segment that holds the table. */
enum {
	ENTRY_START = 0,
	ENTRY_END = 8,
	ENTRY_INFO = 16,
	ENTRY_SIZE = 24,
	INFO_VERSION = 1,
};

struct table {
	uint64_t address, count;
	uint64_t base;
};

/* A module without a table has only leaves. */
static struct table table_in(struct segments segments, uint64_t bias)
{
	const struct segment *unwind = elf_find_segment(segments, PT_IA_64_UNWIND);

	vec_each (segment, &segments)
		if (unwind && segment->type == PT_LOAD && unwind->address - segment->address < segment->memory_size)
			return (struct table){bias + unwind->address, unwind->memory_size / ENTRY_SIZE,
					      bias + segment->address};
	return (struct table){0};
}

static const char *unreadable(struct process *process, struct module *module, uint64_t address)
{
	return module_image(process, module)
		       ? memory_explain(process, "the unwind table", address)
		       : arena_printf(process->arena, "the unwind table of %s is not at hand", module->name);
}

/* An info block begins with a word: the version in 16 bits, flags in 16, and the descriptors' length in words. */
static const char *load_descriptors(struct process *process, struct module *module, uint64_t address,
				    struct bytes *bytes)
{
	uint64_t header;

	if (!memory_word(process, address, &header))
		return unreadable(process, module, address);
	uint64_t version = header >> 48, size = (header & UINT32_MAX) * sizeof header;
	if (version != INFO_VERSION)
		return arena_printf(process->arena,
				    "the unwind information at 0x%" PRIx64 " has the unknown version %" PRIu64, address,
				    version);
	if (size > IA64_LIMIT_DESCRIPTORS)
		return arena_printf(process->arena,
				    "the unwind information at 0x%" PRIx64 " is larger than the limit of %d KiB",
				    address, IA64_LIMIT_DESCRIPTORS >> 10);
	*bytes = memory_load(process, address + sizeof header, size);
	return bytes->size == size ? NULL : unreadable(process, module, address + sizeof header + bytes->size);
}

static const char *search(struct process *process, struct module *module, struct table table, uint64_t address,
			  struct ia64_procedure *procedure)
{
	for (uint64_t low = 0, high = table.count; low < high;) {
		uint64_t middle = low + (high - low) / 2, entry = table.address + middle * ENTRY_SIZE, start, end, info;
		if (!memory_word(process, entry + ENTRY_START, &start) ||
		    !memory_word(process, entry + ENTRY_END, &end) || !memory_word(process, entry + ENTRY_INFO, &info))
			return unreadable(process, module, entry);
		if (address - table.base < start) {
			high = middle;
		} else if (address - table.base >= end) {
			low = middle + 1;
		} else {
			*procedure = (struct ia64_procedure){.listed = true, .start = table.base + start};
			return load_descriptors(process, module, table.base + info, &procedure->descriptors);
		}
	}
	return NULL;
}

const char *ia64_find_procedure(struct process *process, uint64_t address, struct ia64_procedure *procedure)
{
	struct module *module = module_at(process, address);

	*procedure = (struct ia64_procedure){0};
	if (!module)
		return "no unwind table covers this frame";
	struct segments segments = module->segments;
	if (!segments.count) {
		const struct image *image = module_image(process, module);
		if (!image)
			return unreadable(process, module, module->start);
		segments = image->segments;
	}
	return search(process, module, table_in(segments, module->bias), address, procedure);
}
