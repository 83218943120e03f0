#include "value/view.h"

#include "base/deadline.h"

#include <inttypes.h>

struct value view_at(const struct view *view, uint64_t index)
{
	if (view->at)
		return view->at(view, index);
	return view->inner.failure ? view->inner
				   : value_inside(view->inner, index * view->inner.type->size, view->inner.type);
}

static bool goes_on(const struct visit *visit)
{
	return !visit->has_stopped && !visit->damage;
}

bool visit_need(struct visit *visit, bool condition, const char *damage)
{
	if (!condition && goes_on(visit))
		visit->damage = damage;
	return goes_on(visit);
}

static bool step(struct visit *visit)
{
	visit->has_stopped |= !visit->steps || deadline_passed;
	visit->steps -= visit->steps > 0;
	return goes_on(visit);
}

bool visit_give(struct visit *visit, struct value key, struct value value)
{
	if (!step(visit) || !visit_need(visit, visit->count < visit->length, "it has more elements than its length"))
		return false;
	visit->has_stopped = !visit->take(visit, key, value);
	visit->count++;
	return goes_on(visit);
}

bool visit_enter(struct visit *visit, uint64_t node)
{
	if (!step(visit) || !visit_need(visit, !map_get(&visit->seen, node), "its links form a cycle"))
		return false;
	map_put(visit->arena, &visit->seen, node, visit);
	return true;
}

uint64_t visit_word(struct visit *visit, struct process *process, uint64_t address)
{
	uint64_t word = 0;

	if (step(visit) && !memory_word(process, address, &word))
		visit->damage = memory_explain(process, "a node", address);
	return word;
}

void view_visit(const struct view *view, struct visit *visit, uint64_t steps)
{
	visit->length = view->length;
	visit->steps = steps;
	if (view->walk)
		view->walk(view, visit);
	for (uint64_t i = 0; !view->walk && i < view->length && visit_give(visit, (struct value){0}, view_at(view, i));)
		i++;
	visit_need(visit, visit->count == view->length, "it has fewer elements than its length");
	if (visit->seen.entries)
		arena_release(visit->arena, visit->seen.entries);
}

struct view view_row_at(enum view_kind kind, struct process *process, struct type *element, uint64_t address,
			uint64_t length)
{
	uint64_t size, last;

	if (!element || (!element->size && element->kind != TYPE_STRUCTURE && element->kind != TYPE_INTEGER) ||
	    element->flavor == FLAVOR_DECLARED)
		return (struct view){0};
	if (__builtin_mul_overflow(length, element->size, &size) ||
	    (size && (__builtin_add_overflow(address, size - 1, &last) || !mapping_at(process, address) ||
		      !mapping_at(process, last))))
		return view_damaged(arena_printf(process->arena, "%" PRIu64 " elements at 0x%" PRIx64 " are not mapped",
						 length, address));
	return (struct view){.kind = kind, .length = length, .inner = value_at(process, element, address)};
}

struct view view_row(enum view_kind kind, struct value pointer, struct value length, struct type *element)
{
	uint64_t address = value_number(&pointer), count = value_number(&length);

	if (pointer.failure || length.failure)
		return (struct view){0};
	return view_row_at(kind, pointer.process, element ?: type_complete(pointer.type)->target, address, count);
}
