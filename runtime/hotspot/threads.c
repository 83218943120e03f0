#include "runtime/hotspot/threads.h"

#include "base/limits.h"

/* The bits of a Thread's status, which JVMTI defines. */
enum {
	STATUS_TIMED = 0x20,
	STATUS_PARKED = 0x200,
	STATUS_BLOCKED = 0x400,
};

enum {
	ANONYMOUS_OWNER = 1, /* of a monitor: a thread that has the object on its stack of locks */
	MAX_LOCK_STACK = 64,
	FIRST_WITH_HANDLES = 16, /* the version from which threads and monitors refer to their objects by handles */
};

struct vm_threads {
	VEC(uint64_t) all;
	struct map by_tid;
	struct map owners; /* the ID, by monitor */
};

static int32_t tid_of(const struct vm *vm, uint64_t thread)
{
	return thread ? (int32_t)vm_read(vm, vm_read(vm, thread, "Thread::_osthread"), "OSThread::_thread_id") : 0;
}

static const struct vm_threads *threads_of(struct vm *vm)
{
	if (vm->threads)
		return vm->threads;
	struct vm_threads *threads = vm->threads = arena_new(vm->arena, struct vm_threads);
	uint64_t list = vm_read(vm, 0, "ThreadsSMRSupport::_java_thread_list"),
		 thread = vm_read(vm, 0, "Threads::_thread_list");
	uint64_t count =
		list ? vm_read(vm, list, "ThreadsList::_length") : vm_read(vm, 0, "Threads::_number_of_threads");

	for (uint64_t i = 0; i < min_u64(count, LIMIT_THREADS); i++) {
		if (list)
			thread = vm_word(vm, vm_read(vm, list, "ThreadsList::_threads") + i * VM_WORD);
		if (!thread)
			break;
		vec_push(vm->arena, &threads->all, thread);
		thread = vm_read(vm, thread, "JavaThread::_next");
	}
	vec_each (entry, &threads->all)
		map_put(vm->arena, &threads->by_tid, (uint32_t)tid_of(vm, *entry), entry);
	return threads;
}

uint64_t threads_find(struct vm *vm, int32_t tid)
{
	const uint64_t *thread = map_get(&threads_of(vm)->by_tid, (uint32_t)tid);

	return thread ? *thread : 0;
}

static uint64_t object_in(struct vm *vm, uint64_t holder, const char *field)
{
	uint64_t address = vm_address(vm, holder, field);

	return vm->version >= FIRST_WITH_HANDLES ? objects_handle(vm, address) : objects_root(vm, address);
}

uint64_t threads_object(struct vm *vm, uint64_t thread)
{
	uint64_t object = thread && objects_is_readable(vm) ? object_in(vm, thread, "JavaThread::_threadObj") : 0;

	return object && objects_number(vm, object, "eetop", VM_WORD) == thread ? object : 0;
}

int32_t threads_tid_of(struct vm *vm, uint64_t object)
{
	if (objects_is_a(vm, object, "java.lang.VirtualThread"))
		object = objects_object(vm, object, "carrierThread");
	return tid_of(vm, objects_number(vm, object, "eetop", VM_WORD));
}

uint64_t threads_mounted(struct vm *vm, uint64_t thread)
{
	uint64_t object = threads_object(vm, thread) ? object_in(vm, thread, "JavaThread::_vthread") : 0;

	return objects_is_a(vm, object, "java.lang.VirtualThread") ? object : 0;
}

static bool has_on_lock_stack(struct vm *vm, uint64_t thread, uint64_t object)
{
	uint64_t stack = vm_address(vm, thread, "JavaThread::_lock_stack");
	uint64_t slot = vm_address(vm, stack, "LockStack::_base[0]"),
		 end = thread + vm_read(vm, stack, "LockStack::_top");

	for (size_t i = 0; stack && slot < end && i < MAX_LOCK_STACK; i++, slot += VM_WORD) {
		/* No collector colors these. */
		if (vm_word(vm, slot) == object || objects_root(vm, slot) == object)
			return true;
	}
	return false;
}

