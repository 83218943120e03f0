/* A live process as a source.
 *
 * It is stopped only while its registers, its stacks and its small mappings are copied. If the report then reads
 * another page that the process can write, that page is of a later moment. So the report is made again from a second
 * stop, which copies those pages too. Should that miss some as well, a third stop lasts until the report is made. */
#include "core/live/procfs.h"
#include "core/live/tracer.h"
#include "core/maps_text.h"
#include "core/source_kind.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	RED_ZONE_SIZE = 512,
	STACK_REACH = 256 << 10,
	STACKS_BUDGET = 64 << 20,
	SMALL_MAPPING_SIZE = 256 << 10,
	SMALL_MAPPINGS_BUDGET = 4 << 20,
	MAX_LATE_PAGES = 16384, /* with more, a copy would take as long as the report */
	LAST_ROUND = 2,
};

struct live {
	struct process_source source;
	struct arena *arena;
	int32_t pid;
	int32_t reader; /* a thread that has not ended, as the main one may have */
	struct tracer *tracer;
	unsigned round;
	struct map pages;     /* the copies, by address */
	size_t late_count;    /* of those that were made while the process ran */
	bool was_late;        /* one of them is writable */
	VEC(uint64_t) wanted; /* the writable pages that were read late, in any round */
};

static size_t read_now(const struct live *live, uint64_t address, void *buffer, size_t size)
{
	struct iovec here = {buffer, size}, there = {(void *)(uintptr_t)address, size};
	ssize_t got = address <= UINTPTR_MAX ? process_vm_readv(live->reader, &here, 1, &there, 1, 0) : 0;

	return got > 0 ? (size_t)got : 0;
}

/* Copies the pages that the range touches. Returns their size. */
static uint64_t copy_pages(struct live *live, uint64_t start, uint64_t end)
{
	start -= start % MEMORY_PAGE_SIZE;
	size_t size = (size_t)(end - start + MEMORY_PAGE_SIZE - 1) / MEMORY_PAGE_SIZE * MEMORY_PAGE_SIZE;
	uint8_t *copy = arena_resize(live->arena, NULL, 1, size);

	size = read_now(live, start, copy, size);
	for (size_t at = 0; at + MEMORY_PAGE_SIZE <= size; at += MEMORY_PAGE_SIZE)
		map_put(live->arena, &live->pages, start + at, copy + at);
	return size;
}

static void copy_memory(struct live *live, struct process *process)
{
	struct registers registers;
	uint64_t copied = 0, sp;

	vec_each (thread, &process->threads) {
		if (copied > STACKS_BUDGET || !process->machine ||
		    !thread_registers(process, thread, false, &registers) ||
		    !registers_get(&registers, process->machine->sp, &sp))
			continue;
		struct stack_extent stack = stacks_outline(process, sp);
		if (stack.start <= sp && sp < stack.end)
			copied += copy_pages(live, sp - min_u64(sp - stack.start, RED_ZONE_SIZE),
					     sp + min_u64(stack.end - sp, STACK_REACH));
	}
	copied = 0;
	vec_each (mapping, &process->memory.mappings)
		if (mapping->flags & PF_W && mapping->dumped && mapping->dumped <= SMALL_MAPPING_SIZE &&
		    copied < SMALL_MAPPINGS_BUDGET && (!mapping->path || mapping->file_offset))
			copied += copy_pages(live, mapping->start, mapping->end);
	vec_each (page, &live->wanted)
		if (!map_get(&live->pages, *page))
			copy_pages(live, *page, *page + 1);
}

static const uint8_t *page_at(struct live *live, const struct mapping *mapping, uint64_t page)
{
	const uint8_t *copy = map_get(&live->pages, page);

	if (copy || live->round >= LAST_ROUND)
		return copy;
	live->was_late |= mapping->flags & PF_W;
	if (++live->late_count > MAX_LATE_PAGES)
		return NULL;
	if (mapping->flags & PF_W)
		vec_push(live->arena, &live->wanted, page);
	copy_pages(live, page, page + 1);
	return map_get(&live->pages, page);
}

static size_t read_memory(struct process_source *source, const struct mapping *mapping, uint64_t address, void *buffer,
			  size_t size)
{
	struct live *live = (struct live *)source;

	for (size_t done = 0; done < size;) {
		size_t into = (address + done) % MEMORY_PAGE_SIZE,
		       part = (size_t)min_u64(size - done, MEMORY_PAGE_SIZE - into);
		const uint8_t *page = page_at(live, mapping, address + done - into);
		if (!page)
			return done + read_now(live, address + done, (char *)buffer + done, size - done);
		memcpy((char *)buffer + done, page + into, part);
		done += part;
	}
	return size;
}

static enum memory_gap explain(struct process_source *source, const struct mapping *mapping, uint64_t address)
{
	(void)source, (void)mapping, (void)address;
	return MEMORY_UNMAPPED;
}

static struct bytes note_of(const struct traced_thread *thread, uint32_t type)
{
	vec_each (note, &thread->notes)
		if (note->type == type)
			return note->data;
	return (struct bytes){0};
}

static size_t read_note(struct process_source *source, const struct thread *thread, uint32_t type, void *buffer,
			size_t size)
{
	struct bytes note = bytes_slice(
		note_of(&tracer_threads(((struct live *)source)->tracer)->at[thread->first_note], type), 0, size);

	if (note.size)
		memcpy(buffer, note.data, note.size);
	return note.size;
}

