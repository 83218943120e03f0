#include "symbolize/dwarf/sections.h"

#include "base/thread.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
	MIN_CACHED_SIZE = 32 << 10, /* less is inflated sooner than a file is opened and checked */
	MAX_CACHED_ID_SIZE = 64,
	READ_AHEAD = 2 << 10,
	GROWTH = 4,                  /* of the window in which the end of a string is sought */
	MIN_SHARED_SIZE = 512 << 10, /* of .debug_info, for a second thread to pay */
	SPARE_PERCENT = 8,
	FAR_SIZE = 128 << 10,
	MIN_RESERVED_SIZE = 128 << 10,
	MAX_POPULATED_SIZE = 16 << 20, /* a damaged stream may give far less than its header says */
	FIRST_STRING_WINDOW = 128,
};

/* What it takes to fill a compressed section. */
struct inflation {
	const struct image *image;
	enum debug_kind kind;
	struct packed packed;
	uint8_t *buffer;           /* NULL before the first use */
	struct cache *cache;       /* or NULL */
	struct cache_entry *entry; /* NULL once it has proved missing or damaged */
	struct cache_entry *to_write;

	/* One attempt, which another thread may make. */
	atomic_size_t wanted; /* it may grow meanwhile */
	bool had_memory;
	struct teamwork *teamwork; /* while that may be under way */
};

/* Sections that are being inflated by whichever of two threads comes to each first. */
struct teamwork {
	struct debug_section *sections[DEBUG_RANGES + 1];
	size_t count;
	atomic_size_t taken;
	pthread_t thread;
	bool is_running;
};

