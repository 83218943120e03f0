/* Perl 5. Each thread has an interpreter of its own, whose runs stand before Perl_runops_standard(). */
#include "runtime/perl/stack.h"

enum {
	ANCHOR_VERSION,
	ANCHOR_SUBVERSION,
	ANCHOR_INTERPRETER,
	ANCHOR_THREAD_KEY,
	ANCHOR_COUNT,
};

struct instance {
	struct script_reader reader;
	uint64_t anchors[ANCHOR_COUNT];
	bool tried;
};

struct search {
	struct script_reader *reader;
	const struct task *task;
	uint64_t interpreter;
	const struct report_frame *marked;
};

static void *attach(const struct runtime_host *host)
{
	if (!host->anchors[ANCHOR_VERSION] || !host->anchors[ANCHOR_INTERPRETER])
		return NULL;
	struct instance *self = arena_new(host->process->arena, struct instance);

	self->reader = (struct script_reader){
		.process = host->process, .module = host->module, .title = "Perl", .language = "perl"};
	memcpy(self->anchors, host->anchors, sizeof self->anchors);
	return self;
}

static bool is_open(struct instance *self)
{
	struct script_reader *reader = &self->reader;
	uint64_t version = 0, subversion = 0;

	if (self->tried)
		return reader->fields;
	self->tried = true;
	memory_uint(reader->process, self->anchors[ANCHOR_VERSION], 1, &version);
	memory_uint(reader->process, self->anchors[ANCHOR_SUBVERSION], 1, &subversion);
	const char *key = arena_printf(reader->process->arena, "5.%u", (unsigned)version);
	reader->version = arena_printf(reader->process->arena, "%s.%u", key, (unsigned)subversion);
	if (!self->anchors[ANCHOR_THREAD_KEY])
		script_refuse(reader, "was built without threads, which is not supported");
	return self->anchors[ANCHOR_THREAD_KEY] && perl_choose_layout(reader, key);
}

static bool is_own_interpreter(void *data, uint64_t word, uint64_t slot)
{
	struct search *search = data;
	uint64_t jump = perl_first_jump(search->reader, word);

	(void)slot;
	search->interpreter = word;
	search->marked = jump ? script_host_holding(search->reader, search->task, NULL, jump) : NULL;
	return search->marked;
}

static bool is_loop(const struct script_reader *reader, const struct report_frame *frame)
{
	return script_is_inside(reader, frame) && script_symbol_begins(frame, "Perl_runops_");
}

/* An eval in code that C has called gets a loop of its own, just to catch errors. That begins no run. It is known by
 * the buffer for longjmp() in its caller, which is none of the exported functions that have one. */
static void find_loops(struct search *search, struct script_stack *stack)
{
	struct script_reader *reader = search->reader;
	const struct report_frame *holder = search->marked;
	uint64_t jump = perl_first_jump(reader, search->interpreter);
	struct script_chain chain = {0};

	script_each_host (frame, search->task) {
		while (holder && holder <= frame) {
			jump = perl_next_jump(reader, jump);
			holder = script_chain_follows(&chain, jump)
					 ? script_host_holding(reader, search->task, holder, jump)
					 : NULL;
		}
		bool only_catches = holder && holder == script_next_host(search->task, frame) &&
				    !script_symbol_begins(holder, "perl_run") &&
				    !script_symbol_begins(holder, "Perl_call_sv") &&
				    !script_symbol_begins(holder, "Perl_eval_sv");
		if (is_loop(reader, frame) && !only_catches)
			vec_push(reader->process->arena, &stack->loops, frame);
	}
}

static bool find_interpreter(struct instance *self, struct search *search)
{
	if (is_own_interpreter(search, script_word(&self->reader, self->anchors[ANCHOR_INTERPRETER]), 0))
		return true;
	script_each_host (frame, search->task)
		if (script_may_hold_state(&self->reader, search->task, frame) &&
		    script_search_frame(&self->reader, search->task, frame, is_own_interpreter, search))
			return true;
	return false;
}

static void add_frames(void *instance, struct task *task, struct frame_sink *out)
{
	struct instance *self = instance;
	struct script_reader *reader = &self->reader;
	struct search search = {.reader = reader, .task = task};
	struct script_stack stack = {0};
	bool inside = false, has_loop = false, runs_main = false;

	script_each_host (frame, task) {
		inside |= script_may_hold_state(reader, task, frame);
		has_loop |= is_loop(reader, frame);
		runs_main |= script_symbol_begins(frame, "perl_run");
	}
	if (!inside || !is_open(self))
		return;
	if (!find_interpreter(self, &search)) {
		if (has_loop)
			script_misfit(reader);
		return;
	}
	runs_main |= !task->stack.complete && task->thread->tid == reader->process->pid;
	find_loops(&search, &stack);
	perl_read_stack(reader, search.interpreter, runs_main, script_is_inside(reader, task->native.at), &stack);
	script_stack_place(reader, &stack, task, search.marked, out);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	return script_module_role(&((struct instance *)self)->reader, site);
}

const struct runtime runtime_perl = {
	.name = "perl",
	.anchors = (const char *const[]){[ANCHOR_VERSION] = "PL_version",
					 [ANCHOR_SUBVERSION] = "PL_subversion",
					 [ANCHOR_INTERPRETER] = "PL_curinterp",
					 [ANCHOR_THREAD_KEY] = "PL_thr_key",
					 NULL},
	.attach = attach,
	.role_of = role_of,
	.add_frames = add_frames,
};
