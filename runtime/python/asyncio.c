#include "runtime/python/asyncio.h"

#include "base/limits.h"
#include "base/text.h"
#include "elf/image.h"
#include "runtime/python/dicts.h"
#include "runtime/python/lines.h"
#include "runtime/python/variables.h"

#include <inttypes.h>

enum {
	MAX_TASK_WORDS = 64,
	RESUME_KIND_MASK = 3, /* of the argument of RESUME, which follows each YIELD_VALUE */
	RESUME_AFTER_DELEGATION = 2,
};

/* The words of the section .AsyncioDebug, in which _asyncio states its offsets from 3.14 on. */
enum {
	STATED_TASK_NODE = 6,
	STATED_INTERPRETER_TASKS = 8,
	STATED_THREAD_TASKS = 12,
};

struct task_parts {
	uint64_t waiter, coroutine, name;
};

struct listing {
	struct python *python;
	const struct python_threads *threads;
	struct module *module;
	struct task_sink *out;
	struct map seen;    /* tasks, by address */
	struct map running; /* threads, by the address of each of their frames; filled when first needed */
	VEC(struct script_frame) frames;
	size_t frame_count; /* of all tasks */
	bool is_full;
};

/* No header has the structure of a task, and patch releases have changed it. In all of them, the future that it waits
 * for, its coroutine and its name come just before the last member that is a context. */
static bool find_parts(struct python *python, uint64_t task, struct task_parts *parts)
{
	const struct python_type *type = python_type_of(python, task);

	if (type->kind != KIND_TASK) {
		*parts = (struct task_parts){0, python_attribute(python, task, "_coro"),
					     python_attribute(python, task, "_name")};
		return parts->coroutine;
	}
	for (int64_t i = (int64_t)min_u64(type->base_size / python->process->encoding.word, MAX_TASK_WORDS); --i > 3;) {
		if (python_is(python, python_word(python, task, i), KIND_CONTEXT)) {
			*parts = (struct task_parts){python_word(python, task, i - 3), python_word(python, task, i - 2),
						     python_word(python, task, i - 1)};
			return true;
		}
	}
	return false;
}

/* The frame of a generator, or 0 once it has finished. */
static uint64_t frame_of(struct python *python, uint64_t generator, bool *is_running)
{
	int64_t state = python_get_signed(python, generator, PYTHON_GENERATOR_STATE);
	uint64_t frame = python->minor < 11 ? python_get(python, generator, PYTHON_GENERATOR_FRAME)
					    : python_address(python, generator, PYTHON_GENERATOR_FRAME);

	if (python->minor < 10) {
		*is_running = state;
		return frame;
	}
	if (python->minor == 10)
		state = python_get_signed(python, frame, PYTHON_FRAME_STATE);
	*is_running = frame && state == python_constant(python, PYTHON_STATE_EXECUTING);
	return state > python_constant(python, PYTHON_STATE_EXECUTING) ? 0 : frame;
}

/* Whether a suspended generator stands at `await` or `yield from`, and not at a plain `yield` or at its start. */
static bool is_delegating(struct python *python, uint64_t generator, const struct python_frame *frame)
{
	int64_t state = python_get_signed(python, generator, PYTHON_GENERATOR_STATE);
	uint64_t next = frame->instructions + (uint64_t)(frame->instruction + 1) * PYTHON_INSTRUCTION_SIZE;
	uint8_t instruction[PYTHON_INSTRUCTION_SIZE];

	if (python->minor >= 13)
		return state >= python_constant(python, PYTHON_STATE_DELEGATING);
	if (frame->instruction < 0 ||
	    memory_read(python->process, next, instruction, sizeof instruction) != MEMORY_PRESENT)
		return false;
	if (python->minor < 11)
		return instruction[0] == python_constant(python, PYTHON_OPCODE_YIELD_FROM);
	return state != python_constant(python, PYTHON_STATE_CREATED) &&
	       (instruction[1] & RESUME_KIND_MASK) >= RESUME_AFTER_DELEGATION;
}

