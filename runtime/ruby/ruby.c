/* Ruby (CRuby). A thread's context is found through its native frames, and its runs stand before vm_exec_core(). */
#include "elf/image.h"
#include "runtime/ruby/objects.h"
#include "runtime/ruby/stack.h"
#include "runtime/task_sink.h"

enum {
	ANCHOR_VERSION,
	ANCHOR_INTERFACE, /* three numbers */
};

struct instance {
	struct ruby ruby;
	uint64_t version, interface;
	bool tried;
	VEC(uint64_t) running; /* the contexts that native threads run */
	struct map listed;     /* those, and all that are tasks */
};

struct search {
	struct ruby *ruby;
	const struct task *task;
	uint64_t context;
	const struct report_frame *marked;
};

static void *attach(const struct runtime_host *host)
{
	struct instance instance = {
		.ruby.reader = {.process = host->process, .module = host->module, .title = "Ruby", .language = "ruby"},
		.version = host->anchors[ANCHOR_VERSION],
		.interface = host->anchors[ANCHOR_INTERFACE],
	};

	return instance.version && instance.interface ? arena_copy(host->process->arena, &instance, sizeof instance)
						      : NULL;
}

static bool is_open(struct instance *self)
{
	struct script_reader *reader = &self->ruby.reader;
	struct process *process = reader->process;
	uint64_t major = 0, minor = 0;

	if (self->tried)
		return reader->fields;
	self->tried = true;
	reader->version = memory_string(process, self->version, SCRIPT_MAX_VERSION_LENGTH);
	memory_uint(process, self->interface, sizeof(int32_t), &major);
	memory_uint(process, self->interface + sizeof(int32_t), sizeof(int32_t), &minor);
	if (!ruby_choose_layout(&self->ruby, arena_printf(process->arena, "%u.%u", (unsigned)major, (unsigned)minor)))
		return false;
	const struct section *data = image_section(module_image(process, reader->module), ".data");
	if (data)
		self->ruby.symbols = ruby_find_symbols(reader, reader->module->bias + data->address,
						       reader->module->bias + data->address + data->size);
	return true;
}

static bool is_own_context(void *data, uint64_t word, uint64_t slot)
{
	struct search *search = data;
	uint64_t mark = ruby_context_mark(search->ruby, word);

	(void)slot;
	search->context = word;
	search->marked = mark ? script_host_holding(&search->ruby->reader, search->task, NULL, mark) : NULL;
	return search->marked;
}

/* Compiled code stands in for the loop, unless the loop has called it. */
static void find_loops(struct ruby *ruby, const struct task *task, uint64_t context, struct script_stack *stack)
{
	struct script_function loop = script_function_at(&ruby->reader, ruby_loop_address(ruby, context));
	bool follows_compiled = false;

	script_each_host (frame, task) {
		bool compiled = script_is_compiled(&ruby->reader, frame);
		bool runs = compiled || frame->site->pc - loop.start < loop.size;
		if (runs && !follows_compiled)
			vec_push(ruby->reader.process->arena, &stack->loops, frame);
		follows_compiled = compiled;
	}
}

static void add_frames(void *instance, struct task *task, struct frame_sink *out)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->ruby.reader;
	struct search search = {.ruby = &self->ruby, .task = task};
	struct script_stack stack = {0};
	bool runs_script = false;

	script_each_host (frame, task) {
		runs_script |= script_symbol_begins(frame, "ruby_run_node");
		if (script_may_hold_state(reader, task, frame) && is_open(self) &&
		    script_search_frame(reader, task, frame, is_own_context, &search))
			break;
	}
	if (!search.marked) {
		if (runs_script && reader->fields)
			script_misfit(reader);
		return;
	}
	vec_push(reader->process->arena, &self->running, search.context);
	map_put(reader->process->arena, &self->listed, search.context, self);
	find_loops(&self->ruby, task, search.context, &stack);
	ruby_read_stack(&self->ruby, search.context, script_stack_moment(&stack, task), &stack);
	script_stack_place(reader, &stack, task, search.marked, out);
	task->report.name = ruby_thread_name(&self->ruby, search.context) ?: task->report.name;
}

static bool add_task(struct ruby *ruby, uint64_t context, struct task_sink *out)
{
	struct arena *arena = ruby->reader.process->arena;
	struct script_stack stack = {0};
	VEC(struct script_frame) frames = {0};

	ruby_read_stack(ruby, context, (struct script_moment){0}, &stack);
	vec_each (call, &stack.calls)
		vec_push(arena, &frames, (struct script_frame){.location = call->location, .roles = call->roles});
	return out->add(out, &(struct task_record){.kind = "ruby-thread",
						   .id = context,
						   .id_is_address = true,
						   .name = ruby_thread_name(ruby, context),
						   .frames = frames.at,
						   .frame_count = stack.damaged ? 0 : frames.count,
						   .interpreter = ruby->reader.module,
						   .trouble = stack.damaged ? "its stack is damaged" : NULL});
}

/* From 3.3 on, threads that wait need no native ones. */
static void add_tasks(void *instance, const struct tasks *threads, struct task_sink *out)
{
	struct instance *self = instance;
	struct map passed = {0};

	(void)threads;
	vec_each (running, &self->running) {
		struct ruby_round round = {0};
		for (uint64_t context;
		     !map_get(&passed, *running) && (context = ruby_next_context(&self->ruby, *running, &round));) {
			bool is_new = !map_get(&self->listed, context);
			map_put(self->ruby.reader.process->arena, &passed, context, self);
			map_put(self->ruby.reader.process->arena, &self->listed, context, self);
			if (is_new && !add_task(&self->ruby, context, out))
				return;
		}
	}
}

static unsigned role_of(void *self, const struct report_site *site)
{
	return script_module_role(&((struct instance *)self)->ruby.reader, site);
}

const struct runtime runtime_ruby = {
	.name = "ruby",
	.anchors =
		(const char *const[]){[ANCHOR_VERSION] = "ruby_version", [ANCHOR_INTERFACE] = "ruby_api_version", NULL},
	.attach = attach,
	.role_of = role_of,
	.add_frames = add_frames,
	.tasks = add_tasks,
};
