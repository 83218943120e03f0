#include "process/mappings.h"

/* Of mappings with one start, the longest comes first. */
static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(b->end, a->end);
}

/* An IA-64 core lists the gate's own segments inside the one that holds them. */
void mappings_sort(struct memory *memory)
{
	size_t kept = 0;
	bool sorted = true;

	for (size_t i = 1; i < memory->mappings.count; i++)
		sorted &= memory->mappings.at[i - 1].start < memory->mappings.at[i].start;
	if (!sorted)
		vec_sort(&memory->mappings, compare_mappings);
	vec_each (mapping, &memory->mappings)
		if (!kept || mapping->start >= memory->mappings.at[kept - 1].end)
			memory->mappings.at[kept++] = *mapping;
	memory->mappings.count = kept;
}

struct mapping *mapping_from(const struct process *process, uint64_t address)
{
	const struct memory *memory = &process->memory;
	size_t below = vec_count_up_to(&memory->mappings, address);

	if (below && address < memory->mappings.at[below - 1].end)
		return &memory->mappings.at[below - 1];
	return below < memory->mappings.count ? &memory->mappings.at[below] : NULL;
}

/* With thousands of mappings a search misses the processor's cache several times, and most addresses are near an
 * earlier one. A hint is checked before it is used, so none can be stale. */
struct mapping *mapping_at(const struct process *process, uint64_t address)
{
	struct memory *memory = (struct memory *)&process->memory;
	uint32_t *hint = &memory->hints[address / MEMORY_PAGE_SIZE % COUNT_OF(memory->hints)];
	struct mapping *mapping = *hint < memory->mappings.count ? &memory->mappings.at[*hint] : NULL;

	if (mapping && mapping->start <= address && address < mapping->end)
		return mapping;
	mapping = mapping_from(process, address);
	if (!mapping || mapping->start > address)
		return NULL;
	*hint = (uint32_t)(mapping - memory->mappings.at);
	return mapping;
}
