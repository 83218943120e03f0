#include "core/minidump/minidump.h"

#include "core/maps_text.h"
#include "process/signals.h"

enum {
	DESCRIPTOR_SIZE = 16
};

void minidump_add_range(struct minidump *dump, uint64_t start, struct minidump_place place, uint32_t flags)
{
	if (start + place.size > start && place.offset <= INT64_MAX && place.size <= INT64_MAX - place.offset)
		vec_push(dump->container.arena, &dump->ranges,
			 (struct minidump_range){start, start + place.size, place.offset, flags});
}

static void read_lists(struct minidump *dump)
{
	struct container *container = &dump->container;
	struct container_list list = container_list(container, STREAM_MEMORY, DESCRIPTOR_SIZE);

	for (size_t i = 0; i < list.count; i++) {
		struct reader entry = container_entry(&list, i);
		uint64_t start = reader_u64(&entry);
		minidump_add_range(dump, start, container_place(container, &entry), 0);
	}
	/* The pieces of this list follow on one another in the file. */
	struct reader large = container_read(container, STREAM_MEMORY_64);
	uint64_t count = reader_u64(&large);
	struct minidump_place place = {.offset = reader_u64(&large)};
	for (; count && reader_left(&large) >= DESCRIPTOR_SIZE; count--, place.offset += place.size) {
		uint64_t start = reader_u64(&large);
		place.size = reader_u64(&large);
		minidump_add_range(dump, start, place, 0);
		container->promised = max_u64(container->promised, place.offset + place.size);
	}
}

/* Stacks are listed twice, and the surroundings of registers may overlap them and each other. */
static void remove_overlaps(struct minidump *dump)
{
	size_t kept = 0;

	vec_sort_by_key(dump->container.arena, &dump->ranges);
	vec_each (range, &dump->ranges) {
		struct minidump_range *last = kept ? &dump->ranges.at[kept - 1] : NULL;
		if (last && range->start < last->end) {
			last->flags |= range->flags;
			range->offset += last->end - range->start;
			range->start = last->end;
		}
		if (range->start < range->end)
			dump->ranges.at[kept++] = *range;
	}
	dump->ranges.count = kept;
}

/* The last range that begins at the address or below, or NULL. */
static struct minidump_range *range_up_to(const struct minidump *dump, uint64_t address)
{
	size_t below = count_up_to(dump->ranges.at, dump->ranges.count, sizeof *dump->ranges.at, address);

	return below ? &dump->ranges.at[below - 1] : NULL;
}

static struct minidump_range *range_at(const struct minidump *dump, uint64_t address)
{
	struct minidump_range *range = range_up_to(dump, address);

	return range && address < range->end ? range : NULL;
}

/* A thread's pc is in code, unless fetching it was the fault. */
static void mark_code(struct minidump *dump, struct process *process)
{
	struct registers registers;

	vec_each (thread, &process->threads) {
		if (!process->machine || !thread_registers(process, thread, false, &registers))
			continue;
		struct minidump_range *range = range_at(dump, registers.pc);
		if (range && !(process->signal.number == SIGNAL_SEGV && process->signal.address == registers.pc))
			range->flags |= PF_X;
	}
}

/* Without the list of mappings, only the modules and the pieces themselves are known to be mapped. */
static void map_pieces(struct minidump *dump, struct process *process)
{
	struct memory *memory = &process->memory;
	VEC(struct mapping) pieces = {0};

	mark_code(dump, process);
	minidump_map_modules(dump, process);
	vec_each (range, &dump->ranges) {
		const struct mapping *module = mapping_from(process, range->start);
		uint64_t end = module ? min_u64(range->end, module->start) : range->end;
		if (end <= range->start)
			continue;
		if (!pieces.count || vec_last(&pieces)->end != range->start)
			vec_push(process->arena, &pieces, (struct mapping){.start = range->start});
		struct mapping *piece = vec_last(&pieces);
		piece->end = end;
		piece->flags |= PF_R | range->flags;
		piece->flags_known = piece->flags != PF_R;
	}
	vec_each (piece, &pieces)
		vec_push(process->arena, &memory->mappings, *piece);
	mappings_sort(memory);
	memory->is_partial = true;
}

void minidump_add_mappings(struct minidump *dump, struct process *process)
{
	struct minidump_place place = container_find(&dump->container, STREAM_LINUX_MAPS);
	struct bytes maps = container_load(&dump->container, place);

	read_lists(dump);
	remove_overlaps(dump);
	if (maps.size == place.size)
		maps_text_parse(process, (char *)maps.data);
	if (!process->memory.mappings.count)
		map_pieces(dump, process);
	vec_each (mapping, &process->memory.mappings) {
		const struct minidump_range *last = range_up_to(dump, mapping->end - 1);
		mapping->dumped =
			last && last->end > mapping->start ? min_u64(last->end, mapping->end) - mapping->start : 0;
	}
}

size_t minidump_read(struct process_source *source, const struct mapping *mapping, uint64_t address, void *buffer,
		     size_t size)
{
	const struct minidump *dump = (struct minidump *)source;
	struct byte_source *bytes = dump->container.bytes;
	size_t done = 0;

	(void)mapping;
	for (const struct minidump_range *range; done < size && (range = range_at(dump, address + done));) {
		size_t wanted = (size_t)min_u64(size - done, range->end - address - done);
		size_t got = bytes->read(bytes, range->offset + (address + done - range->start), (char *)buffer + done,
					 wanted);
		done += got;
		if (got < wanted)
			break;
	}
	return done;
}

enum memory_gap minidump_explain(struct process_source *source, const struct mapping *mapping, uint64_t address)
{
	(void)mapping;
	return range_at((struct minidump *)source, address) ? MEMORY_TRUNCATED : MEMORY_NOT_DUMPED;
}
