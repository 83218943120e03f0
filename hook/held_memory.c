#include "hook/held_memory.h"

/* What the core has of one mapping. */
struct part {
	uint64_t offset, size;
	uint64_t address;
};

struct held_memory {
	struct byte_source source;
	struct byte_source *memory;
	VEC(struct part) parts; /* by offset */
};

static size_t read_part(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	const struct held_memory *self = (struct held_memory *)source;
	size_t below = vec_count_up_to(&self->parts, offset);
	const struct part *part = below ? &self->parts.at[below - 1] : NULL;

	if (!part || offset - part->offset >= part->size)
		return 0;
	uint64_t into = offset - part->offset;
	return self->memory->read(self->memory, part->address + into, buffer, (size_t)min_u64(size, part->size - into));
}

struct byte_source *held_memory_open(const struct process *process, int fd)
{
	struct held_memory *self = arena_new(process->arena, struct held_memory);

	self->source = (struct byte_source){.read = read_part, .size = process->source->size};
	self->memory = byte_source_of_file(process->arena, fd, INT64_MAX);
	vec_each (mapping, &process->memory.mappings)
		if (mapping->dumped)
			vec_push(process->arena, &self->parts,
				 (struct part){mapping->offset, mapping->dumped, mapping->start});
	vec_sort_by_key(process->arena, &self->parts);
	return &self->source;
}
