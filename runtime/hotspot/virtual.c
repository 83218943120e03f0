#include "runtime/hotspot/virtual.h"

#include "runtime/hotspot/code.h"
#include "runtime/script_reader.h"

#define THREAD_CLASS "vmClasses::_klasses[static_cast<int>(vmClassID::Thread_klass_knum)]"
#define FIRST_FRAME "jdk.internal.vm.Continuation.enter"

enum {
	MAX_CLASSES = 1 << 16,   /* that are searched for one by its name */
	MAX_CHUNKS = 1 << 12,    /* of one virtual thread's stack */
	MAX_MAP_WORK = 16 << 20, /* buckets and nodes of the sets that hold virtual threads */
	MAX_FRAMES = 1 << 20,    /* of one virtual thread */
	SUSPENDED = 1 << 8,      /* a flag beside the state */
	FIRST_WITH_VIRTUAL_THREADS = 21,
};

struct listing {
	struct vm *vm;
	struct task_sink *out;
	uint64_t klass; /* VirtualThread */
	struct map seen, by_tid;
	managed_frames frames;
	size_t work;
	bool full;
};

/* The frames of a chunk lie as on a stack, but an interpreted one has distances in words where it had addresses. */
static bool push_chunk(struct vm *vm, uint64_t chunk, managed_frames *frames)
{
	uint64_t header = vm_read(vm, objects_class_of(vm, chunk), "Klass::_layout_helper") & ~(uint64_t)(VM_WORD - 1);
	uint64_t sp = chunk + header + objects_number(vm, chunk, "sp", 4) * VM_WORD, own_sp = sp;
	uint64_t bottom = chunk + header + objects_number(vm, chunk, "bottom", 4) * VM_WORD;

	while (own_sp < bottom && frames->count < MAX_FRAMES) {
		uint64_t pc = vm_word(vm, sp - VM_WORD) & vm->process->code_mask, link = sp - FRAME_END;
		const struct code_blob *blob = code_blob_at(vm, pc - 1);
		if (blob && blob->kind == BLOB_INTERPRETER) {
			uint64_t fp = link + vm_word(vm, link) * VM_WORD;
			uint64_t variables =
				vm_word(vm, fp + (uint64_t)(int64_t)(vm->machine->bytecode_slot + 1) * VM_WORD);
			int64_t offset;
			const struct java_method *method = fp >= sp ? code_interpreted(vm, fp, &offset) : NULL;
			if (!method)
				return false;
			method_push(vm, method, offset, frames);
			if (fp + (variables + 1) * VM_WORD >= bottom)
				return true;
			own_sp = fp + vm_word(vm, fp + (uint64_t)FRAME_SENDER_SP) * VM_WORD;
			sp = fp + FRAME_END;
			continue;
		}
		if (!blob || !blob->frame_size || own_sp + blob->frame_size <= sp ||
		    (blob->kind == BLOB_METHOD &&
		     !code_push_compiled(vm, blob, code_original_pc(vm, blob, pc, own_sp), frames)))
			return false;
		sp = own_sp += blob->frame_size;
	}
	return own_sp >= bottom;
}

const char *virtual_push_frames(struct vm *vm, uint64_t thread_object, managed_frames *frames)
{
	uint64_t chunk = objects_object(vm, objects_object(vm, thread_object, "cont"), "tail");

	for (size_t i = 0; chunk; i++, chunk = objects_object(vm, chunk, "parent")) {
		if (i < MAX_CHUNKS && objects_is_a(vm, chunk, "jdk.internal.vm.StackChunk") &&
		    push_chunk(vm, chunk, frames))
			continue;
		if (i == MAX_CHUNKS || frames->count >= MAX_FRAMES)
			return arena_printf(vm->arena, "it is past the limit of %d frames, or of %d chunks of them",
					    MAX_FRAMES, MAX_CHUNKS);
		return "its frames on the heap cannot be read further";
	}
	return NULL;
}

/* The numbers differ between versions, so the class's own constants name them. */
static const char *state_of(const struct listing *listing, uint64_t thread)
{
	static const char *const states[] = {
		"PARKED",        "TIMED_PARKED", "RUNNING", "BLOCKED",       "WAIT",     "TIMED_WAIT",   "RUNNABLE",
		"UNPARKED",      "UNBLOCKED",    "YIELDED", "STARTED",       "PINNED",   "TIMED_PINNED", "PARKING",
		"TIMED_PARKING", "BLOCKING",     "WAITING", "TIMED_WAITING", "YIELDING", "TERMINATED"};
	uint64_t state = objects_number(listing->vm, thread, "state", 4) & ~(uint64_t)SUSPENDED;

	for (size_t i = 0; i < COUNT_OF(states) && state; i++)
		if (objects_static_number(listing->vm, listing->klass, states[i], 4) == state)
			return states[i];
	return state ? NULL : "NEW";
}

/* A mounted one has the carrier's frames down to the first of the continuation. */
static void take_from_carrier(const struct task *carrier, struct task_record *record)
{
	vec_each (frame, &carrier->report.frames) {
		if (frame->scripted && frame->site->function && strcmp(frame->site->function, FIRST_FRAME) == 0) {
			record->on_thread = carrier->report.frames.at;
			record->frame_count = (size_t)(frame - record->on_thread) + 1;
			return;
		}
	}
	record->trouble = "it is being put on a thread or taken off";
}

