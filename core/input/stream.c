#include "core/input/stream.h"

#include "core/elf_core.h"
#include "core/input/apport.h"
#include "core/input/decompress.h"
#include "core/input/plan.h"
#include "core/input/spool.h"
#include "core/magic.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

/* Decompressed. corewalk(1) states them. */
#define LIMIT_STREAM_SIZE ((uint64_t)1 << 40)
#define LIMIT_MINIDUMP_STREAM_SIZE ((uint64_t)1 << 32)

enum {
	MAX_WRAPPERS = 4, /* a compressed Apport report has three */
	BLOCK_SIZE = MEMORY_PAGE_SIZE,
	MAX_TRAILER_SIZE = 16 << 20, /* section headers and their names, behind the last segment */
	PROGRESS_DELAY_MS = 1000,
	PROGRESS_INTERVAL_MS = 200,
};

struct stream {
	struct arena *arena;
	const struct input_options *options;
	struct flow *flow;
	struct spool *spool;
	struct plan *plan; /* NULL while everything is kept */
	uint64_t promised; /* the core's size by its headers, or 0 */
	uint64_t progress_due;
	bool progress_shown;
	uint8_t chunk[FLOW_CHUNK_SIZE];
};

static uint64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void show_progress(struct stream *stream)
{
	if (!stream->options->progress || milliseconds() < stream->progress_due)
		return;
	stream->progress_due = milliseconds() + PROGRESS_INTERVAL_MS;
	stream->progress_shown = true;
	fprintf(stderr, "\rreading the core: %" PRIu64 " MiB", stream->spool->source.size >> 20);
	if (stream->promised)
		fprintf(stderr, " of %" PRIu64, stream->promised >> 20);
}

static void take_block(struct stream *stream, struct bytes block)
{
	uint64_t offset = stream->spool->source.size;
	bool zeros = spool_is_zeros(block);

	if (stream->plan &&
	    !plan_keeps(stream->plan, (struct byte_range){offset, offset + block.size}, zeros ? 0 : block.size))
		spool_drop(stream->spool, block.size);
	else if (zeros)
		spool_add_zeros(stream->spool, block.size);
	else
		spool_add(stream->spool, block);
}

