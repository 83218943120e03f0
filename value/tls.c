/* The ABI fixes the place of the program's own block. For a library's, this reads the dynamic linker's lists, by the
 * descriptions of their fields that the GNU C library exports for debuggers. */
#include "value/tls.h"

#include "base/limits.h"
#include "base/text.h"
#include "elf/image.h"
#include "process/machines.h"
#include "symbolize/symbols.h"

enum {
	DESCRIBED_OFFSET = 8, /* where a field's description has its offset */
	MAX_CONTROL_SIZE = 256,
	MAP_DYNAMIC = 2,  /* the word of a link_map that points at the dynamic section */
	SLOT_WORDS = 2,   /* of a slot, and of the head of a list of them */
	VECTOR_WORDS = 2, /* of an entry in a thread's vector of blocks */
};

static const char unknown_place[] = "the C library does not say where this thread has it";

/* The first failure sticks. */
struct lookup {
	struct process *process;
	bool failed;
};

static uint64_t symbol(struct lookup *lookup, const char *name)
{
	struct process *process = lookup->process;
	uint64_t address = 0;

	vec_each (module, &process->modules)
		if (!address &&
		    (text_begins_with((*module)->name, "libc.") || text_begins_with((*module)->name, "libc-") ||
		     text_begins_with((*module)->name, "ld") || text_begins_with((*module)->name, "libpthread")))
			address = symbols_address(process, *module, name);
	return address || !process->executable ? address : symbols_address(process, process->executable, name);
}

static uint64_t number_at(struct lookup *lookup, uint64_t address, size_t size)
{
	uint64_t number = 0;

	lookup->failed |= !memory_uint(lookup->process, address, size, &number);
	return number;
}

static uint64_t word_at(struct lookup *lookup, uint64_t address, int64_t index)
{
	size_t word = lookup->process->encoding.word;

	return number_at(lookup, address + (uint64_t)index * word, word);
}

static uint64_t offset_of(struct lookup *lookup, const char *description)
{
	return number_at(lookup, symbol(lookup, description) + DESCRIBED_OFFSET, sizeof(uint32_t));
}

/* A variable of the dynamic linker's, which is a plain one in a static program. */
static uint64_t linker_variable(struct lookup *lookup, const char *name)
{
	uint64_t globals = symbol(lookup, "_rtld_global");

	if (!globals)
		return symbol(lookup, name);
	return globals + offset_of(lookup, arena_printf(lookup->process->arena, "_thread_db_rtld_global_%s", name));
}

/* Where the control block stands before the pointer, it is padded in ways that only its vector tells: the first
 * module's block lies right behind the pointer. */
static uint64_t pointer_behind(struct process *process, uint64_t descriptor_end)
{
	int64_t vector_at = (int64_t)process->machine->tls.vector_at;

	for (uint64_t pointer = descriptor_end; vector_at < 0 && pointer - descriptor_end <= MAX_CONTROL_SIZE;
	     pointer += process->encoding.word) {
		struct lookup lookup = {process, false};
		uint64_t block = word_at(&lookup, word_at(&lookup, pointer, vector_at), VECTOR_WORDS);
		if (!lookup.failed && block - pointer < MEMORY_PAGE_SIZE)
			return pointer;
	}
	return vector_at < 0 ? 0 : descriptor_end;
}

/* For a core without the register: by the lists of all threads' descriptors. */
static uint64_t pointer_by_id(struct process *process, int32_t tid)
{
	static const char *const lists[] = {"_dl_stack_user", "_dl_stack_used"};
	struct lookup lookup = {process, false};
	uint64_t link = offset_of(&lookup, "_thread_db_pthread_list"),
		 id = offset_of(&lookup, "_thread_db_pthread_tid");
	uint64_t size = number_at(&lookup, symbol(&lookup, "_thread_db_sizeof_pthread"), sizeof(uint32_t));

	for (size_t i = 0; i < COUNT_OF(lists) && !lookup.failed; i++) {
		uint64_t head = linker_variable(&lookup, lists[i]), node = word_at(&lookup, head, 0);
		for (size_t count = 0; node != head && count <= process->threads.count * 2 && !lookup.failed; count++) {
			if (number_at(&lookup, node - link + id, sizeof(uint32_t)) == (uint32_t)tid)
				return process->machine->tls.is_below ? node - link
								      : pointer_behind(process, node - link + size);
			node = word_at(&lookup, node, 0);
		}
	}
	return 0;
}