static void add_thread(struct listing *listing, uint64_t thread)
{
	struct vm *vm = listing->vm;

	if (!thread || objects_class_of(vm, thread) != listing->klass || map_get(&listing->seen, thread))
		return;
	map_put(vm->arena, &listing->seen, thread, listing);
	const char *name = objects_string(vm, objects_object(vm, thread, "name"));
	struct task_record record = {.kind = "virtual-thread",
				     .id = objects_number(vm, thread, "tid", VM_WORD),
				     .name = name && *name ? name : NULL,
				     .state = state_of(listing, thread),
				     .tid = threads_tid_of(vm, thread)};
	const struct task *carrier = map_get(&listing->by_tid, (uint32_t)record.tid);
	if (carrier) {
		take_from_carrier(carrier, &record);
	} else if (record.tid) {
		record.trouble = "its thread was not walked";
	} else {
		listing->frames.count = 0;
		record.trouble = virtual_push_frames(vm, thread, &listing->frames);
		record.frames = listing->frames.at;
		record.frame_count = listing->frames.count;
	}
	listing->full = !listing->out->add(listing->out, &record);
}

static bool may_go_on(struct listing *listing)
{
	if (++listing->work == MAX_MAP_WORK)
		warnings_add(listing->vm->process->warnings,
			     "the search for virtual threads stops at the limit of %d entries", MAX_MAP_WORK);
	return listing->work < MAX_MAP_WORK && !listing->full;
}

/* Of a ConcurrentHashMap's set of keys. While that grows, some keys are only in the next table. */
static void each_key(struct listing *listing, uint64_t set, void (*visit)(struct listing *, uint64_t))
{
	static const char *const tables[] = {"table", "nextTable"};
	struct vm *vm = listing->vm;
	uint64_t map = objects_object(vm, set, "map");

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		uint64_t table = objects_object(vm, map, tables[i]), length = objects_length(vm, table);
		for (uint64_t bucket = 0; bucket < length && may_go_on(listing); bucket++) {
			uint64_t node = objects_element(vm, table, bucket);
			struct script_chain chain = {0};
			/* A bucket that has become a tree keeps its list. */
			for (node = objects_object(vm, node, "first") ?: node;
			     script_chain_follows(&chain, node) && may_go_on(listing);
			     node = objects_object(vm, node, "next"))
				visit(listing, objects_object(vm, node, "key"));
			if (chain.circular)
				warnings_add(vm->process->warnings,
					     "a list of virtual threads runs in a circle, so some may be missing");
		}
	}
}

static void add_container(struct listing *listing, uint64_t reference)
{
	uint64_t container = objects_object(listing->vm, reference, "referent");

	each_key(listing, objects_object(listing->vm, container, "threads"), add_thread);
	each_key(listing, objects_object(listing->vm, container, "virtualThreads"), add_thread);
}

static uint64_t find_class(struct vm *vm, uint64_t klass, const char *link, const char *name)
{
	for (size_t i = 0; klass && i < MAX_CLASSES; i++, klass = vm_read(vm, klass, link))
		if (strcmp(method_class_name(vm, klass) ?: "", name) == 0)
			return klass;
	if (klass)
		warnings_add(vm->process->warnings, "the search for virtual threads stops at the limit of %d classes",
			     MAX_CLASSES);
	return 0;
}

static uint64_t find_subclass(struct vm *vm, uint64_t klass, const char *name)
{
	return find_class(vm, vm_read(vm, klass, "Klass::_subklass"), "Klass::_next_sibling", name);
}

void virtual_list(struct vm *vm, const struct tasks *threads, struct task_sink *out)
{
	if (vm->version < FIRST_WITH_VIRTUAL_THREADS || !objects_is_readable(vm))
		return;
	uint64_t base = find_subclass(vm, vm_read(vm, 0, THREAD_CLASS), "java.lang.BaseVirtualThread");
	struct listing listing = {.vm = vm, .out = out, .klass = find_subclass(vm, base, "java.lang.VirtualThread")};
	if (!objects_static_object(vm, listing.klass, "DEFAULT_SCHEDULER"))
		return;

	vec_each (task, threads)
		map_put(vm->arena, &listing.by_tid, (uint32_t)task->report.tid, task);
	vec_each (task, threads)
		add_thread(&listing, threads_mounted(vm, threads_find(vm, task->report.tid)));

	uint64_t classes =
		vm_read(vm, vm_read(vm, listing.klass, "Klass::_class_loader_data"), "ClassLoaderData::_klasses");
	uint64_t containers = find_class(vm, classes, "Klass::_next_link", "jdk.internal.vm.ThreadContainers");
	uint64_t root = objects_static_object(vm, containers, "ROOT_CONTAINER");
	uint64_t tracked = objects_static_object(vm, objects_class_of(vm, root), "VTHREADS");
	if (root && !tracked)
		warnings_add(vm->process->warnings, "jdk.trackAllThreads is off, so virtual threads outside an "
						    "executor are listed only if they run");
	each_key(&listing, tracked, add_thread);
	each_key(&listing, objects_static_object(vm, containers, "CONTAINER_REGISTRY"), add_container);
}
