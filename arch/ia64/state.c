#include "arch/ia64/state.h"

#include "base/map.h"
#include "base/vec.h"

#include <inttypes.h>

enum {
	FIRST_STACKED = 32
};

/* The state that a prologue found or that a label names. It never changes, so copies share their outer ones. */
struct snapshot {
	struct ia64_place places[IA64_SAVED_COUNT];
	const struct snapshot *outer; /* what the innermost open prologue found, or NULL */
	struct snapshot *older;       /* links all, to release them */
};

/* The records of a prologue come in any order, so they are collected here and take effect at its end.
 * Times are kept as delays: how many of the region's slots must have run for a save to hold. */
struct region {
	uint64_t length;
	uint64_t elapsed; /* how many of its slots have run at the moment */
	bool last;        /* it holds the moment */

	uint64_t placed, timed, spilled; /* the sets with a place, with a delay, and in the spill area */
	struct ia64_place places[IA64_SAVED_COUNT];
	uint64_t delays[IA64_SAVED_COUNT];
	uint64_t next_gr; /* for a save that names no place */
	uint64_t spill_end;
	struct bytes spill_mask;

	uint64_t changed_at[IA64_SAVED_COUNT]; /* the delay of the latest change that has taken effect */
	uint64_t ended_prologues;
	bool sp_restored;
};

struct interpreter {
	struct arena *arena;
	struct ia64_moment moment; /* its slot counts from the start of the next region */
	struct ia64_state *state;
	const struct snapshot *outer;
	struct region region;
	struct map labels;
	struct snapshot *newest;
	unsigned snapshot_count;
};

static struct snapshot *take_snapshot(struct interpreter *self)
{
	struct snapshot *snapshot = arena_resize(self->arena, NULL, 1, sizeof *snapshot);

	memcpy(snapshot->places, self->state->places, sizeof snapshot->places);
	snapshot->outer = self->outer;
	snapshot->older = self->newest;
	self->snapshot_count++;
	return self->newest = snapshot;
}

static void return_to(struct interpreter *self, const struct snapshot *snapshot)
{
	memcpy(self->state->places, snapshot->places, sizeof snapshot->places);
	self->outer = snapshot->outer;
}

/* A save holds only after its slot. One in an empty region holds at once. */
static uint64_t delay_of(const struct region *region, uint64_t time)
{
	return time < region->length ? time + 1 : region->length;
}

static void change(struct interpreter *self, enum ia64_saved saved, struct ia64_place place, uint64_t delay)
{
	struct region *region = &self->region;

	if (saved == IA64_PRIUNAT_IN_MEMORY)
		saved = IA64_PRIUNAT;
	if (delay > region->elapsed || delay < region->changed_at[saved])
		return;
	self->state->places[saved] = place;
	region->changed_at[saved] = delay;
}

static void move(struct interpreter *self, const struct ia64_record *record)
{
	uint64_t delay = delay_of(&self->region, record->time);

	if (record->predicate && delay <= self->region.elapsed) {
		self->state->predicates_used |= (uint64_t)1 << record->predicate;
		if (!(self->moment.predicates >> record->predicate & 1))
			return;
	}
	change(self, record->saved, record->place, delay);
}

static void set_place(struct region *region, enum ia64_saved saved, struct ia64_place place)
{
	region->places[saved] = place;
	region->placed |= IA64_BIT(saved);
}

static void set_time(struct region *region, enum ia64_saved saved, uint64_t time)
{
	region->delays[saved] = delay_of(region, time);
	region->timed |= IA64_BIT(saved);
}

/* Gives the next general registers to a set of special ones, in the order that the conventions fix. */
static void place_in_order(struct region *region, uint64_t set)
{
	static const enum ia64_saved order[] = {IA64_RP,   IA64_PFS, IA64_PSP,  IA64_PR,
						IA64_UNAT, IA64_LC,  IA64_FPSR, IA64_PRIUNAT};

	for (size_t i = 0; i < COUNT_OF(order); i++)
		if (set & IA64_BIT(order[i]))
			set_place(region, order[i], (struct ia64_place){IA64_IN_GR, region->next_gr++});
}

static void place_row(struct region *region, uint64_t set, struct ia64_place place)
{
	for (enum ia64_saved saved = 0; saved < IA64_PR; saved++) {
		if (set & IA64_BIT(saved)) {
			set_place(region, saved, place);
			place.number++;
		}
	}
}

static void place_spill_area(struct region *region)
{
	uint64_t offset = region->spill_end;

	for (enum ia64_saved saved = IA64_PR; saved-- > 0;) {
		if (region->spilled & IA64_BIT(saved)) {
			offset -= saved >= IA64_F2 ? 16 : 8;
			set_place(region, saved, (struct ia64_place){IA64_AT_PSP, offset});
		}
	}
}

/* Within each register file, a prologue saves in ascending order. */
static void apply_spill_mask(struct region *region)
{
	static const uint64_t files[] = {0, IA64_BIT(IA64_PR) - IA64_BIT(IA64_F2),
					 IA64_BIT(IA64_B1) - IA64_BIT(IA64_R4), IA64_BIT(IA64_F2) - IA64_BIT(IA64_B1)};

	for (uint64_t time = 0; time < region->length && time / 4 < region->spill_mask.size; time++) {
		unsigned file = region->spill_mask.data[time / 4] >> (6 - time % 4 * 2) & 3;
		uint64_t waiting = region->placed & ~region->timed & files[file];
		if (waiting)
			set_time(region, (enum ia64_saved)__builtin_ctzll(waiting), time);
	}
}

