#include "report/build/sites.h"

#include "report/build/foreign_names.h"
#include "report/build/modules.h"
#include "symbolize/demangle.h"
#include "symbolize/folded.h"

static struct report_site *sites_of_place(struct builder *builder, const struct place *place, uint64_t pc)
{
	struct report_site *sites = arena_array(builder->arena, place->count, struct report_site);
	const struct report_module *module = place->module ? modules_use(builder, place->module) : NULL;

	for (size_t i = 0; i < place->count; i++) {
		const struct location *location = &place->locations[i];
		bool inlined = i + 1 < place->count;
		sites[i] = (struct report_site){
			.pc = pc,
			.module = module,
			.function = location->function,
			.symbol = inlined ? NULL : place->symbol,
			.file = location->file,
			.language = location->language,
			.line = location->line,
			.column = location->column,
			.inlined = inlined,
			.id = builder->report->site_count++,
		};
		runtimes_each (instance, builder->runtimes, role_of)
			sites[i].roles |= instance->runtime->role_of(instance->self, &sites[i]);
		vec_push(builder->arena, &builder->sites, &sites[i]);
	}
	if (builder->options->foreign_names)
		foreign_names_add(builder, place, &sites[place->count - 1]);
	return sites;
}

static bool name_by_runtime(struct builder *builder, struct place *place)
{
	runtimes_meet(builder->runtimes, place->address);
	runtimes_each (instance, builder->runtimes, name_place)
		if (instance->runtime->name_place(instance->self, builder->options->symbolize.names_only, place))
			return true;
	return false;
}

/* A runtime names its own code, and symbol tables and DWARF the rest. */
static void name_places(struct builder *builder, struct place *places, size_t count)
{
	const struct symbolize_options *options = &builder->options->symbolize;
	struct place *rest = arena_array(builder->arena, count, struct place);
	size_t rest_count = 0;

	for (size_t i = 0; i < count; i++)
		if (!name_by_runtime(builder, &places[i]))
			rest[rest_count++] = places[i];
	symbolize_places(builder->process, options, rest, rest_count);
	for (size_t i = 0; i < count; i++) {
		if (places[i].count)
			continue;
		places[i] = *rest++;
		runtimes_each (instance, builder->runtimes, amend_place)
			instance->runtime->amend_place(instance->self, &places[i]);
	}
}

static uint64_t call_key(const struct frame *frame)
{
	return map_key((const uint64_t[]){frame->pc, frame->exact_pc, frame[1].pc}, 3 * sizeof(uint64_t));
}

/* Names each frame in code that functions share after the one that its caller called. */
static void tell_twins_apart(struct builder *builder, struct sites *sites, const struct task *task)
{
	vec_each (frame, &task->stack.frames) {
		const struct place *place = map_get(&sites->shared, frame_lookup_address(frame));
		if (!place || frame == vec_last(&task->stack.frames) || frame[1].after_gap ||
		    map_get(&sites->called, call_key(frame)))
			continue;
		const struct place *called = folded_called(builder->process, place, frame[1].pc);
		map_put(builder->arena, &sites->called, call_key(frame),
			called && called != place ? sites_of_place(builder, called, frame->pc)
						  : map_get(&sites->by_pc[frame->exact_pc], frame->pc));
		if (!called && task->report.crashed && frame == task->stack.frames.at)
			warnings_add(builder->process->warnings, "%s and %s share their code, so frame 0 may be either",
				     demangle_function(builder->arena, place->symbol), place->twin);
	}
}

struct sites *sites_build(struct builder *builder, const struct tasks *tasks)
{
	struct sites *sites = arena_new(builder->arena, struct sites);
	VEC(struct place) places = {0};

	/* Until the places are named, the maps only tell which frames there are. */
	vec_each (task, tasks) {
		vec_each (frame, &task->stack.frames) {
			if (map_get(&sites->by_pc[frame->exact_pc], frame->pc))
				continue;
			uint64_t address = frame_lookup_address(frame);
			if (!map_get(&sites->by_pc[true], address) && !map_get(&sites->by_pc[false], address + 1))
				vec_push(builder->arena, &places, (struct place){.address = address});
			map_put(builder->arena, &sites->by_pc[frame->exact_pc], frame->pc, frame);
		}
	}
	vec_sort(&places, compare_keys);
	name_places(builder, places.at, places.count);
	vec_each (place, &places) {
		if (place->twin && !builder->options->symbolize.names_only)
			map_put(builder->arena, &sites->shared, place->address, place);
		for (unsigned exact = 0; exact < COUNT_OF(sites->by_pc); exact++) {
			uint64_t pc = place->address + !exact;
			if (map_get(&sites->by_pc[exact], pc))
				map_put(builder->arena, &sites->by_pc[exact], pc, sites_of_place(builder, place, pc));
		}
	}
	if (sites->shared.count)
		vec_each (task, tasks)
			tell_twins_apart(builder, sites, task);
	return sites;
}

const struct report_site *sites_by_caller(const struct sites *sites, const struct stack *stack,
					  const struct frame *frame)
{
	bool shared = frame < vec_last(&stack->frames) && !frame[1].after_gap &&
		      map_get(&sites->shared, frame_lookup_address(frame));

	return shared ? map_get(&sites->called, call_key(frame)) : NULL;
}
