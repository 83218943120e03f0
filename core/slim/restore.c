#include "core/slim/restore.h"

#include "base/limits.h"

struct piece {
	uint64_t origin; /* its offset in the whole core */
	uint64_t offset, size;
};

struct restored {
	struct byte_source source;
	struct byte_source *slim;
	VEC(struct piece) pieces; /* by origin */
};

static size_t read_restored(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	const struct restored *restored = (const struct restored *)source;
	size_t done = 0;

	size = (size_t)min_u64(size, source->size - min_u64(offset, source->size));
	while (done < size) {
		size_t below = vec_count_up_to(&restored->pieces, offset + done);
		const struct piece *piece = below ? &restored->pieces.at[below - 1] : NULL;
		uint64_t into = piece ? offset + done - piece->origin : 0;
		if (!piece || into >= piece->size)
			break;
		size_t wanted = (size_t)min_u64(size - done, piece->size - into);
		size_t got = restored->slim->read(restored->slim, piece->offset + into, (char *)buffer + done, wanted);
		done += got;
		if (got < wanted)
			break;
	}
	return done;
}

/* Ours is the last segment of notes, and never the only one. */
static const struct segment *last_further_notes(struct segments segments)
{
	const struct segment *first = elf_find_segment(segments, PT_NOTE), *last = NULL;

	vec_each (segment, &segments)
		if (segment->type == PT_NOTE && segment != first)
			last = segment;
	return last;
}

static struct segments read_segments(struct arena *arena, struct reader *reader)
{
	uint64_t count = reader_u64(reader);

	if (count > min_u64(reader_left(reader) / SLIM_NOTE_SEGMENT_SIZE, LIMIT_SEGMENTS)) {
		reader_fail(reader);
		return (struct segments){0};
	}
	struct segments segments = {arena_array(arena, (size_t)count, struct segment), (size_t)count};
	vec_each (segment, &segments) {
		segment->type = reader_u32(reader);
		segment->flags = reader_u32(reader);
		segment->offset = reader_u64(reader);
		segment->address = reader_u64(reader);
		segment->file_size = reader_u64(reader);
		segment->memory_size = reader_u64(reader);
	}
	return segments;
}

/* Pieces never share bytes. If they could, a small file would stand for any amount of notes. */
static void read_pieces(struct core_file *core, struct process *process, const struct segment *own,
			struct reader *reader, struct restored *restored)
{
	uint64_t used = 0;

	vec_each (segment, &core->segments) {
		if (segment == own)
			continue;
		struct piece piece = {reader_u64(reader), segment->offset, segment->file_size};
		if (piece.offset < used || piece.size > UINT64_MAX - piece.offset)
			reader_fail(reader);
		used = piece.offset + piece.size;
		if (piece.size)
			vec_push(process->arena, &restored->pieces, piece);
	}
	vec_sort(&restored->pieces, compare_keys);
}

static void list_holes(struct arena *arena, struct restored *restored)
{
	uint64_t covered = 0;

	vec_each (piece, &restored->pieces) {
		if (piece->origin > covered)
			vec_push(arena, &restored->source.lost, (struct byte_range){covered, piece->origin});
		covered = max_u64(covered, piece->origin + piece->size);
	}
	if (covered < restored->source.size)
		vec_push(arena, &restored->source.lost, (struct byte_range){covered, restored->source.size});
}

void slim_restore(struct core_file *core, struct process *process)
{
	const struct segment *own = last_further_notes(core->segments);

	if (!own)
		return;
	struct bytes notes =
		byte_source_load(process->arena, core->bytes, own->offset, min_u64(own->file_size, LIMIT_NOTE_SIZE));
	struct bytes data = elf_find_note(reader_of(notes, process->encoding), 4, SLIM_NOTE_OWNER, SLIM_NOTE_TYPE);
	if (!data.size)
		return;

	struct reader reader = reader_of(data, process->encoding);
	struct restored *restored = arena_new(process->arena, struct restored);
	*restored =
		(struct restored){.source = {.read = read_restored, .size = reader_u64(&reader)}, .slim = core->bytes};
	uint64_t missing_size = reader_u64(&reader);
	struct segments segments = read_segments(process->arena, &reader);
	read_pieces(core, process, own, &reader, restored);
	if (reader.failed || reader_left(&reader)) {
		warnings_add(process->warnings,
			     "the slim core's list of mappings is damaged, so only the kept pages count as mapped");
		return;
	}
	list_holes(process->arena, restored);
	restored->source.missed =
		elf_find_note(reader_of(notes, process->encoding), 4, SLIM_NOTE_OWNER, SLIM_LOSS_TYPE).size;
	if (restored->source.missed)
		warnings_add(process->warnings,
			     "this slim core was made from a stream that had let go of some memory, so a "
			     "message, a value or a script's frames may be missing");
	core->bytes = &restored->source;
	core->segments = segments;
	process->missing_size += missing_size;
}
