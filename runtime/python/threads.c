#include "runtime/python/threads.h"

#include "base/limits.h"
#include "runtime/python/dicts.h"

enum {
	PTHREAD_SEARCHED_WORDS = 128, /* glibc keeps the thread's ID within these, on every machine */
	MUSL_FIRST_TID_WORD = 4,
	MUSL_LAST_TID_WORD = 6,
};

struct reading {
	struct python *python;
	struct python_threads *threads;
	struct map tids;    /* of the process's threads */
	struct map visited; /* every record of every list, so that a damaged one ends */
	size_t records;     /* those that are not frames */
};

/* False at the end of a list, and with a warning where it cannot go on. */
static bool visit(struct reading *reading, const char *record, uint64_t address)
{
	struct python *python = reading->python;

	if (!address)
		return false;
	if (reading->visited.count == LIMIT_FRAMES || reading->records == PYTHON_MAX_RECORDS) {
		warnings_add(python->process->warnings,
			     "%s: frames past the limit of %d, or of %d threads, are left out", python->version,
			     LIMIT_FRAMES, PYTHON_MAX_RECORDS);
		return false;
	}
	python->unreadable = 0;
	python_word(python, address, 0);
	if (python->unreadable || map_get(&reading->visited, address)) {
		python_warn(python, "Python frames", record, address);
		return false;
	}
	map_put(python->process->arena, &reading->visited, address, python);
	return true;
}

static int32_t tid_at(const struct reading *reading, uint64_t address)
{
	uint64_t tid;

	return memory_uint(reading->python->process, address, sizeof(int32_t), &tid) && map_get(&reading->tids, tid)
		       ? (int32_t)tid
		       : 0;
}

/* In glibc's record of a thread, the ID follows the two links of a list. musl's begins with its own address. */
static int32_t tid_of_pthread(const struct reading *reading, uint64_t pthread)
{
	struct python *python = reading->python;
	uint64_t word = python->process->encoding.word;
	int32_t tid;

	for (uint64_t links = pthread; pthread && links < pthread + PTHREAD_SEARCHED_WORDS * word; links += word)
		if ((tid = tid_at(reading, links + 2 * word)) &&
		    python_word(python, python_word(python, links, 0), 1) == links)
			return tid;
	for (uint64_t i = MUSL_FIRST_TID_WORD; i <= MUSL_LAST_TID_WORD && python_word(python, pthread, 0) == pthread;
	     i++)
		if ((tid = tid_at(reading, pthread + i * word)))
			return tid;
	return 0;
}

static void add_call(struct reading *reading, struct python_thread *thread, uint64_t address)
{
	vec_push(reading->python->process->arena, &reading->threads->calls, (struct python_call){address, thread});
}

/* Gives the call to the latest frames that have none. */
static void end_call(struct reading *reading, struct python_thread *thread, uint64_t call)
{
	for (size_t i = thread->steps.count; i-- && !thread->steps.at[i].call;)
		thread->steps.at[i].call = call;
	add_call(reading, thread, call);
}

/* In 3.11, a call runs the frames from its current one up to that of the call around it. */
static uint64_t end_calls_at(struct reading *reading, struct python_thread *thread, uint64_t call, uint64_t frame)
{
	struct python *python = reading->python;
	uint64_t outer;

	while (python->minor == 11 && (outer = python_get(python, call, PYTHON_CALL_OUTER)) &&
	       python_get(python, outer, PYTHON_CALL_FRAME) == frame && visit(reading, "call", call)) {
		end_call(reading, thread, call);
		call = outer;
	}
	return call;
}

static void read_frames(struct reading *reading, struct python_thread *thread)
{
	static const uint64_t is_generator = 0x20 | 0x80 | 0x200; /* CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR */
	struct python *python = reading->python;
	uint64_t call = python_get(python, thread->address, PYTHON_THREAD_CALL);
	uint64_t address =
		python_get(python, call, PYTHON_CALL_FRAME) ?: python_get(python, thread->address, PYTHON_THREAD_FRAME);

	for (; visit(reading, "frame", address); address = python_get(python, address, PYTHON_FRAME_OUTER)) {
		struct python_step step = {0};
		call = end_calls_at(reading, thread, call, address);
		enum python_frame_kind kind = python_frame_read(python, address, &step.frame);
		if (kind == PYTHON_FRAME_DAMAGED) {
			python_warn(python, "Python frames", "frame", address);
			break;
		}
		if (kind == PYTHON_FRAME_ENTRY)
			end_call(reading, thread, address);
		if (kind != PYTHON_FRAME_SHOWN)
			continue;
		step.is_parked = python->minor < 11 && thread->steps.count && python_operands_end(python, address) &&
				 python_get(python, step.frame.code->address, PYTHON_CODE_FLAGS) & is_generator;
		vec_push(python->process->arena, &thread->steps, step);
	}
	if (python->minor == 11 && call)
		end_call(reading, thread, call);
	/* The outermost record is no call's, and its link is never set. */
	uint64_t root = python_address(python, thread->address, PYTHON_THREAD_ROOT_CALL);
	for (; python->minor == 10 && call != root && visit(reading, "call", call);
	     call = python_get(python, call, PYTHON_CALL_OUTER))
		add_call(reading, thread, call);
}