static uint64_t awaited_by(struct python *python, uint64_t generator, const struct python_frame *frame)
{
	if (!is_delegating(python, generator, frame))
		return 0;
	uint64_t end = python_operands_end(python, frame->address);
	/* From 3.15 on, an index or a null lies on top of it. */
	uint64_t awaited = python_slot(python, end, -1) ?: python_slot(python, end, -2);
	for (unsigned i = 0; i < 2 && python_is(python, awaited, KIND_AWAITABLE); i++)
		awaited = python_word(python, python_address(python, awaited, PYTHON_OBJECT_BODY), 0);
	return awaited;
}

static void add_frame(struct listing *self, const struct python_frame *frame)
{
	vec_push(self->python->process->arena, &self->frames,
		 python_script_frame(self->python, frame, self->out->wants_args, self->out->wants_locals));
	self->frame_count++;
}

/* The frames of a running coroutine are the innermost of some thread. Returns that thread, or NULL. */
static const struct python_thread *add_running_frames(struct listing *self, uint64_t outermost)
{
	size_t count = 0;

	if (!self->running.count)
		vec_each (thread, &self->threads->all)
			vec_each (step, &(*thread)->steps)
				map_put(self->python->process->arena, &self->running, step->frame.address, *thread);
	const struct python_thread *thread = map_get(&self->running, outermost);
	while (thread && thread->steps.at[count++].frame.address != outermost)
		;
	while (count)
		add_frame(self, &thread->steps.at[--count].frame);
	return thread;
}

/* From the task's coroutine inward. Before 3.11, one that passes an exception on runs without being on a thread. */
static void add_chain(struct listing *self, uint64_t generator, struct task_record *record)
{
	struct python *python = self->python;
	const struct python_thread *thread;
	struct python_frame frame;
	uint64_t address, earlier = 0;
	bool is_running;

	while (python_is(python, generator, KIND_GENERATOR) && (address = frame_of(python, generator, &is_running))) {
		if (self->frame_count >= LIMIT_FRAMES)
			record->trouble = "the limit on frames is reached";
		else if (generator == earlier || python_frame_read(python, address, &frame) != PYTHON_FRAME_SHOWN)
			record->trouble = "a coroutine that it awaits is damaged";
		if (record->trouble)
			return;
		if (is_running && (thread = add_running_frames(self, address))) {
			record->tid = thread->tid;
			return;
		}
		add_frame(self, &frame);
		if (is_running && (python->minor > 10 || !python_operands_end(python, address))) {
			record->trouble = "the thread that runs it was not found";
			return;
		}
		/* Comparing with the latest whose depth is a power of two finds any circle. */
		earlier = self->frames.count & (self->frames.count - 1) ? earlier : generator;
		generator = awaited_by(python, generator, &frame);
	}
}

static void reverse(struct script_frame *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct script_frame outer = frames[i];
		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = outer;
	}
}

/* From 3.12 on, a task that was given no name has only its number. */
static const char *name_of(struct python *python, uint64_t name)
{
	uint64_t number;

	return python_unsigned(python, name, &number) ? arena_printf(python->process->arena, "Task-%" PRIu64, number)
						      : python_text(python, name);
}

/* False if the object is not a task, or has been seen. */
static bool add_task(struct listing *self, uint64_t task)
{
	struct python *python = self->python;
	struct task_record record = {.kind = "asyncio", .id = task, .id_is_address = true, .state = "pending"};
	struct task_parts parts;
	bool is_running = false;

	if (self->seen.count == PYTHON_MAX_RECORDS)
		warnings_add(python->process->warnings, "%s: asyncio's tasks past the limit of %d are left out",
			     python->version, PYTHON_MAX_RECORDS);
	self->is_full |= self->seen.count == PYTHON_MAX_RECORDS;
	if (self->is_full || map_get(&self->seen, task) || !find_parts(python, task, &parts))
		return false;
	map_put(python->process->arena, &self->seen, task, python);
	bool is_python = python_is(python, parts.coroutine, KIND_GENERATOR);
	uint64_t frame = is_python ? frame_of(python, parts.coroutine, &is_running) : 0;
	if (is_python ? !frame : !parts.waiter)
		return true;
	self->frames.count = 0;
	record.trouble = is_python ? NULL : "its coroutine is not written in Python";
	add_chain(self, parts.coroutine, &record);
	reverse(self->frames.at, self->frames.count);
	record.state = is_running ? "running" : record.state;
	record.name = name_of(python, parts.name);
	record.interpreter = self->module;
	record.frames = self->frames.at;
	record.frame_count = self->frames.count;
	self->is_full = !self->out->add(self->out, &record);
	return true;
}