static uint64_t block_of_program(const struct machine *machine, const struct segment *segment, uint64_t pointer)
{
	uint64_t mask = max_u64(segment->alignment, 1) - 1;

	if (machine->tls.is_below)
		return pointer - segment->memory_size - (-(segment->memory_size + segment->address) & mask);
	uint64_t gap = (uint64_t)machine->tls.gap * machine->encoding.word;
	return pointer + gap + ((segment->address - gap) & mask);
}

struct slot {
	uint64_t id, generation, map;
};

static bool find_slot(struct lookup *lookup, uint64_t dynamic, struct slot *slot)
{
	uint64_t list = word_at(lookup, linker_variable(lookup, "_dl_tls_dtv_slotinfo_list"), 0);

	for (slot->id = 0; list && !lookup->failed; list = word_at(lookup, list, 1)) {
		uint64_t length = word_at(lookup, list, 0);
		lookup->failed |= !length;
		for (int64_t i = 1; (uint64_t)i <= length && !lookup->failed; i++, slot->id++) {
			slot->generation = word_at(lookup, list, i * SLOT_WORDS);
			slot->map = word_at(lookup, list, i * SLOT_WORDS + 1);
			if (slot->map && word_at(lookup, slot->map, MAP_DYNAMIC) == dynamic)
				return true;
			lookup->failed |= slot->id > LIMIT_MODULES;
		}
	}
	return false;
}

static const char *block_of_library(struct process *process, uint64_t dynamic, uint64_t pointer, uint64_t *block)
{
	const struct tls_layout *layout = &process->machine->tls;
	struct lookup lookup = {process, false};
	uint64_t none = word_mask(process->encoding);
	struct slot slot;

	if (!find_slot(&lookup, dynamic, &slot))
		return unknown_place;
	uint64_t offset = word_at(&lookup, slot.map + offset_of(&lookup, "_thread_db_link_map_l_tls_offset"), 0);
	if (!lookup.failed && offset && offset < none - 1) {
		*block = layout->is_below ? pointer - offset : pointer + offset;
		return NULL;
	}
	lookup.failed = false;
	/* The vector's length stands before it, and its first entry says how recent it is. */
	uint64_t vector = word_at(&lookup, pointer, layout->vector_at);
	bool is_current =
		slot.id <= word_at(&lookup, vector, -VECTOR_WORDS) && slot.generation <= word_at(&lookup, vector, 0);
	*block = is_current ? word_at(&lookup, vector, (int64_t)slot.id * VECTOR_WORDS) : 0;
	if (lookup.failed)
		return unknown_place;
	return *block && *block != none ? NULL : "this thread has not used the library's thread-local variables yet";
}

const char *tls_block(struct process *process, const struct thread *thread, struct module *module, uint64_t *block)
{
	const struct image *image = module_image(process, module);
	struct segments segments = image ? image->segments : module->segments;
	const struct segment *segment = elf_find_segment(segments, PT_TLS),
			     *dynamic = elf_find_segment(segments, PT_DYNAMIC);

	if (!process->machine)
		return arena_printf(process->arena,
				    "thread-local variables cannot be found on %s, which is not supported",
				    machines_describe(process));
	if (!thread || !segment || !process->machine->tls.is_known)
		return unknown_place;
	uint64_t pointer = thread_pointer(process, thread) ?: pointer_by_id(process, thread->tid);
	if (!pointer)
		return "the core does not hold the thread pointer";
	if (module != process->executable)
		return dynamic ? block_of_library(process, module->bias + dynamic->address, pointer, block)
			       : unknown_place;
	*block = block_of_program(process->machine, segment, pointer);
	return NULL;
}
