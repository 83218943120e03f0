#include "triage/sites.h"

#include "triage/modules.h"

struct sites {
	struct map by_pc[2]; /* by frame.exact_pc */
};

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
			.line = location->line,
			.column = location->column,
			.inlined = inlined,
			.id = builder->report->site_count++,
		};
	}
	return sites;
}

struct sites *sites_build(struct builder *builder)
{
	struct sites *sites = arena_new(builder->arena, struct sites);
	VEC(struct place) places = {0};

	/* Until the places are named, the maps only tell which frames there are. */
	vec_each (subject, &builder->subjects) {
		vec_each (frame, &subject->stack.frames) {
			if (map_get(&sites->by_pc[frame->exact_pc], frame->pc))
				continue;
			uint64_t address = frame_lookup_address(frame);
			if (!map_get(&sites->by_pc[true], address) && !map_get(&sites->by_pc[false], address + 1))
				vec_push(builder->arena, &places, (struct place){.address = address});
			map_put(builder->arena, &sites->by_pc[frame->exact_pc], frame->pc, frame);
		}
	}
	vec_sort(&places, compare_keys);
	symbolize_places(builder->core, &builder->options->symbolize, places.at, places.count);
	vec_each (place, &places) {
		for (unsigned exact = 0; exact < COUNT_OF(sites->by_pc); exact++) {
			uint64_t pc = place->address + !exact;
			if (map_get(&sites->by_pc[exact], pc))
				map_put(builder->arena, &sites->by_pc[exact], pc, sites_of_place(builder, place, pc));
		}
	}
	return sites;
}

const struct report_site *sites_of(const struct sites *sites, const struct frame *frame)
{
	return map_get(&sites->by_pc[frame->exact_pc], frame->pc);
}