/* A set of tasks, or a weakref.WeakSet of them. */
static void add_set(struct listing *self, uint64_t set)
{
	struct python *python = self->python;
	struct python_cursor entry =
		python_set(python, python_is(python, set, KIND_SET) ? set : python_attribute(python, set, "data"));

	while (!self->is_full && python_next(python, &entry)) {
		uint64_t task = python_is(python, entry.key, KIND_WEAKREF)
					? python_get(python, entry.key, PYTHON_WEAKREF_TARGET)
					: entry.key;
		entry.failed |= python_is(python, task, KIND_NOT_AN_OBJECT);
		add_task(self, task);
	}
	if (entry.failed)
		python_warn(python, "asyncio's tasks", "set", set);
}

/* A circular list, whose nodes lie within the tasks and begin with the link to the next. */
static void add_list(struct listing *self, uint64_t head, uint64_t node_offset)
{
	struct python *python = self->python;

	for (uint64_t node = python_word(python, head, 0); node != head; node = python_word(python, node, 0)) {
		python->unreadable = 0;
		if (python_is(python, node - node_offset, KIND_TASK) && add_task(self, node - node_offset))
			continue;
		if (!self->is_full)
			python_warn(python, "asyncio's tasks", "link", node);
		return;
	}
}

/* The address of .AsyncioDebug, or 0. _asyncio is a module of its own, or is built into the interpreter. */
static uint64_t find_stated_offsets(struct process *process, const struct module *interpreter)
{
	vec_each (module, &process->modules) {
		if (*module != interpreter && !text_begins_with((*module)->name, "_asyncio."))
			continue;
		const struct image *image = module_image(process, *module);
		const struct section *section = image ? image_section(image, ".AsyncioDebug") : NULL;
		if (section)
			return section->address + (*module)->bias;
	}
	return 0;
}

static void add_lists(struct listing *self, const struct python_interpreter *interpreter)
{
	struct python *python = self->python;
	uint64_t stated = find_stated_offsets(python->process, self->module),
		 node = python_word(python, stated, STATED_TASK_NODE);

	if (!node) {
		warnings_add(python->process->warnings,
			     "%s: asyncio's tasks are missing, as the file of _asyncio was not found", python->version);
		return;
	}
	for (size_t i = 0; i < self->threads->all.count && python_spend(python, 1); i++)
		if (self->threads->all.at[i]->interpreter == interpreter)
			add_list(self,
				 self->threads->all.at[i]->address + python_word(python, stated, STATED_THREAD_TASKS),
				 node);
	add_list(self, interpreter->address + python_word(python, stated, STATED_INTERPRETER_TASKS), node);
}

void python_list_tasks(struct python *python, const struct python_threads *threads, struct module *module,
		       struct task_sink *out)
{
	static const char *const sets[] = {"_all_tasks", "_scheduled_tasks", "_eager_tasks"};
	struct listing self = {.python = python, .threads = threads, .module = module, .out = out};

	vec_each (interpreter, &threads->interpreters) {
		uint64_t tasks = python_module(python, *interpreter, "asyncio.tasks");
		if (!tasks)
			continue;
		/* From 3.14 on, the sets have only the tasks that are not of the built-in class. */
		if (python->minor >= 14 && python_attribute(python, tasks, "_CTask"))
			add_lists(&self, *interpreter);
		for (size_t i = 0; i < COUNT_OF(sets); i++)
			add_set(&self, python_attribute(python, tasks, sets[i]));
	}
}