static void add_thread(struct reading *reading, struct python_interpreter *interpreter, uint64_t address)
{
	struct python *python = reading->python;
	struct python_threads *threads = reading->threads;
	struct arena *arena = python->process->arena;
	struct python_thread *thread = arena_new(arena, struct python_thread);
	uint64_t tid = python_get(python, address, PYTHON_THREAD_TID);

	*thread =
		(struct python_thread){address, interpreter, .ident = python_get(python, address, PYTHON_THREAD_IDENT)};
	thread->tid = map_get(&reading->tids, tid) ? (int32_t)tid : tid_of_pthread(reading, thread->ident);
	read_frames(reading, thread);
	vec_push(arena, &threads->all, thread);
	map_put(arena, &threads->by_address, address, thread);
	struct python_thread_list *list = map_get(&threads->by_tid, (uint32_t)thread->tid);
	if (!list)
		map_put(arena, &threads->by_tid, (uint32_t)thread->tid,
			list = arena_new(arena, struct python_thread_list));
	vec_push(arena, list, thread);
}

static void add_interpreter(struct reading *reading, uint64_t address)
{
	struct python *python = reading->python;
	struct python_interpreter *interpreter = arena_new(python->process->arena, struct python_interpreter);

	*interpreter = (struct python_interpreter){
		.address = address,
		.id = python_get(python, address, PYTHON_INTERPRETER_ID),
		.gil = python_has(python, PYTHON_SHARED_GIL)
			       ? python_address(python, python->runtime, PYTHON_SHARED_GIL)
			       : python_get(python, address, PYTHON_INTERPRETER_GIL),
	};
	vec_push(python->process->arena, &reading->threads->interpreters, interpreter);
	for (uint64_t thread = python_get(python, address, PYTHON_INTERPRETER_THREADS);
	     visit(reading, "thread state", thread); thread = python_get(python, thread, PYTHON_THREAD_NEXT)) {
		if (python_get(python, thread, PYTHON_THREAD_INTERPRETER) != address) {
			python_warn(python, "Python frames", "thread state", thread);
			return;
		}
		reading->records++;
		add_thread(reading, interpreter, thread);
	}
}

struct python_threads *python_threads_read(struct python *python)
{
	struct arena *arena = python->process->arena;
	struct reading reading = {.python = python, .threads = arena_new(arena, struct python_threads)};

	vec_each (thread, &python->process->threads)
		if (thread->tid)
			map_put(arena, &reading.tids, (uint32_t)thread->tid, thread);
	for (uint64_t address = python_get(python, python->runtime, PYTHON_INTERPRETERS);
	     visit(&reading, "interpreter", address); address = python_get(python, address, PYTHON_INTERPRETER_NEXT)) {
		reading.records++;
		add_interpreter(&reading, address);
	}
	vec_sort_by_key(arena, &reading.threads->calls);
	return reading.threads;
}

uint64_t python_module(struct python *python, const struct python_interpreter *interpreter, const char *name)
{
	uint64_t modules = python_get(python, interpreter->address, PYTHON_INTERPRETER_MODULES);
	struct python_cursor cursor = python_dict(python, modules);

	if (cursor.failed)
		python_warn(python, "threads' names and asyncio's tasks", "list of modules", modules);
	return python_find(python, cursor, name);
}

const char *python_thread_name(struct python *python, const struct python_thread *thread)
{
	struct python_interpreter *interpreter = thread->interpreter;

	if (!interpreter->names_read) {
		uint64_t ident,
			active = python_attribute(python, python_module(python, interpreter, "threading"), "_active");
		for (struct python_cursor entry = python_dict(python, active); python_next(python, &entry);)
			if (python_unsigned(python, entry.key, &ident))
				map_put(python->process->arena, &interpreter->names, ident,
					arena_copy(python->process->arena, &entry.value, sizeof entry.value));
		interpreter->names_read = true;
	}
	const uint64_t *object = map_get(&interpreter->names, thread->ident);
	return object ? python_text(python, python_attribute(python, *object, "_name")) : NULL;
}

const struct python_thread *python_gil_holder(struct python *python, const struct python_threads *threads,
					      const struct python_interpreter *interpreter)
{
	if (python_get_signed(python, interpreter->gil, PYTHON_GIL_LOCKED) != 1)
		return NULL;
	return map_get(&threads->by_address, python_get(python, interpreter->gil, PYTHON_GIL_HOLDER));
}

/* The condition, or the first word of the mutex that follows it. */
bool python_gil_has_futex(const struct python *python, const struct python_interpreter *interpreter, uint64_t futex)
{
	return interpreter->gil && futex >= python_address(python, interpreter->gil, PYTHON_GIL_CONDITION) &&
	       futex <= python_address(python, interpreter->gil, PYTHON_GIL_MUTEX);
}