/* A monitor names its owner by the JavaThread, by a record on its stack, by its number, or not at all. */
static int32_t find_owner(struct vm *vm, uint64_t monitor, uint64_t object)
{
	uint64_t owner = vm_read(vm, monitor, "ObjectMonitor::_owner");
	uint64_t record = owner == ANONYMOUS_OWNER ? vm_read(vm, monitor, "ObjectMonitor::_stack_locker") : owner;

	vec_each (thread, &threads_of(vm)->all) {
		uint64_t base = vm_read(vm, *thread, "JavaThread::_stack_base");
		if (owner == ANONYMOUS_OWNER
			    ? has_on_lock_stack(vm, *thread, object)
			    : owner && (owner == *thread ||
					owner == vm_read(vm, *thread, "JavaThread::_monitor_owner_id")))
			return tid_of(vm, *thread);
		if (record < base && base - record <= vm_read(vm, *thread, "JavaThread::_stack_size"))
			return tid_of(vm, *thread);
	}
	return 0;
}

static int32_t owner_of(struct vm *vm, uint64_t monitor, uint64_t object)
{
	int32_t *owner = map_get(&vm->threads->owners, monitor);

	if (!owner) {
		owner = arena_new(vm->arena, int32_t);
		*owner = find_owner(vm, monitor, object);
		map_put(vm->arena, &vm->threads->owners, monitor, owner);
	}
	return *owner;
}

static bool is_in(const struct task *task, const char *method)
{
	vec_each (frame, &task->report.frames) {
		if (frame->scripted && frame->site->function && strcmp(frame->site->function, method) == 0)
			return true;
		if (frame->scripted && !(frame->site->roles & ROLE_LIBRARY))
			break;
	}
	return false;
}

static void describe(struct vm *vm, const char *kind, uint64_t object, struct wait *wait)
{
	const char *class_name = method_class_name(vm, objects_class_of(vm, object));

	wait->kind = kind;
	wait->address = object;
	wait->remark = class_name ? arena_printf(vm->arena, "a %s", class_name) : NULL;
}

static bool wait_for_monitor(struct vm *vm, const struct task *task, uint64_t thread, uint64_t status,
			     struct wait *wait)
{
	uint64_t entered = vm_read(vm, thread, "JavaThread::_current_pending_monitor");
	uint64_t monitor = entered ?: vm_read(vm, thread, "JavaThread::_current_waiting_monitor");
	uint64_t object = monitor ? object_in(vm, monitor, "ObjectMonitor::_object") : 0;

	if (!object)
		return false;
	/* A thread that has been notified needs the monitor back. */
	if (entered || status & STATUS_BLOCKED) {
		int32_t owner = owner_of(vm, monitor, object);
		describe(vm, "monitor", object, wait);
		wait->owner = owner == task->report.tid ? 0 : owner;
		return true;
	}
	wait->timed = status & STATUS_TIMED;
	if (is_in(task, "java.lang.Thread.join") && (wait->owner = threads_tid_of(vm, object)))
		wait->kind = "join";
	else
		describe(vm, "condition", object, wait);
	return true;
}

static bool wait_for_blocker(struct vm *vm, const struct task *task, uint64_t blocker, struct wait *wait)
{
	static const char *const kinds[][2] = {
		{"java.util.concurrent.locks.ReentrantReadWriteLock$Sync", "rwlock"},
		{"java.util.concurrent.locks.StampedLock", "rwlock"},
		{"java.util.concurrent.Semaphore$Sync", "semaphore"},
		{"java.util.concurrent.CountDownLatch$Sync", "barrier"},
		{"java.util.concurrent.locks.AbstractOwnableSynchronizer", "mutex"},
		{"java.lang.Object", "condition"},
	};

	for (size_t i = 0; i < COUNT_OF(kinds) && !wait->kind; i++)
		if (objects_is_a(vm, blocker, kinds[i][0]))
			describe(vm, kinds[i][1], blocker, wait);
	if (objects_is_a(vm, blocker, "java.util.concurrent.locks.AbstractOwnableSynchronizer"))
		wait->owner = threads_tid_of(vm, objects_object(vm, blocker, "exclusiveOwnerThread"));
	if (wait->owner == task->report.tid)
		wait->owner = 0;
	return wait->kind;
}

bool threads_wait(struct vm *vm, const struct task *task, struct wait *wait)
{
	uint64_t thread = threads_find(vm, task->report.tid), object = threads_object(vm, thread);

	if (!object)
		return false;
	uint64_t status = objects_number(vm, objects_object(vm, object, "holder") ?: object, "threadStatus", 4);
	if (wait_for_monitor(vm, task, thread, status, wait))
		return true;
	wait->timed = status & STATUS_TIMED;
	return status & STATUS_PARKED &&
	       wait_for_blocker(vm, task, objects_object(vm, threads_mounted(vm, thread) ?: object, "parkBlocker"),
				wait);
}
