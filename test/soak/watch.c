#include "test/soak/watch.h"

#include "process/memory.h"
#include "process/process.h"
#include "test/support/check.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	OPEN_PAGES = 4,     /* more than one instruction needs */
	ENOUGH_FAULTS = 12, /* at one depth; after so many, the pages that are read there stay open */
	DEPTHS = 1024,
	MAX_NOTED = 1 << 16, /* faults */
	FAULT_REACH = 96,    /* how far beyond a fault the reading is taken to go on */
	USUAL_STRING = 16,
	MAX_SITE_READS = 4096, /* later ones are not looked at */
};

struct fault {
	struct sample_file *file;
	uint64_t offset, depth;
};

static struct {
	struct sample *sample;
	uintptr_t stack_top, page_size;
	uint64_t random;
	struct sigaction earlier;
	void *open_pages[OPEN_PAGES];
	size_t fault_count, closings;
	unsigned faults_at_depth[DEPTHS];
	bool in_memory_read;
	uint64_t last_offset; /* that was read of the core */
} watch;

static struct fault faults[MAX_NOTED];

#define DEPTH() (watch.stack_top - (uintptr_t)__builtin_frame_address(0))

static void note(struct sample_file *file, uint64_t key, struct spot spot)
{
	struct arena *arena = watch.sample->arena;
	struct site *site = map_get(&file->sites_by_key, key);

	if (!site) {
		site = arena_new(arena, struct site);
		map_put(arena, &file->sites_by_key, key, site);
		vec_push(arena, &file->sites, site);
	}
	uint64_t slot = site->reads < SITE_SPOTS ? site->reads : check_random(&watch.random) % (site->reads + 1);
	if (slot < SITE_SPOTS)
		site->spots[slot] = spot;
	site->reads++;
}

void watch_core_read(uint64_t offset, size_t size)
{
	watch.last_offset = offset;
	if (!watch.in_memory_read)
		note(watch.sample->files.at[0], DEPTH(), (struct spot){offset, size, 0});
}

/* Before the memory is read. Only the source knows where the core keeps an address. */
static void enter(struct process *process, uint64_t address, uint64_t size, const void *caller)
{
	if (!watch.sample)
		return;
	struct sample_file *core = watch.sample->files.at[0];
	struct mapping *mapping = mapping_at(process, address);
	uint64_t key = DEPTH() << 32 ^ ((uintptr_t)caller - (uintptr_t)watch_start);
	const struct site *site = map_get(&core->sites_by_key, key);
	uint8_t byte;

	watch.in_memory_read = true;
	watch.sample->encoding = process->encoding;
	if (size && mapping && address - mapping->start < mapping->dumped && !(site && site->reads >= MAX_SITE_READS) &&
	    process->source->read(process->source, mapping, address, &byte, 1))
		note(core, key, (struct spot){watch.last_offset, size, address});
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's --wrap dictates these names */
#define WATCHED(type, name, size, last, ...)                                       \
	__typeof__(name) __wrap_##name, __real_##name;                             \
	type __wrap_##name(struct process *process, uint64_t address, __VA_ARGS__) \
	{                                                                          \
		enter(process, address, size, __builtin_return_address(0));        \
		type result = __real_##name(process, address, SPREAD last);        \
		watch.in_memory_read = false;                                      \
		return result;                                                     \
	}
#define SPREAD(...) __VA_ARGS__

WATCHED(size_t, memory_read_some, size, (buffer, size), void *buffer, size_t size)
WATCHED(size_t, memory_read_dumped, size, (buffer, size), void *buffer, size_t size)
WATCHED(size_t, memory_peek, size, (buffer, size), void *buffer, size_t size)
WATCHED(enum memory_gap, memory_read, size, (buffer, size), void *buffer, size_t size)
WATCHED(bool, memory_uint, size, (size, value), size_t size, uint64_t *value)
WATCHED(bool, memory_word, process->encoding.word, (value), uint64_t *value)
WATCHED(struct bytes, memory_load, size, (size), uint64_t size)
WATCHED(char *, memory_string, min_u64(limit, USUAL_STRING), (limit), size_t limit)

__typeof__(memory_view) __wrap_memory_view, __real_memory_view;
struct bytes __wrap_memory_view(struct process *process, uint64_t address)
{
	enter(process, address, FAULT_REACH, __builtin_return_address(0));
	struct bytes result = __real_memory_view(process, address);
	watch.in_memory_read = false;
	return result;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

static void on_fault(int number, siginfo_t *info, void *context)
{
	uintptr_t address = (uintptr_t)info->si_addr;

	(void)context;
	vec_each (file, &watch.sample->files) {
		uint64_t offset = address - (uintptr_t)(*file)->data;
		if (offset >= (*file)->size)
			continue;
		uint64_t depth = DEPTH();
		void *page = (*file)->data + offset - offset % watch.page_size;
		if (watch.faults_at_depth[depth / sizeof(max_align_t) % DEPTHS]++ < ENOUGH_FAULTS) {
			void **oldest = &watch.open_pages[watch.closings++ % OPEN_PAGES];
			if (*oldest)
				mprotect(*oldest, watch.page_size, PROT_NONE);
			*oldest = page;
		}
		if (watch.fault_count < MAX_NOTED)
			faults[watch.fault_count++] = (struct fault){*file, offset, depth};
		if (mprotect(page, watch.page_size, PROT_READ | PROT_WRITE) == 0)
			return;
	}
	sigaction(number, &watch.earlier, NULL);
}

void watch_file(struct sample_file *file)
{
	if (watch.sample)
		mprotect(file->data, file->size, PROT_NONE);
}

void watch_start(struct sample *sample)
{
	watch = (__typeof__(watch)){.sample = sample,
				    .stack_top = (uintptr_t)__builtin_frame_address(0),
				    .page_size = (uintptr_t)getpagesize()};
	sample->encoding.word = sizeof(uint64_t);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &watch.earlier);
}

void watch_stop(void)
{
	vec_each (file, &watch.sample->files)
		mprotect((*file)->data, (*file)->size, PROT_READ | PROT_WRITE);
	sigaction(SIGSEGV, &watch.earlier, NULL);
	for (const struct fault *fault = faults; fault < faults + watch.fault_count; fault++)
		note(fault->file, fault->depth, (struct spot){fault->offset, FAULT_REACH, 0});
	watch.sample = NULL;
}