const char *sections_name(enum debug_kind kind)
{
	static const char *const names[] = {
		[DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
		[DEBUG_LINE] = ".debug_line",         [DEBUG_STR] = ".debug_str",
		[DEBUG_LINE_STR] = ".debug_line_str", [DEBUG_RNGLISTS] = ".debug_rnglists",
		[DEBUG_RANGES] = ".debug_ranges",     [DEBUG_ARANGES] = ".debug_aranges",
		[DEBUG_ADDR] = ".debug_addr",         [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
		[DEBUG_CU_INDEX] = ".debug_cu_index", [DEBUG_LOCLISTS] = ".debug_loclists",
		[DEBUG_LOC] = ".debug_loc",           [DEBUG_TYPES] = ".debug_types",
	};

	return names[kind];
}

static bool is_of_kind(const char *name, enum debug_kind kind, bool split)
{
	size_t length = strlen(sections_name(kind));

	return strncmp(name, sections_name(kind), length) == 0 &&
	       strcmp(name + length, split && kind != DEBUG_CU_INDEX ? ".dwo" : "") == 0;
}

static struct debug_section open_section(const struct image *image, const struct section *stored, enum debug_kind kind,
					 struct cache *cache)
{
	if (!(stored->flags & SHF_COMPRESSED))
		return (struct debug_section){stored->stored.data, stored->stored.size, stored->stored.size, NULL};
	struct inflation *inflation = arena_new(image->arena, struct inflation);

	*inflation = (struct inflation){
		.image = image,
		.kind = kind,
		.packed = packed_of(stored->stored, image->header.encoding),
		.cache = cache,
	};
	return (struct debug_section){.size = inflation->packed.size, .inflation = inflation};
}

void sections_open(const struct image *image, bool split, struct cache *cache,
		   struct debug_section sections[DEBUG_KINDS])
{
	vec_each (stored, &image->sections) {
		if (strncmp(stored->name, ".debug_", strlen(".debug_")) != 0)
			continue;
		/* gcc gives each type unit of a .dwo a section of its own, and the compilation unit comes last. */
		for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++)
			if (stored->stored.size && is_of_kind(stored->name, kind, split))
				sections[kind] = open_section(image, stored, kind, cache);
	}
}

/* A build ID alone does not stand for the contents: dwz rewrites a debug file under its ID, and anyone can copy one. */
static struct cache_entry *entry_for(const struct inflation *inflation, const char *suffix, size_t size)
{
	const struct image *image = inflation->image;
	const struct image_stamp *stamp = &image->stamp;

	if (!inflation->cache || inflation->packed.size < MIN_CACHED_SIZE || !stamp->size || !image->build_id.size ||
	    image->build_id.size > MAX_CACHED_ID_SIZE)
		return NULL;
	const char *name = arena_printf(image->arena, "%s-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "-%" PRIx64 "%s%s",
					elf_build_id_text(image->arena, image->build_id), stamp->inode, stamp->size,
					stamp->changed_seconds, stamp->changed_nanoseconds,
					sections_name(inflation->kind), suffix);
	return cache_entry(inflation->cache, name, size);
}

struct cache_entry *section_derived_entry(const struct debug_section *section, const char *suffix, size_t size)
{
	return section->inflation ? entry_for(section->inflation, suffix, size) : NULL;
}

static uint8_t *reserve(struct arena *arena, size_t size)
{
	return size < MIN_RESERVED_SIZE ? arena_resize(arena, NULL, 1, size) : arena_reserve(arena, size);
}

/* What was handed out of it stays valid, so the section is inflated into the same memory. */
static void give_up_entry(struct inflation *inflation)
{
	if (cache_can_write(inflation->entry))
		inflation->to_write = inflation->entry;
	inflation->entry = NULL;
}

static void begin(struct debug_section *section)
{
	struct inflation *inflation = section->inflation;

	inflation->entry = entry_for(inflation, "", section->size);
	uint8_t *mapped = inflation->entry ? cache_map(inflation->entry) : NULL;
	if (inflation->entry && !mapped)
		give_up_entry(inflation);
	section->data = inflation->buffer = mapped ?: reserve(inflation->image->arena, section->size);
}

static bool read_cached(struct debug_section *section, size_t offset, size_t size)
{
	struct inflation *inflation = section->inflation;

	if (!inflation->buffer)
		begin(section);
	if (inflation->entry && !cache_check(inflation->entry, offset, size))
		give_up_entry(inflation);
	if (inflation->entry && size == section->size)
		section->ready = size;
	return inflation->entry;
}

/* Page faults would take a third of the time. */
static void ask_for_huge_pages(const struct inflation *inflation)
{
	size_t count = (inflation->wanted + ARENA_HUGE_PAGE_SIZE / 2) / ARENA_HUGE_PAGE_SIZE;

	if (count)
		madvise(inflation->buffer, count * ARENA_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}

/* Decides how far to inflate for the bytes before `end`. The cache takes whole sections only. */
static void plan(struct debug_section *section, uint64_t end)
{
	struct inflation *inflation = section->inflation;
	size_t wanted = inflation->to_write ? section->size : (size_t)min_u64(end + READ_AHEAD, section->size);

	if (wanted <= inflation->wanted)
		return;
	inflation->wanted = wanted;
	ask_for_huge_pages(inflation);
	packed_start(inflation->image->arena, &inflation->packed, inflation->wanted);
}

static void attempt(struct inflation *inflation)
{
	size_t before = inflation->packed.ready, wanted;

	do {
		wanted = inflation->wanted;
		inflation->had_memory = packed_inflate(&inflation->packed, inflation->buffer, wanted);
	} while (inflation->had_memory && inflation->wanted > wanted);
	if (wanted >= before + MIN_SHARED_SIZE)
		image_forget(inflation->image, inflation->packed.stream);
}

static void conclude(struct debug_section *section)
{
	struct inflation *inflation = section->inflation;

	if (!inflation->had_memory)
		arena_exhausted(inflation->image->arena);
	section->ready = inflation->packed.ready;
	if (inflation->to_write && section->ready == section->size)
		cache_write(inflation->to_write, inflation->buffer);
	if (section->ready == section->size || inflation->packed.damaged)
		section->inflation = NULL;
}

static void *attempt_all(void *data)
{
	struct teamwork *teamwork = data;

	for (size_t i; (i = teamwork->taken++) < teamwork->count;) {
		const struct inflation *info = teamwork->sections[0]->inflation;
		/* .debug_info takes longest, so the thread that is spared it takes its page faults. */
		if (i == 1)
			madvise(info->buffer, (size_t)min_u64(info->wanted, MAX_POPULATED_SIZE), MADV_POPULATE_WRITE);
		attempt(teamwork->sections[i]->inflation);
	}
	return NULL;
}

static void stop_teamwork(void *data)
{
	struct teamwork *teamwork = data;

	teamwork->taken = teamwork->count;
	if (teamwork->is_running)
		pthread_join(teamwork->thread, NULL);
	teamwork->is_running = false;
}

static void finish_teamwork(const struct debug_section *section)
{
	struct teamwork *teamwork = section->inflation ? section->inflation->teamwork : NULL;

	if (!teamwork)
		return;
	attempt_all(teamwork);
	stop_teamwork(teamwork);
	for (size_t i = 0; i < teamwork->count; i++)
		teamwork->sections[i]->inflation->teamwork = NULL;
	for (size_t i = 0; i < teamwork->count; i++)
		conclude(teamwork->sections[i]);
}

bool section_fill(struct debug_section *section, size_t offset, size_t size)
{
	finish_teamwork(section);
	if (section->inflation && read_cached(section, offset, size))
		return true;
	if (section->inflation && section->ready < offset + size) {
		plan(section, offset + size);
		attempt(section->inflation);
		conclude(section);
	}
	return section->ready >= offset + size;
}

/* Whether the bytes before `end` are still to be inflated, which is then planned. */
static bool is_due(struct debug_section *section, uint64_t end)
{
	end = min_u64(end, section->size);
	if (!section->inflation || section->ready >= end || read_cached(section, 0, 0))
		return false;
	plan(section, end);
	return true;
}

/* The linker puts the units' tables in the order of the units, and their strings in none. Too short a guess costs only
 * time. */
static uint64_t likely_end(const struct debug_section sections[DEBUG_KINDS], enum debug_kind kind, uint64_t offset)
{
	uint64_t percent = offset * 100 / sections[DEBUG_INFO].size + SPARE_PERCENT;

	return kind == DEBUG_STR || kind == DEBUG_LINE_STR ? sections[kind].size : sections[kind].size * percent / 100;
}

bool sections_expect(struct debug_section sections[DEBUG_KINDS], uint64_t offset)
{
	struct debug_section *info = &sections[DEBUG_INFO];

	if (offset >= info->size || offset < info->ready || !info->inflation)
		return false;
	if (info->inflation->teamwork) {
		if (offset < info->inflation->wanted)
			return true;
		plan(info, offset + 1);
		for (enum debug_kind kind = DEBUG_ABBREV; kind <= DEBUG_RANGES; kind++)
			if (sections[kind].inflation && sections[kind].inflation->teamwork)
				plan(&sections[kind], likely_end(sections, kind, offset));
		return true;
	}
	if (!is_due(info, offset + 1) || info->inflation->wanted - info->ready < MIN_SHARED_SIZE)
		return false;
	struct arena *arena = info->inflation->image->arena;
	struct teamwork *teamwork = arena_new(arena, struct teamwork);
	teamwork->sections[teamwork->count++] = info;
	for (enum debug_kind kind = DEBUG_ABBREV; kind <= DEBUG_RANGES; kind++)
		if (is_due(&sections[kind], likely_end(sections, kind, offset)))
			teamwork->sections[teamwork->count++] = &sections[kind];
	arena_defer(arena, stop_teamwork, teamwork);
	for (size_t i = 0; i < teamwork->count; i++)
		teamwork->sections[i]->inflation->teamwork = teamwork;
	return teamwork->is_running = thread_start(&teamwork->thread, attempt_all, teamwork);
}

void sections_expect_lines(struct debug_section sections[DEBUG_KINDS], uint64_t offset)
{
	struct debug_section *lines = &sections[DEBUG_LINE];

	if (offset < sections[DEBUG_INFO].size && lines->inflation && lines->inflation->teamwork)
		plan(lines, likely_end(sections, DEBUG_LINE, offset));
}

bool section_is_far(struct debug_section *section, uint64_t offset)
{
	const struct inflation *inflation = section->inflation;

	return inflation && offset < section->size && offset > max_u64(section->ready, inflation->wanted) + FAR_SIZE &&
	       !read_cached(section, 0, 0) && !inflation->to_write;
}

const char *section_string(struct debug_section *section, uint64_t offset)
{
	for (uint64_t window = FIRST_STRING_WINDOW;; window *= GROWTH) {
		struct bytes part = section_part(section, offset, window);
		const char *text = bytes_string(part, 0);
		if (text || part.size < window)
			return text;
	}
}

struct reader section_table(struct debug_section *section, uint64_t offset, struct encoding encoding,
			    uint8_t *offset_size)
{
	struct reader head = reader_of(section_part(section, offset, sizeof(uint32_t) + sizeof(uint64_t)), encoding);
	uint64_t length = reader_u32(&head);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	if (*offset_size == 8)
		length = reader_u64(&head);
	if (head.failed || length > section->size - offset - head.offset)
		return (struct reader){.failed = true};
	return reader_at(section_part(section, offset, head.offset + length), head.offset, encoding);
}