/* Reads whole blocks until the offset is reached or the flow ends. Without a plan, a failed spool ends it too. */
static void read_until(struct stream *stream, uint64_t end)
{
	const struct byte_source *source = &stream->spool->source;

	end = min_u64(end, LIMIT_STREAM_SIZE);
	while (source->size < end && (stream->plan || !stream->spool->failure)) {
		uint64_t wanted = (end - source->size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
		struct bytes chunk = {stream->chunk, flow_read(stream->flow, stream->chunk,
							       (size_t)min_u64(wanted, sizeof stream->chunk))};
		if (!chunk.size)
			return;
		if (stream->options->tap)
			stream->options->tap(stream->options->tap_context, chunk);
		for (size_t at = 0; at < chunk.size; at += BLOCK_SIZE)
			take_block(stream, bytes_slice(chunk, at, BLOCK_SIZE));
		show_progress(stream);
	}
}

/* Every writer of cores lists the notes first, wherever it puts them. A slim core has two segments of them. */
static void read_through_notes(struct stream *stream, const struct elf_header *header)
{
	size_t entry_size = elf_segment_size(header->encoding);

	read_until(stream, header->segments_at + header->segment_count * entry_size);
	struct bytes entries =
		byte_source_load(stream->arena, &stream->spool->source, header->segments_at, 2 * entry_size);
	struct segments first = elf_parse_segments(stream->arena, entries, header->encoding);
	vec_each (notes, &first)
		if (notes->type == PT_NOTE)
			read_until(stream, notes->offset + notes->file_size);
}

/* Opens what has come so far as if it were a truncated core. */
static struct process *open_front(struct stream *stream)
{
	struct process_options options = {.find_machine = stream->options->find_machine};
	struct warnings *unheard = arena_new(stream->arena, struct warnings);
	struct error error;

	unheard->arena = stream->arena;
	return process_open(stream->arena, elf_core_source(stream->arena, &stream->spool->source), &options, unheard,
			    &error);
}

static void read_core(struct stream *stream, const struct elf_header *header)
{
	const struct input_options *options = stream->options;
	uint64_t end = LIMIT_STREAM_SIZE;

	read_through_notes(stream, header);
	struct process *front = stream->spool->failure || stream->flow->ended ? NULL : open_front(stream);
	/* A slim core opens as another source, and needs every byte. */
	if (front && elf_core_file_of(front)->bytes == &stream->spool->source) {
		stream->promised = front->source->size + front->missing_size;
		end = min_u64(max_u64(stream->promised, header->sections_at), end) + MAX_TRAILER_SIZE;
		if (!options->spool)
			stream->plan = plan_make(front, options->budget ? options->budget : INPUT_DEFAULT_BUDGET);
	}
	read_until(stream, end);
	if (stream->progress_shown)
		fputs("\r\033[K", stderr);
}

/* Its parts lie in any order, so all is kept. Its own directory tells later whether it is whole. */
static void read_minidump(struct stream *stream, struct warnings *warnings)
{
	read_until(stream, LIMIT_MINIDUMP_STREAM_SIZE);
	stream->promised = stream->spool->source.size;
	if (stream->promised >= LIMIT_MINIDUMP_STREAM_SIZE)
		warnings_add(warnings, "a piped or compressed minidump is read only up to the limit of 4 GiB");
}

/* Of anything but a core, the first block is enough to say what it is. elf_core.c does that for most. */
static bool read_other(struct stream *stream, struct error *error)
{
	read_until(stream, BLOCK_SIZE);
	const char *refusal =
		decompress_refusal(byte_source_load(stream->arena, &stream->spool->source, 0, BLOCK_SIZE));
	return !refusal || error_set(error, "%s", refusal);
}

struct bytes stream_unwrap(struct arena *arena, struct flow **flow, const char **executable)
{
	for (unsigned depth = 0;; depth++) {
		struct bytes start = flow_peek(*flow);
		if (depth == MAX_WRAPPERS)
			return start;
		struct flow *inside = decompress_open(arena, *flow, start);
		if (!inside)
			inside = apport_open(arena, *flow, start, executable);
		if (!inside)
			return start;
		*flow = inside;
	}
}

static const char *explain_failure(const struct stream *stream)
{
	const struct spool *spool = stream->spool;

	if (stream->options->spool_fd > 0)
		return arena_printf(stream->arena,
				    "what must be kept of the stream does not fit in %" PRIu64 " MiB of memory",
				    spool->file->size >> 20);
	return arena_printf(stream->arena, "cannot write a temporary file in %s: %s; set TMPDIR to a folder with room",
			    spool->folder, strerror(spool->failure));
}

/* A stream that ends early is a truncated core, if anything of it can be used. */
static bool check_end(struct stream *stream, struct warnings *warnings, struct error *error)
{
	struct spool *spool = stream->spool;
	const char *fault = flow_fault(stream->flow);

	if (spool->failure) {
		fault = explain_failure(stream);
		if (!stream->plan)
			return error_set(error, "%s", fault);
	} else if (spool->source.size >= LIMIT_STREAM_SIZE) {
		fault = "the stream is longer than the limit of 1 TiB";
	}
	if (!fault)
		return true;
	if (!stream->promised && !open_front(stream))
		return error_set(error, "%s", fault);
	/* elf_core.c gives it as the cause of a truncation. */
	if (!spool->failure && spool->source.size < stream->promised)
		spool->source.fault = fault;
	else
		warnings_add(warnings, "%s", fault);
	return true;
}

struct byte_source *stream_read(struct arena *arena, struct flow *flow, const struct input_options *options,
				struct warnings *warnings, struct error *error)
{
	struct stream *stream = arena_new(arena, struct stream);
	struct elf_header header;

	stream->arena = arena;
	stream->options = options;
	stream->flow = flow;
	stream->spool = spool_new(arena, spool_folder(), options->spool_fd);
	stream->spool->room = options->spool_room;
	stream->spool->way_to_spool = options->way_to_spool ? options->way_to_spool : "--spool";
	stream->progress_due = milliseconds() + PROGRESS_DELAY_MS;

	struct bytes start = stream_unwrap(arena, &stream->flow, &stream->spool->source.executable);
	if (elf_parse_header(start, &header) && header.type == ET_CORE)
		read_core(stream, &header);
	else if (magic_is_minidump(start))
		read_minidump(stream, warnings);
	else if (!read_other(stream, error))
		return NULL;
	if (!check_end(stream, warnings, error))
		return NULL;
	stream->spool->warnings = warnings;
	return &stream->spool->source;
}
