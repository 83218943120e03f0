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

struct mapping *mapping_at(const struct process *process, uint64_t address)
{
	struct mapping *mapping = mapping_from(process, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}
