/* PHP 8. One thread runs the script, whose runs stand before execute_ex(). */
#include "runtime/php/stack.h"

#define LOOP "execute_ex"

enum {
	ANCHOR_LOOP,
	ANCHOR_GLOBALS, /* not in a build with thread safety */
	ANCHOR_MODULES,
	ANCHOR_COUNT,
};

/* Only the first module, Core, tells the version. These have been as they are since PHP 7. */
enum {
	TABLE_BUCKETS = 16,
	MODULE_INTERFACE = 4,
	MODULE_VERSION = 88,
};

struct instance {
	struct script_reader reader;
	uint64_t anchors[ANCHOR_COUNT];
	bool tried;
};

static void *attach(const struct runtime_host *host)
{
	if (!host->anchors[ANCHOR_LOOP] || !host->anchors[ANCHOR_MODULES])
		return NULL;
	struct instance *self = arena_new(host->process->arena, struct instance);

	self->reader = (struct script_reader){
		.process = host->process, .module = host->module, .title = "PHP", .language = "php"};
	memcpy(self->anchors, host->anchors, sizeof self->anchors);
	return self;
}

static bool is_open(struct instance *self)
{
	struct script_reader *reader = &self->reader;
	struct process *process = reader->process;
	uint64_t buckets, core, interface = 0, version;

	if (self->tried)
		return reader->fields;
	self->tried = true;
	if (memory_word(process, self->anchors[ANCHOR_MODULES] + TABLE_BUCKETS, &buckets) &&
	    memory_word(process, buckets, &core) &&
	    memory_uint(process, core + MODULE_INTERFACE, sizeof(uint32_t), &interface) &&
	    memory_word(process, core + MODULE_VERSION, &version))
		reader->version = memory_string(process, version, SCRIPT_MAX_VERSION_LENGTH);
	if (!self->anchors[ANCHOR_GLOBALS])
		script_refuse(reader, "was built with thread safety, which is not supported");
	return self->anchors[ANCHOR_GLOBALS] &&
	       php_choose_layout(reader, arena_printf(process->arena, "%u", (unsigned)interface));
}

static void add_frames(void *instance, struct task *task, struct frame_sink *out)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->reader;
	uint64_t globals = self->anchors[ANCHOR_GLOBALS];
	const struct report_frame *last = NULL;
	struct script_stack stack = {0};

	script_each_host (frame, task) {
		if (script_is_inside(reader, frame) && script_symbol_begins(frame, LOOP))
			vec_push(reader->process->arena, &stack.loops, frame);
		last = frame;
	}
	/* Without a loop, it may still be the thread: in compiled code, or in a function that C has called. */
	if (!last || (!stack.loops.count && task->thread->tid != reader->process->pid) || !is_open(self))
		return;
	const struct report_frame *marked = script_host_holding(reader, task, NULL, php_stack_mark(reader, globals));
	if (!marked && !stack.loops.count)
		return;
	php_read_stack(reader, globals, script_stack_moment(&stack, task), &stack);
	script_stack_place(reader, &stack, task, stack.split || !marked ? last : marked, out);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	return script_module_role(&((struct instance *)self)->reader, site);
}

const struct runtime runtime_php = {
	.name = "php",
	.anchors = (const char *const[]){[ANCHOR_LOOP] = LOOP,
					 [ANCHOR_GLOBALS] = "executor_globals",
					 [ANCHOR_MODULES] = "module_registry",
					 NULL},
	.attach = attach,
	.role_of = role_of,
	.add_frames = add_frames,
};
