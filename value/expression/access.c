#include "value/expression/access.h"

#include "value/dwarf/qualified.h"
#include "value/dynamic.h"
#include "value/expression/arithmetic.h"
#include "value/expression/names.h"
#include "value/expression/near.h"
#include "value/pretty/pretty.h"
#include "value/printers/printers.h"

#include <inttypes.h>

enum {
	MAX_LAYERS = 16,
	MAX_SEARCH_STEPS = 1 << 24,
};

/* Even a null pointer has a target, so that the error names the address that is read, and &p->m works. */
static struct value follow(struct evaluation *evaluation, const char *at, struct value pointer)
{
	pointer = arithmetic_load(evaluation, at, pointer);
	if (pointer.failure)
		return pointer;
	if (pointer.type->kind != TYPE_POINTER)
		return evaluation_fail(evaluation, at, "this is no pointer; give it a type, as in *(long *)ADDRESS");
	if (!type_complete(pointer.type)->target)
		return evaluation_fail(evaluation, at, "the type of what it points at is not known; cast it");
	struct value target = value_at(evaluation->process, pointer.type->target, pointer.address);
	target.entry = pointer.type->entry;
	return target;
}

static struct value without_reference(struct value value)
{
	return !value.failure && value.type->flavor == FLAVOR_REFERENCE ? value_target(value) : value;
}

struct value access_target(struct evaluation *evaluation, const char *at, struct value pointer)
{
	pointer = without_reference(pointer);
	struct view view = printers_view(pointer);
	bool holds_object = view.kind == VIEW_WRAPPER && !view.inner.failure && pointer.type->kind != TYPE_POINTER &&
			    (view.inner.type->kind != TYPE_POINTER || type_is_named(pointer.type, "optional<"));

	if (view.kind == VIEW_WORD)
		return evaluation_fail(evaluation, at, "it is %s", view.label);
	if (!pointer.failure && pointer.type->kind == TYPE_ARRAY)
		return evaluation_check(evaluation, at, value_element(pointer, 0));
	return holds_object ? view.inner : follow(evaluation, at, pointer);
}

/* What the value stands for, one step further in. It has failed if there is none. */
static struct value layer_within(struct evaluation *evaluation, const char *at, struct value value)
{
	struct view view = printers_view(value);

	if (view.kind == VIEW_WRAPPER)
		return evaluation_check(evaluation, at, view.inner);
	if (value.type->flavor == FLAVOR_REFERENCE)
		return evaluation_check(evaluation, at, without_reference(value));
	if (value.type->kind == TYPE_POINTER)
		return follow(evaluation, at, value);
	if ((view.kind == VIEW_RECORD || view.kind == VIEW_TUPLE) && view.inner.type != value.type)
		return view.inner;
	/* Some(x) stands for x. */
	if (view.kind == VIEW_TUPLE && value.type->members.count == 1)
		return value_part(value, value.type->members.at);
	struct value whole = dynamic_object(evaluation->variables, value);
	return whole.type != value.type ? whole : value_failed(value, "");
}

static struct value no_member(struct evaluation *evaluation, const char *at, struct value whole, const char *name)
{
	const char *type = whole.type->entry ? qualified_name(evaluation->process, whole.type->entry) : NULL;
	struct near near = {.wanted = name};
	struct view view = printers_view(whole);
	struct value member;

	if (whole.type == &evaluation->untyped)
		return arithmetic_need_cast(evaluation, at);
	if (type && whole.type->kind == TYPE_STRUCTURE &&
	    names_value(evaluation, arena_printf(evaluation->arena, "::%s::%s", type, name), true, &member))
		return evaluation_check(evaluation, at, member);
	if (view.kind == VIEW_WORD)
		return evaluation_fail(evaluation, at, "it is %s, and so has no member %s", view.label, name);
	if (whole.type->flavor == FLAVOR_DECLARED)
		return evaluation_fail(evaluation, at, "the debug information only declares %s", type ?: "its type");
	near_offer_members(&near, whole.type);
	return evaluation_fail(evaluation, at, "%s has no member %s%s", pretty_type_name(whole), name,
			       near_advice(evaluation->arena, &near));
}

struct value access_member(struct evaluation *evaluation, const char *at, struct value whole, const char *name)
{
	struct value of_wrapper = value_failed(whole, "");

	for (unsigned i = 0; i < MAX_LAYERS && !whole.failure; i++) {
		struct value member = value_find(whole, name);
		/* What a wrapper holds goes before the wrapper's own members. */
		if (!member.failure && printers_view(whole).kind != VIEW_WRAPPER)
			return member;
		of_wrapper = of_wrapper.failure ? member : of_wrapper;
		const char *earlier = evaluation->error;
		struct value inner = layer_within(evaluation, at, whole);
		if (inner.failure && !of_wrapper.failure)
			evaluation->error = earlier;
		if (inner.failure)
			break;
		whole = inner;
	}
	if (!of_wrapper.failure)
		return of_wrapper;
	return whole.failure || evaluation->error ? evaluation_check(evaluation, at, value_failed(whole, ""))
						  : no_member(evaluation, at, whole, name);
}

