#include "runtime/census.h"

#include "runtime/cxx/vtable.h"

enum {
	/* corewalk(1) states these. */
	MAX_ENTRIES = 1 << 16,
	MAX_REPORTED_KINDS = 1000,

	MAX_POINTERS = 1 << 18, /* that are examined for a type */
	MAX_SAMPLED_KINDS = 100,
	SAMPLE_LENGTH = 48,
	MIN_SAMPLE_LENGTH = 6,
	LONG_SAMPLE_LENGTH = 16,
	MAX_HEADER_SIZE = 64,
};

struct census_entry {
	struct report_heap_kind report; /* but for its count */
	struct census_kind tally;
};

/* Stands for a pointer that gives no type. */
static struct census_entry no_type;

struct census *census_open(struct process *process)
{
	struct census *census = arena_new(process->arena, struct census);

	census->process = process;
	vec_each (mapping, &process->memory.mappings) {
		uint64_t first = mapping->start >> CENSUS_SIEVE_SHIFT, last = (mapping->end - 1) >> CENSUS_SIEVE_SHIFT;
		for (uint64_t i = first; mapping->module && i <= last && i - first < CENSUS_SIEVE_SIZE; i++)
			census->may_be_module[i % CENSUS_SIEVE_SIZE] = true;
	}
	return census;
}

static struct census_entry *new_entry(struct census *census, const char *type, uint64_t size)
{
	struct census_entry *entry = arena_new(census->process->arena, struct census_entry);

	entry->report = (struct report_heap_kind){.type = type, .size = size};
	vec_push(census->process->arena, &census->entries, entry);
	return entry;
}

static struct census_entry *typed_entry(struct census *census, uint64_t pointer, uint64_t size)
{
	struct process *process = census->process;
	struct census_entry *entry = map_get(&census->by_pointer, pointer);

	if (!entry && module_at(process, pointer) && census->by_pointer.count < MAX_POINTERS) {
		const char *type = census->entries.count < MAX_ENTRIES ? vtable_class(process, pointer) : NULL;
		entry = type ? new_entry(census, type, size) : &no_type;
		map_put(process->arena, &census->by_pointer, pointer, entry);
	}
	return entry == &no_type ? NULL : entry;
}

void census_add_slowly(struct census *census, uint64_t block, uint64_t size, uint64_t first_word)
{
	struct census_entry *entry = typed_entry(census, first_word, size);

	if (!entry && size < CENSUS_SMALL_SIZES) {
		census_tally(&census->small[size / CENSUS_SIZE_STEP], block);
		return;
	}
	entry = entry ?: map_get(&census->by_size, size);
	if (!entry && census->entries.count < MAX_ENTRIES)
		map_put(census->process->arena, &census->by_size, size, entry = new_entry(census, NULL, size));
	if (!entry) {
		census->rest.count++;
		census->rest.bytes += size;
		return;
	}
	entry->report.size = min_u64(entry->report.size, size);
	entry->report.bytes += size;
	census_tally(&entry->tally, block);
}

uint64_t census_remove(struct census *census, uint64_t size, uint64_t count)
{
	if (size >= CENSUS_SMALL_SIZES)
		return 0;
	struct census_kind *kind = &census->small[size / CENSUS_SIZE_STEP];
	count = min_u64(count, kind->count);
	kind->count -= count;
	return count;
}

const char *census_text(struct arena *arena, struct bytes bytes, size_t least)
{
	size_t length = 0;

	while (length < bytes.size && bytes.data[length] >= ' ' && bytes.data[length] <= '~')
		length++;
	return length >= least ? arena_string(arena, (const char *)bytes.data, length) : NULL;
}

/* Six bytes of a pointer can all be printable, so a short text counts only if it does not point anywhere. A long one
 * may follow a header, as the strings of interpreters do. */
static const char *text_of(struct process *process, uint64_t block, uint64_t size)
{
	uint8_t buffer[MAX_HEADER_SIZE + SAMPLE_LENGTH];
	struct bytes bytes = {buffer, memory_read_dumped(process, block, buffer, (size_t)min_u64(size, sizeof buffer))};
	const char *text = census_text(process->arena, bytes_slice(bytes, 0, SAMPLE_LENGTH), MIN_SAMPLE_LENGTH);
	uint64_t word;

	if (text && (strlen(text) == bytes.size || !buffer[strlen(text)]) &&
	    !(process->encoding.word == 8 && memory_word(process, block, &word) && mapping_at(process, word)))
		return text;
	for (size_t at = 0; at <= MAX_HEADER_SIZE; at += CENSUS_SIZE_STEP)
		if ((text = census_text(process->arena, bytes_slice(bytes, at, SAMPLE_LENGTH), LONG_SAMPLE_LENGTH)))
			return text;
	return NULL;
}

static const char *sample_of(struct process *process, const struct census_entry *entry)
{
	const char *sample = NULL;
	int balance = 0;

	for (size_t i = 0; i < CENSUS_SAMPLES; i++) {
		if (!entry->tally.samples[i])
			continue;
		const char *text = text_of(process, entry->tally.samples[i], entry->report.size);
		balance += text ? 1 : -1;
		sample = text ?: sample;
	}
	return balance > 0 ? sample : NULL;
}

static int compare_entries(const void *left, const void *right)
{
	const struct report_heap_kind *a = &(*(struct census_entry *const *)left)->report;
	const struct report_heap_kind *b = &(*(struct census_entry *const *)right)->report;

	return compare_u64(b->bytes, a->bytes) ?: compare_u64(b->size, a->size) ?: strcmp(a->type ?: "", b->type ?: "");
}

void census_finish(struct census *census, struct report_heap *heap)
{
	struct process *process = census->process;

	for (size_t i = 0; i < COUNT_OF(census->small); i++) {
		if (!census->small[i].count)
			continue;
		struct census_entry *entry = new_entry(census, NULL, i * CENSUS_SIZE_STEP);
		entry->tally = census->small[i];
		entry->report.bytes = entry->tally.count * entry->report.size;
	}
	vec_sort(&census->entries, compare_entries);
	heap->block_count = census->rest.count;
	vec_each (slot, &census->entries) {
		struct report_heap_kind kind = (*slot)->report;
		kind.count = (*slot)->tally.count;
		heap->block_count += kind.count;
		if (!kind.type && heap->kinds.count < MAX_SAMPLED_KINDS)
			kind.sample = sample_of(process, *slot);
		if (heap->kinds.count < MAX_REPORTED_KINDS) {
			vec_push(process->arena, &heap->kinds, kind);
		} else {
			census->rest.count += kind.count;
			census->rest.bytes += kind.bytes;
		}
	}
	if (census->rest.count)
		vec_push(process->arena, &heap->kinds, census->rest);
}
