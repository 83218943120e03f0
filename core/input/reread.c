#include "core/input/reread.h"

#include "core/input/spool.h"
#include "core/input/stream.h"

#include <sys/statvfs.h>
#include <unistd.h>

enum {
	CHUNK_SIZE = FLOW_CHUNK_SIZE,
	FIRST_ROOM = 1 << 30, /* for chunks that nobody has asked for yet. Each further pass has four times as much */
};

struct reread {
	struct byte_source source;
	struct arena *arena;
	int fd;
	uint64_t start;
	int store_fd;
	uint64_t most_room;

	unsigned passes;
	struct flow *flow;
	uint64_t next;       /* the number of the chunk that the flow gives next */
	struct bytes latest; /* the one before that */
	uint8_t *buffer;

	struct spool *store;
	struct map places; /* by a chunk's number: its byte_range in the store */
};

/* The folder may be in memory, and others need it too. */
static uint64_t half_of_free_room(void)
{
	struct statvfs disk;

	return statvfs(spool_folder(), &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize / 2 : 0;
}

static bool start_pass(struct reread *self)
{
	const char *executable;

	if (self->passes == REREAD_MAX_PASSES || lseek(self->fd, (off_t)self->start, SEEK_SET) < 0)
		return false;
	if (!self->passes++) {
		self->buffer = arena_resize(self->arena, NULL, 1, CHUNK_SIZE);
		self->store = spool_new(self->arena, spool_folder(), self->store_fd);
		self->most_room = self->store->room = self->most_room ?: half_of_free_room();
	}
	self->flow = flow_of_descriptor(self->arena, self->fd);
	stream_unwrap(self->arena, &self->flow, &executable);
	self->next = 0;
	return true;
}

static void keep_latest(struct reread *self, bool wanted)
{
	struct spool *store = self->store;
	uint64_t room = min_u64((uint64_t)FIRST_ROOM << 2 * (self->passes - 1), self->most_room / 4 * 3);
	struct byte_range place = {.start = store->source.size};

	if (map_get(&self->places, self->next - 1) || (!wanted && spool_stored(store) >= room))
		return;
	for (size_t at = 0; at < self->latest.size; at += MEMORY_PAGE_SIZE) {
		struct bytes block = bytes_slice(self->latest, at, MEMORY_PAGE_SIZE);
		if (spool_is_zeros(block))
			spool_add_zeros(store, block.size);
		else
			spool_add(store, block);
	}
	place.end = store->source.size;
	if (!store->failure)
		map_put(self->arena, &self->places, self->next - 1, arena_copy(self->arena, &place, sizeof place));
}

/* Makes the chunk the latest one. */
static bool reach(struct reread *self, uint64_t chunk)
{
	if ((!self->flow || self->next > chunk + 1) && !start_pass(self))
		return false;
	while (self->next <= chunk) {
		size_t size = flow_read(self->flow, self->buffer, CHUNK_SIZE);
		if (!size)
			return false;
		self->latest = (struct bytes){self->buffer, size};
		self->next++;
		keep_latest(self, self->next > chunk);
	}
	return true;
}

static size_t read_chunk(struct byte_source *source, uint64_t offset, void *buffer, size_t size)
{
	struct reread *self = (struct reread *)source;
	const struct byte_range *place = map_get(&self->places, offset / CHUNK_SIZE);
	uint64_t into = offset % CHUNK_SIZE;

	if (place) {
		uint64_t at = min_u64(place->start + into, place->end);
		return self->store->source.read(&self->store->source, at, buffer,
						(size_t)min_u64(size, place->end - at));
	}
	if (!reach(self, offset / CHUNK_SIZE))
		return 0;
	struct bytes rest = bytes_slice(self->latest, into, size);
	return flow_take(&rest, buffer, size);
}

struct byte_source *reread_open(struct arena *arena, int fd, uint64_t start, uint64_t size,
				const struct input_options *options)
{
	struct reread *self = arena_new(arena, struct reread);

	*self = (struct reread){.source = {.read = read_chunk, .size = size},
				.arena = arena,
				.fd = fd,
				.start = start,
				.store_fd = options->reread_fd,
				.most_room = options->spool_room};
	return &self->source;
}
