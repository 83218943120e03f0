#include "runtime/python/variables.h"

#include "base/text.h"
#include "runtime/python/dicts.h"
#include "runtime/python/repr.h"

/* Of co_flags, in every version. */
enum {
	CODE_IS_FUNCTION = 1, /* CO_OPTIMIZED: its variables are slots of the frame, and not entries of a dictionary */
	CODE_HAS_VARARGS = 4,
	CODE_HAS_KEYWORDS = 8,
};

struct slot {
	const char *name;
	size_t index;
	bool is_argument;
	bool is_cell; /* an inner function shares it */
};

struct python_slots {
	struct slot *at;
	size_t count, room;
};

static bool has_room(struct python *python, size_t count)
{
	if (count >= PYTHON_MAX_VARIABLES)
		warnings_add(python->process->warnings, "%s: a frame's variables past the limit of %d are left out",
			     python->version, PYTHON_MAX_VARIABLES);
	return count < PYTHON_MAX_VARIABLES;
}

static void add_slots(struct python *python, struct python_slots *slots, uint64_t names, size_t *index, bool is_cell)
{
	const char *name;

	for (uint64_t i = 0; (name = python_text(python, python_item(python, names, i))) && has_room(python, *index);
	     i++, ++*index) {
		/* Before 3.11, an argument that is a cell has a second slot, and its first stays empty. */
		struct slot *same = NULL;
		for (size_t j = 0; is_cell && j < slots->count && python_spend(python, 1); j++)
			same = strcmp(slots->at[j].name, name) == 0 ? &slots->at[j] : same;
		if (same)
			*same = (struct slot){name, *index, same->is_argument, true};
		else
			vec_push(python->process->arena, slots, (struct slot){name, *index, false, is_cell});
	}
}

static const struct python_slots *slots_of(struct python *python, struct python_code *code)
{
	uint64_t address = code->address, flags = python_get(python, address, PYTHON_CODE_FLAGS), kind;
	size_t index = 0;

	if (code->slots)
		return code->slots;
	struct python_slots *slots = code->slots = arena_new(python->process->arena, struct python_slots);
	add_slots(python, slots, python_get(python, address, PYTHON_CODE_SLOT_NAMES), &index, false);
	uint64_t arguments = python_get(python, address, PYTHON_CODE_POSITIONAL_COUNT) +
			     python_get(python, address, PYTHON_CODE_KEYWORD_COUNT) + !!(flags & CODE_HAS_VARARGS) +
			     !!(flags & CODE_HAS_KEYWORDS);
	struct python_characters kinds = python_characters(python, python_get(python, address, PYTHON_CODE_SLOT_KINDS));
	int shared = python_constant(python, PYTHON_SLOT_IS_CELL) | python_constant(python, PYTHON_SLOT_IS_FREE);
	vec_each (slot, slots) {
		slot->is_argument = slot->index < arguments;
		slot->is_cell = slot->index < kinds.count &&
				memory_uint(python->process, kinds.address + slot->index, 1, &kind) &&
				kind & (uint64_t)shared;
	}
	add_slots(python, slots, python_get(python, address, PYTHON_CODE_CELL_NAMES), &index, true);
	add_slots(python, slots, python_get(python, address, PYTHON_CODE_FREE_NAMES), &index, true);
	return slots;
}

static void add_variable(struct python *python, struct report_variables *list, const char *name, uint64_t object)
{
	const struct python_type *type = python_type_of(python, object);
	struct report_variable variable = {.name = name};

	if (type->kind != KIND_NOT_AN_OBJECT) {
		variable.type = type->name;
		variable.value = variable.pretty = python_repr(python, object);
	}
	vec_push(python->process->arena, list, variable);
}

static void add_namespace(struct python *python, struct report_variables *list, uint64_t dict)
{
	for (struct python_cursor entry = python_dict(python, dict); python_next(python, &entry);) {
		enum python_kind kind = python_type_of(python, entry.value)->kind;
		if (kind == KIND_MODULE || kind == KIND_TYPE || kind == KIND_FUNCTION)
			continue;
		const char *name = python_text(python, entry.key);
		if (!name || text_begins_with(name, "__"))
			continue;
		if (!has_room(python, list->count))
			return;
		add_variable(python, list, name, entry.value);
	}
}

struct script_frame python_script_frame(struct python *python, const struct python_frame *frame, bool with_args,
					bool with_locals)
{
	struct script_frame made = {
		.location = frame->location, .method = "python", .roles = frame->code->is_library ? ROLE_LIBRARY : 0};

	if (!with_args && !with_locals)
		return made;
	const struct python_slots *slots = slots_of(python, frame->code);
	for (const struct slot *slot = slots->at; slot && slot < slots->at + slots->count; slot++) {
		if (!(slot->is_argument ? with_args : with_locals) ||
		    !python_spend(python, sizeof(struct report_variable)))
			continue;
		uint64_t object = python_slot(python, python_address(python, frame->address, PYTHON_FRAME_SLOTS),
					      (int64_t)slot->index);
		if (slot->is_cell && python_is(python, object, KIND_CELL))
			object = python_get(python, object, PYTHON_CELL_CONTENTS);
		/* As in locals(), a name that is not bound is left out. */
		if (object)
			add_variable(python, slot->is_argument ? &made.args : &made.locals, slot->name, object);
	}
	if (with_locals && !(python_get(python, frame->code->address, PYTHON_CODE_FLAGS) & CODE_IS_FUNCTION))
		add_namespace(python, &made.locals, python_get(python, frame->address, PYTHON_FRAME_NAMESPACE));
	return made;
}