struct search {
	struct visit visit;
	struct evaluation *evaluation;
	const char *at;
	struct value key; /* without a type to go by the position */
	uint64_t position;
	struct value found;
};

static bool take_if_wanted(struct visit *visit, struct value key, struct value value)
{
	struct search *search = (struct search *)visit;
	struct evaluation *evaluation = search->evaluation;
	bool is_wanted = visit->count == search->position;

	if (search->key.type)
		is_wanted = arithmetic_is_true(evaluation, search->at,
					       arithmetic_binary(evaluation, search->at, "==", key, search->key));
	if (is_wanted)
		search->found = value;
	return !is_wanted && !evaluation->error;
}

static struct value in_container(struct evaluation *evaluation, const char *at, const struct view *view,
				 struct value index)
{
	struct search search = {{.take = take_if_wanted, .arena = evaluation->arena}, evaluation, at, .position = 0};

	if (view->kind == VIEW_MAP)
		search.key = index;
	else
		search.position = arithmetic_integer(evaluation, at, index);
	if (search.position >= view->length && view->kind != VIEW_MAP)
		return evaluation_fail(evaluation, at, "there is no element %" PRId64 ": the length is %" PRIu64,
				       (int64_t)search.position, view->length);
	if (!view->walk)
		return evaluation_check(evaluation, at, view_at(view, search.position));
	view_visit(view, &search.visit, MAX_SEARCH_STEPS);
	if (search.found.process)
		return evaluation_check(evaluation, at, search.found);
	if (search.visit.damage)
		return evaluation_fail(evaluation, at, "it is damaged: %s", search.visit.damage);
	return evaluation_fail(evaluation, at,
			       search.visit.has_stopped ? "it is too long to search" : "it has no such key");
}

struct value access_index(struct evaluation *evaluation, const char *at, struct value whole, struct value index)
{
	struct view view = printers_unwrap(&whole);

	if (whole.failure || index.failure)
		return evaluation_check(evaluation, at, whole.failure ? whole : index);
	if (view.kind == VIEW_TEXT || view.kind == VIEW_SEQUENCE || view.kind == VIEW_MAP)
		return in_container(evaluation, at, &view, index);
	if (view.kind == VIEW_DAMAGED || view.kind == VIEW_WORD)
		return evaluation_fail(evaluation, at, "it is %s%s",
				       view.kind == VIEW_WORD ? "" : "damaged: ", view.label);
	uint64_t position = arithmetic_integer(evaluation, at, index);
	if (whole.type->kind == TYPE_ARRAY && whole.type->count > 1 && position > whole.type->count &&
	    !evaluation->skipping)
		return evaluation_fail(evaluation, at, "there is no element %" PRId64 ": the length is %" PRIu64,
				       (int64_t)position, whole.type->count);
	if (whole.type->kind == TYPE_ARRAY)
		return evaluation_check(evaluation, at, value_element(whole, position));
	if (whole.type->kind != TYPE_POINTER && whole.type != &evaluation->untyped)
		return evaluation_fail(evaluation, at, "%s has no elements", pretty_type_name(whole));
	struct value first = follow(evaluation, at, whole);
	if (!first.failure && !first.type->size)
		return evaluation_fail(evaluation, at, "the size of an element is not known");
	first.address = first.failure ? 0
				      : (first.address + position * first.type->size) &
						word_mask(evaluation->process->encoding);
	return first;
}

struct value access_address(struct evaluation *evaluation, const char *at, struct value object)
{
	object = without_reference(object);
	if (!value_is_in_memory(&object) || object.width)
		return evaluation_check(evaluation, at, value_failed(object, "it has no address"));
	return value_computed(evaluation->process,
			      evaluation_pointer(evaluation, object.type == &evaluation->untyped ? NULL : object.type),
			      object.address);
}

struct value access_row(struct evaluation *evaluation, const char *at, struct value first, struct value count)
{
	uint64_t number = arithmetic_integer(evaluation, at, count), size;

	first = without_reference(first);
	if (!value_is_in_memory(&first) || first.width)
		return evaluation_check(evaluation, at, value_failed(first, "'@' needs an object in memory"));
	if (first.type == &evaluation->untyped)
		return arithmetic_need_cast(evaluation, at);
	if ((int64_t)number <= 0 || !first.type->size || __builtin_mul_overflow(number, first.type->size, &size))
		return evaluation_fail(evaluation, at, "'@' needs a count above 0, and an object with a size");
	return value_at(evaluation->process, type_array(evaluation->arena, first.type, number), first.address);
}