static bool find_process(struct live *live, struct process *process, struct error *error)
{
	struct procfs_status status = procfs_status(live->arena, live->pid);

	if (!status.exists)
		return error_set(error, "no such process");
	live->pid = status.process;
	if (live->pid == getpid())
		return error_set(error, "that is corewalk itself");
	process->has_ids = true;
	process->pid = procfs_status(live->arena, live->pid).inner_id;
	process->uid = status.uid;
	struct procfs_tids tids = procfs_threads(live->arena, live->pid);
	vec_each (tid, &tids) {
		status = procfs_status(live->arena, live->reader = *tid);
		if (status.exists && !status.has_ended)
			return true;
	}
	return error_set(error, "the process has ended");
}

static bool find_machine(struct live *live, struct process *process, struct error *error)
{
	int fd = open(arena_printf(live->arena, "/proc/%" PRId32 "/exe", live->reader), O_RDONLY | O_CLOEXEC);
	uint8_t start[ELF_HEADER_MAX_SIZE];
	struct elf_header header;

	if (fd < 0)
		return procfs_refused(live->arena, live->reader, error);
	ssize_t size = read(fd, start, sizeof start);
	close(fd);
	if (size < 0 || !elf_parse_header((struct bytes){start, (size_t)size}, &header))
		return error_set(error, "its executable is not an ELF file");
	header.type = ET_CORE;
	process_set_machine(process, &header);
	return true;
}

static bool add_threads(struct live *live, struct process *process)
{
	const struct traced_threads *traced = tracer_threads(live->tracer);

	vec_each (thread, traced) {
		if (thread->state == TRACED_GONE)
			continue;
		if (!process->threads.count)
			live->reader = thread->tid;
		vec_push(live->arena, &process->threads,
			 (struct thread){.tid = thread->tid,
					 .general = note_of(thread, NT_PRSTATUS),
					 .absence = thread->state == TRACED_RUNNING
							    ? "the thread could not be stopped: it sleeps in the kernel"
							    : NULL,
					 .first_note = (size_t)(thread - traced->at)});
	}
	return process->threads.count;
}

static const char *read_name(struct live *live, int32_t tid)
{
	struct bytes name = procfs_read(live->arena, tid, "comm");

	return name.size ? arena_string(live->arena, (const char *)name.data, name.size - 1) : NULL;
}

/* None of this needs the process to stand still. */
static void add_names(struct live *live, struct process *process)
{
	struct bytes arguments = procfs_read(live->arena, live->reader, "cmdline");
	char *line = (char *)arguments.data;

	for (size_t i = 0; i + 1 < arguments.size; i++)
		if (!line[i])
			line[i] = ' ';
	process->command_line = line;
	process->name = read_name(live, live->pid);
	process->auxv = procfs_read(live->arena, live->reader, "auxv");
	vec_each (thread, &process->threads) {
		thread->name = read_name(live, thread->tid);
		/* As in a core, and in the process's own locks, IDs are those of its pid namespace. */
		if (process->pid != live->pid)
			thread->tid = procfs_status(live->arena, thread->tid).inner_id;
	}
}

static const char *foreign_root(struct live *live)
{
	const char *root = arena_printf(live->arena, "/proc/%" PRId32 "/root", live->reader);
	struct stat its, ours;

	return stat(root, &its) == 0 && stat("/", &ours) == 0 &&
			       (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino)
		       ? root
		       : NULL;
}

static bool describe(struct process_source *source, struct process *process, struct error *error)
{
	struct live *live = (struct live *)source;

	if (!find_process(live, process, error) || !find_machine(live, process, error))
		return false;
	live->tracer = tracer_stop(live->arena, live->pid, process->machine, error);
	if (!live->tracer)
		return false;
	struct bytes maps =
		add_threads(live, process) ? procfs_read(live->arena, live->reader, "maps") : (struct bytes){0};
	if (!maps.size) {
		tracer_release(live->tracer);
		return error_set(error, "the process has ended");
	}
	maps_text_parse(process, (char *)maps.data);
	if (live->round < LAST_ROUND) {
		copy_memory(live, process);
		tracer_release(live->tracer);
	}
	add_names(live, process);
	process->lists_files = true;
	source->root = foreign_root(live);
	source->size = 0;
	vec_each (mapping, &process->memory.mappings)
		source->size += mapping->dumped;
	return true;
}

static bool fetch(struct process_source *source)
{
	struct live *live = (struct live *)source;

	if (!live->was_late)
		return false;
	live->round = live->late_count > MAX_LATE_PAGES ? LAST_ROUND : live->round + 1;
	live->pages = (struct map){0};
	live->late_count = 0;
	live->was_late = false;
	return true;
}

static void release(struct process_source *source)
{
	struct live *live = (struct live *)source;

	if (live->tracer)
		tracer_release(live->tracer);
}

static struct process_source *open_live(struct arena *arena, const struct source_request *request)
{
	if (!request->pid)
		return NULL;
	struct live *live = arena_new(arena, struct live);
	*live = (struct live){.source = {.describe = describe,
					 .read = read_memory,
					 .explain = explain,
					 .read_note = read_note,
					 .fetch = fetch,
					 .release = release},
			      .arena = arena,
			      .pid = request->pid};
	return &live->source;
}

const struct source_kind source_live = {open_live};
