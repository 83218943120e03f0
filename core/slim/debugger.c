/* What gdb reads of a core besides the stacks. */
#include "base/limits.h"
#include "core/slim/slim.h"
#include "elf/image.h"

#include <limits.h>

enum {
	MAX_DYNAMIC_SIZE = 4096,
	MAX_VDSO_SIZE = 1 << 20,
	MAX_DATA_SIZE = 256 * 1024, /* of the C library's variables; more than that is a static program's own */
	MAX_NAMESPACES = 16,
	MAX_ENDED_THREADS = 1024,
	/* How far glibc's struct pthread reaches around its list node, on any architecture. */
	THREAD_BEFORE_NODE = 1024,
	THREAD_AFTER_NODE = 3072,
};

/* The words of struct r_debug and of struct link_map. */
enum {
	DEBUG_MAP = 1,
	DEBUG_NEXT = 5, /* from version 2 */
	DEBUG_WORDS = 6,
	LINK_NAME = 1,
	LINK_NEXT = 3,
	LINK_WORDS = 5,
};

/* A word of a struct, or 0. */
static uint64_t field(struct process *process, uint64_t address, unsigned index)
{
	uint64_t value;

	return memory_word(process, address + (uint64_t)index * process->encoding.word, &value) ? value : 0;
}

static struct segments headers_of(const struct module *module)
{
	return module->image ? module->image->segments : module->segments;
}

static void keep_link_maps(struct slim *slim, uint64_t entry, struct map *visited)
{
	struct process *process = slim->process;
	char name[PATH_MAX];

	for (; entry && !map_get(visited, entry) && visited->count < LIMIT_MODULES;
	     entry = field(process, entry, LINK_NEXT)) {
		uint64_t name_at = field(process, entry, LINK_NAME);
		map_put(process->arena, visited, entry, process);
		slim_keep(slim, entry, 0, (uint64_t)LINK_WORDS * process->encoding.word);
		slim_keep(slim, name_at, 0, strnlen(name, memory_read_dumped(process, name_at, name, sizeof name)) + 1);
	}
}

static void keep_libraries(struct slim *slim, const struct module *executable)
{
	struct process *process = slim->process;
	const struct segment *segment = elf_find_segment(headers_of(executable), PT_DYNAMIC);
	struct map visited = {0};

	if (!segment)
		return;
	uint64_t address = executable->bias + segment->address, version = 0;
	struct bytes dynamic = memory_load(process, address, min_u64(segment->memory_size, MAX_DYNAMIC_SIZE));
	uint64_t debug = elf_dynamic_value(reader_of(dynamic, process->encoding), DT_DEBUG);
	slim_keep(slim, address, 0, dynamic.size);
	for (unsigned i = 0; debug && i < MAX_NAMESPACES && memory_uint(process, debug, 4, &version); i++) {
		slim_keep(slim, debug, 0, (uint64_t)DEBUG_WORDS * process->encoding.word);
		keep_link_maps(slim, field(process, debug, DEBUG_MAP), &visited);
		debug = version >= 2 ? field(process, debug, DEBUG_NEXT) : 0;
	}
}

/* Whether a ring of {next, previous} nodes begins at `head`, with the ID of one of the threads behind some node. */
static bool is_thread_list(struct process *process, uint64_t head, const struct map *tids)
{
	uint64_t previous = head, tid;
	bool has_thread = false;

	for (size_t left = tids->count + MAX_ENDED_THREADS; left; left--) {
		uint64_t node = field(process, previous, 0);
		if (field(process, node, 1) != previous)
			return false;
		if (node == head)
			return has_thread;
		has_thread |= memory_uint(process, node + (uint64_t)2 * process->encoding.word, 4, &tid) &&
			      map_get(tids, tid);
		previous = node;
	}
	return false;
}

/* libthread_db follows lists whose heads have no exported name and move between versions, so they are told by shape. */
static void keep_thread_lists(struct slim *slim, uint64_t start, uint64_t size, const struct map *tids)
{
	struct process *process = slim->process;

	for (uint64_t head = start; head - start < size; head += process->encoding.word)
		if (is_thread_list(process, head, tids))
			for (uint64_t node = field(process, head, 0); node != head; node = field(process, node, 0))
				slim_keep(slim, node, THREAD_BEFORE_NODE, THREAD_AFTER_NODE);
}

static void keep_library_data(struct slim *slim, const struct module *module, const struct map *tids, bool has_lists)
{
	struct segments segments = headers_of(module);
	uint64_t left = MAX_DATA_SIZE;

	vec_each (segment, &segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_W) || segment->memory_size > left)
			continue;
		left -= segment->memory_size;
		slim_keep(slim, module->bias + segment->address, 0, segment->memory_size);
		if (has_lists)
			keep_thread_lists(slim, module->bias + segment->address, segment->memory_size, tids);
	}
}

static const struct module *first_named(const struct process *process, const char *stem)
{
	size_t length = strlen(stem);

	vec_each (module, &process->modules)
		if (strncmp((*module)->name, stem, length) == 0 &&
		    ((*module)->name[length] == '.' || (*module)->name[length] == '-'))
			return *module;
	return NULL;
}

/* The lists are in the dynamic linker since glibc 2.34, and were in libpthread. libc has the pointer to them. */
static void keep_threads(struct slim *slim)
{
	struct process *process = slim->process;
	uint64_t base = process_auxv(process, AT_BASE);
	const struct module *linker = base ? module_at(process, base) : process->executable;
	const struct module *libc = first_named(process, "libc"), *libpthread = first_named(process, "libpthread");
	struct map tids = {0};

	vec_each (thread, &process->threads)
		map_put(process->arena, &tids, (uint32_t)thread->tid, thread);
	if (linker)
		keep_library_data(slim, linker, &tids, true);
	if (libpthread)
		keep_library_data(slim, libpthread, &tids, true);
	if (libc)
		keep_library_data(slim, libc, &tids, false);
}

void slim_keep_for_debuggers(struct slim *slim)
{
	struct process *process = slim->process;
	const struct mapping *vdso = mapping_at(process, process_auxv(process, AT_SYSINFO_EHDR));

	if (vdso)
		slim_keep(slim, vdso->start, 0, min_u64(vdso->end - vdso->start, MAX_VDSO_SIZE));
	if (process->executable)
		keep_libraries(slim, process->executable);
	keep_threads(slim);
}