static void finish_prologue(struct interpreter *self)
{
	struct region *region = &self->region;

	place_in_order(region, region->timed & ~region->placed);
	place_spill_area(region);
	apply_spill_mask(region);
	for (enum ia64_saved saved = 0; saved < IA64_SAVED_COUNT; saved++) {
		bool placed = region->placed & IA64_BIT(saved), timed = region->timed & IA64_BIT(saved);
		if (placed || timed)
			change(self, saved, placed ? region->places[saved] : (struct ia64_place){.kind = IA64_NOWHERE},
			       timed ? region->delays[saved] : region->length);
	}
}

static bool is_in_frame(struct ia64_place place)
{
	return place.kind == IA64_AT_SP || (place.kind == IA64_AT_PSP && (int64_t)place.number < IA64_SCRATCH_AREA);
}

/* The state that an epilogue leads back to, or NULL if no prologue is open. */
static const struct snapshot *state_before_prologues(const struct interpreter *self)
{
	const struct snapshot *before = self->outer;

	for (uint64_t i = 1; before && before->outer && i < self->region.ended_prologues; i++)
		before = before->outer;
	return before;
}

/* Once sp is restored, what the frame held has been reloaded. Saves in registers hold to the region's end. */
static void finish_epilogue(struct interpreter *self)
{
	const struct snapshot *before = state_before_prologues(self);
	struct ia64_place *places = self->state->places;

	if (!self->region.last && before) {
		return_to(self, before);
		return;
	}
	for (enum ia64_saved saved = 0; self->region.sp_restored && saved < IA64_SAVED_COUNT; saved++)
		if (saved == IA64_PSP || is_in_frame(places[saved]))
			places[saved] = before ? before->places[saved] : (struct ia64_place){.kind = IA64_UNSAVED};
}

static void finish_region(struct interpreter *self)
{
	if (self->region.ended_prologues)
		finish_epilogue(self);
	else
		finish_prologue(self);
}

static void begin_region(struct interpreter *self, const struct ia64_record *header)
{
	struct ia64_moment *moment = &self->moment;
	struct region *region = &self->region;
	bool last = moment->slot < header->number;

	*region = (struct region){
		.length = header->number,
		.elapsed = last ? moment->slot + moment->after : header->number,
		.last = last,
		.next_gr = header->place.kind == IA64_IN_GR ? header->place.number : FIRST_STACKED,
		.spill_end = IA64_SCRATCH_AREA,
	};
	if (!last)
		moment->slot -= header->number;
	if (header->kind == IA64_PROLOGUE)
		self->outer = take_snapshot(self);
	place_in_order(region, header->set);
}

/* False if the record copies a state that has no label. */
static bool interpret(struct interpreter *self, const struct ia64_record *record)
{
	struct region *region = &self->region;
	const struct snapshot *labelled;

	switch (record->kind) {
	case IA64_PROLOGUE:
	case IA64_BODY:
		finish_region(self);
		begin_region(self, record);
		break;
	case IA64_SAVE_WHEN:
		set_time(region, record->saved, record->time);
		break;
	case IA64_SAVE_WHERE:
		set_place(region, record->saved, record->place);
		break;
	case IA64_SAVE_ROW:
		place_row(region, record->set, record->place);
		break;
	case IA64_SAVE_AREA:
		region->spilled |= record->set;
		break;
	case IA64_SPILL_BASE:
		region->spill_end = record->place.number;
		break;
	case IA64_SPILL_MASK:
		region->spill_mask = record->mask;
		break;
	case IA64_FIXED_FRAME:
		set_place(region, IA64_PSP, record->place);
		set_time(region, IA64_PSP, record->time);
		break;
	case IA64_RETURN_LINK:
		self->state->return_link = (unsigned)record->place.number;
		break;
	case IA64_ABI:
		self->state->special = true;
		self->state->abi = (uint16_t)record->number;
		break;
	case IA64_LABEL_STATE:
		map_put(self->arena, &self->labels, record->number, take_snapshot(self));
		break;
	case IA64_COPY_STATE:
		labelled = map_get(&self->labels, record->number);
		if (labelled)
			return_to(self, labelled);
		return labelled;
	case IA64_EPILOGUE:
		region->ended_prologues = min_u64(record->number, IA64_LIMIT_STATES) + 1;
		region->sp_restored = region->length - region->elapsed <= record->time;
		break;
	case IA64_MOVE:
		move(self, record);
		break;
	}
	return true;
}

static const char *run(struct interpreter *self, struct bytes descriptors)
{
	struct ia64_decoder decoder = {.reader.bytes = descriptors};
	struct ia64_record record;

	while (reader_left(&decoder.reader)) {
		size_t offset = decoder.reader.offset;
		const char *fault = ia64_decode(&decoder, &record);
		if (fault)
			return arena_printf(self->arena, "the record 0x%02x at byte %zu %s", descriptors.data[offset],
					    offset, fault);
		if (self->region.last && (record.kind == IA64_PROLOGUE || record.kind == IA64_BODY))
			break;
		if (!interpret(self, &record))
			return arena_printf(self->arena, "no state has the label %" PRIu64, record.number);
		if (self->snapshot_count > IA64_LIMIT_STATES)
			return arena_printf(self->arena, "there are more prologues and labels than the limit of %d",
					    IA64_LIMIT_STATES);
	}
	finish_region(self);
	return self->region.last || !descriptors.size ? NULL : "the regions end before the instruction";
}

const char *ia64_state_at(struct arena *arena, struct bytes descriptors, struct ia64_moment moment,
			  struct ia64_state *state)
{
	struct interpreter self = {.arena = arena, .moment = moment, .state = state};

	*state = (struct ia64_state){0};
	const char *fault = run(&self, descriptors);
	for (struct snapshot *snapshot = self.newest, *older; snapshot; snapshot = older) {
		older = snapshot->older;
		arena_release(arena, snapshot);
	}
	arena_release(arena, self.labels.entries);
	return fault;
}
