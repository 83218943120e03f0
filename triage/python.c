#include "triage/python.h"

#include "runtime/python/python.h"

enum {
	MAX_LOOP_FRAME_SIZE = 4096 /* taken where the walk does not show the frame's end */
};

struct interpreter {
	struct python *python; /* or NULL */
};

struct pass {
	struct builder *builder;
	struct map interpreters; /* by the address of a struct module */
	struct map sites;        /* for each site of the loop, a map of sites by the address of a struct location */
	struct python_frames found;
};

static bool is_loop(const struct report_frame *frame)
{
	const char *symbol = frame->site->symbol;

	return symbol && !frame->virtual && strncmp(symbol, PYTHON_LOOP, strlen(PYTHON_LOOP)) == 0;
}

static struct python *python_of(struct pass *pass, const struct frame *frame)
{
	struct core *core = pass->builder->core;
	struct module *module = module_at(core, frame_lookup_address(frame));
	struct interpreter *interpreter = map_get(&pass->interpreters, (uintptr_t)module);

	if (!interpreter) {
		interpreter = arena_new(core->arena, struct interpreter);
		interpreter->python = module ? python_open(core, module) : NULL;
		map_put(core->arena, &pass->interpreters, (uintptr_t)module, interpreter);
	}
	return interpreter->python;
}

/* Frames that share a site are what folding takes for the same. */
static const struct report_site *site_for(struct pass *pass, const struct report_site *loop,
					  const struct location *location)
{
	struct arena *arena = pass->builder->arena;
	struct map *sites = map_get(&pass->sites, loop->id);

	if (!sites)
		map_put(arena, &pass->sites, loop->id, sites = arena_new(arena, struct map));
	struct report_site *site = map_get(sites, (uintptr_t)location);
	if (site)
		return site;
	site = arena_new(arena, struct report_site);
	*site = (struct report_site){
		.pc = loop->pc,
		.module = loop->module,
		.function = location->function,
		.file = location->file,
		.line = location->line,
		.id = pass->builder->report->site_count++,
	};
	map_put(arena, sites, (uintptr_t)location, site);
	return site;
}

static void find_frames(struct pass *pass, const struct stack *stack, const struct report_frame *loop)
{
	const struct frame *frame = &stack->frames.at[loop->walked], *caller = frame + 1;
	struct python *python = frame->sp ? python_of(pass, frame) : NULL;

	while (caller <= vec_last(&stack->frames) && caller->method == METHOD_TAIL_CALL)
		caller++;
	bool bounded = caller <= vec_last(&stack->frames) && caller->sp && !caller->after_gap;
	if (python)
		python_frames_in(python, frame->sp, bounded ? caller->sp : frame->sp + MAX_LOOP_FRAME_SIZE,
				 &pass->found);
}

static void add_to_subject(struct pass *pass, struct subject *subject)
{
	struct arena *arena = pass->builder->arena;
	struct report_thread *thread = &subject->report, native = *thread;
	struct report_frame *next = native.frames.at;

	memset(&thread->frames, 0, sizeof thread->frames);
	vec_each (host, &native.frames) {
		if (host->site->inlined)
			continue;
		/* Inlined calls stay with their host. */
		pass->found.count = 0;
		if (is_loop(host))
			find_frames(pass, &subject->stack, host);
		vec_each (location, &pass->found) {
			vec_push(arena, &thread->frames,
				 (struct report_frame){.site = site_for(pass, host->site, *location),
						       .sp = host->sp,
						       .method = "python",
						       .walked = host->walked,
						       .virtual = true,
						       .after_gap = next->after_gap});
			next->after_gap = false;
		}
		while (next <= host)
			vec_push(arena, &thread->frames, *next++);
	}
}

static bool runs_python(const struct subject *subject)
{
	vec_each (frame, &subject->report.frames)
		if (is_loop(frame))
			return true;
	return false;
}

void python_add_frames(struct builder *builder)
{
	struct pass pass = {.builder = builder};

	vec_each (subject, &builder->subjects)
		if (subject->wanted && runs_python(subject))
			add_to_subject(&pass, subject);
}
