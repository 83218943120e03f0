#include "report/build/script_frames.h"

#include "base/limits.h"
#include "report/build/modules.h"

struct addition {
	uint64_t host; /* its index among the native frames */
	bool replaces_host;
	struct report_frame frame;
};

struct pass {
	struct frame_sink sink;
	struct builder *builder;
	struct task *task;
	struct map sites; /* for each native site, a map of sites by the address of a struct location */
	VEC(struct addition) additions;
	size_t count; /* of all tasks */
};

struct report_site *script_frames_new_site(struct builder *builder, const struct script_frame *frame)
{
	const struct location *location = frame->location;
	struct report_site *site = arena_new(builder->arena, struct report_site);

	*site = (struct report_site){
		.function = location->function,
		.file = location->file,
		.language = location->language,
		.line = location->line,
		.column = location->column,
		.roles = frame->roles,
		.inlined = frame->inlined,
		.id = builder->report->site_count++,
	};
	return site;
}

/* Frames that share a site are what folding takes for the same. */
static const struct report_site *site_for(struct pass *pass, const struct report_site *host,
					  const struct script_frame *frame)
{
	struct arena *arena = pass->builder->arena;
	const struct location *location = frame->location;
	struct map *sites = map_get(&pass->sites, host->id);

	if (!sites)
		map_put(arena, &pass->sites, host->id, sites = arena_new(arena, struct map));
	struct report_site *site = map_get(sites, (uintptr_t)location);
	if (site)
		return site;
	site = script_frames_new_site(pass->builder, frame);
	site->pc = host->pc;
	site->module = frame->module ? modules_use(pass->builder, frame->module) : host->module;
	map_put(arena, sites, (uintptr_t)location, site);
	return site;
}

static void add(struct frame_sink *sink, const struct report_frame *host, const struct script_frame *frame)
{
	struct pass *pass = (struct pass *)sink;
	struct arena *arena = pass->builder->arena;

	if (++pass->count > LIMIT_FRAMES) {
		warnings_add(pass->builder->process->warnings, "the runtimes' frames past the limit of %d are left out",
			     LIMIT_FRAMES);
		return;
	}
	size_t index = host ? (size_t)(host - pass->task->native.at) : pass->task->native.count;
	host = host ?: vec_last(&pass->task->native);
	struct report_frame made = {.site = site_for(pass, host->site, frame),
				    .sp = host->sp,
				    .method = frame->method ?: "runtime",
				    .walked = host->walked,
				    .exact_pc = host->exact_pc,
				    .virtual = !frame->replaces_host,
				    .scripted = true};
	if (frame->args.count || frame->locals.count)
		*report_extra_of(arena, &made) = (struct report_extra){.has_args = sink->wants_args,
								       .has_locals = sink->wants_locals,
								       .args = frame->args,
								       .locals = frame->locals};
	vec_push(arena, &pass->additions, (struct addition){index, frame->replaces_host, made});
}

static void merge(struct pass *pass, struct task *task)
{
	struct arena *arena = pass->builder->arena;
	struct report_frames *frames = &task->report.frames;
	const struct addition *next = pass->additions.at, *end = next + pass->additions.count;

	*frames = (struct report_frames){.room = task->native.count + pass->additions.count};
	frames->at = arena_resize(arena, NULL, frames->room, sizeof *frames->at);
	/* Inlined calls stay with their host. */
	for (size_t host = 0, first = 0; host < task->native.count; host++) {
		if (task->native.at[host].site->inlined)
			continue;
		size_t start = frames->count;
		bool replaced = false;
		for (; next < end && next->host <= host; next++) {
			replaced |= next->replaces_host;
			frames->at[frames->count++] = next->frame;
		}
		for (size_t i = first; i <= host && !replaced; i++) {
			frames->at[frames->count] = task->native.at[i];
			frames->at[frames->count++].after_gap = false;
		}
		frames->at[start].after_gap = task->native.at[first].after_gap;
		first = host + 1;
	}
	for (const struct addition *beyond = next; next < end; next++) {
		frames->at[frames->count] = next->frame;
		frames->at[frames->count++].after_gap = next == beyond;
	}
}

void script_frames_add(struct builder *builder)
{
	const struct build_options *options = builder->options;
	bool is_asked = options->questions.expressions.count;
	struct pass pass = {
		.sink = {add, options->args || options->origin_details || is_asked, options->locals || is_asked},
		.builder = builder};

	vec_each (task, &builder->tasks) {
		pass.task = task;
		pass.additions.count = 0;
		runtimes_each (instance, builder->runtimes, add_frames)
			instance->runtime->add_frames(instance->self, task, &pass.sink);
		vec_sort_by_key(builder->arena, &pass.additions);
		if (pass.additions.count)
			merge(&pass, task);
	}
}
