#include "runtime/python/repr.h"

#include "runtime/python/dicts.h"
#include "runtime/python/scalars.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	MAX_INSTANCE_DEPTH =
		1 /* instances within an instance are only named, since they tend to refer to all the others */
};

struct printer {
	struct python *python;
	VEC(char) text;
	uint64_t open[PYTHON_MAX_DEPTH]; /* the objects that are being written, outermost first */
	unsigned depth, instances;
};

static void put_object(struct printer *self, uint64_t object);

static void put(struct printer *self, const char *text)
{
	for (; text && *text; text++)
		vec_push(self->python->process->arena, &self->text, *text);
}

/* Ends a form such as "<Cart object". */
static void put_address(struct printer *self, uint64_t object)
{
	char text[sizeof " at 0x>" + 2 * sizeof object];

	snprintf(text, sizeof text, " at 0x%" PRIx64 ">", object);
	put(self, text);
}

static void put_scalar(struct printer *self, uint64_t object, bool (*write)(struct python *, uint64_t, char *))
{
	char text[PYTHON_SCALAR_SIZE];

	put(self, write(self->python, object, text) ? text : "<unreadable>");
}

/* Writes what comes before an item, and returns whether there is room for it. */
static bool begin_item(struct printer *self, uint64_t index)
{
	bool fits = index < PYTHON_MAX_ITEMS && self->text.count < PYTHON_MAX_REPR_SIZE;

	put(self, index ? ", " : "");
	put(self, fits ? "" : "...");
	return fits;
}

static void put_items(struct printer *self, uint64_t items, uint64_t count)
{
	for (uint64_t i = 0; i < count && begin_item(self, i); i++)
		put_object(self, python_word(self->python, items, (int64_t)i));
}

static void put_tuple_items(struct printer *self, uint64_t tuple)
{
	if (python_is(self->python, tuple, KIND_TUPLE))
		put_items(self, python_address(self->python, tuple, PYTHON_TUPLE_ITEMS),
			  python_get(self->python, tuple, PYTHON_OBJECT_SIZE));
}

/* `between` stands between a key and its value: NULL for a set, and "=" for attributes, whose keys are names. */
static void put_entries(struct printer *self, struct python_cursor entry, const char *between)
{
	uint64_t index = 0;

	for (; python_next(self->python, &entry) && begin_item(self, index); index++) {
		const char *name = between && *between == '=' ? python_text(self->python, entry.key) : NULL;
		if (name)
			put(self, name);
		else
			put_object(self, entry.key);
		if (between) {
			put(self, between);
			put_object(self, entry.value);
		}
	}
	if (entry.failed)
		put(self, index ? ", <unreadable>" : "<unreadable>");
}

static bool is_empty(struct python *python, struct python_cursor cursor)
{
	return !python_next(python, &cursor) && !cursor.failed;
}

static void put_set(struct printer *self, uint64_t set, const struct python_type *type)
{
	struct python_cursor entries = python_set(self->python, set);
	bool empty = is_empty(self->python, entries);
	bool is_named = empty || type->is_derived || type->kind == KIND_FROZENSET;

	put(self, is_named ? type->name : "");
	put(self, is_named ? "(" : "");
	if (!empty) {
		put(self, "{");
		put_entries(self, entries, NULL);
		put(self, "}");
	}
	put(self, is_named ? ")" : "");
}

/* Its members are the start, the stop and the step. */
static void put_range(struct printer *self, uint64_t range)
{
	uint64_t members = python_address(self->python, range, PYTHON_OBJECT_BODY), step;
	bool is_plain = python_unsigned(self->python, python_word(self->python, members, 2), &step) && step == 1;

	put(self, "range(");
	put_items(self, members, is_plain ? 2 : 3);
	put(self, ")");
}

/* With its module, which only a class that a statement made does not have in its name. */
static void put_type_name(struct printer *self, const struct python_type *type)
{
	struct python *python = self->python;
	const char *module = NULL, *name = NULL;

	if (type->is_class && !strchr(type->name, '.')) {
		struct python_cursor members = python_dict(python, python_get(python, type->address, PYTHON_TYPE_DICT));
		module = python_text(python, python_find(python, members, "__module__"));
		name = python_text(python, python_get(python, type->address, PYTHON_TYPE_FULL_NAME));
	}
	if (module && strcmp(module, "builtins") != 0) {
		put(self, module);
		put(self, ".");
	}
	put(self, name ?: type->name);
}

static void put_instance(struct printer *self, uint64_t object, const struct python_type *type)
{
	struct python_cursor attributes = python_attributes(self->python, object);

	if (!type->is_class || self->instances == MAX_INSTANCE_DEPTH || attributes.failed ||
	    is_empty(self->python, attributes)) {
		put(self, "<");
		put_type_name(self, type);
		put(self, " object");
		put_address(self, object);
		return;
	}
	self->instances++;
	put(self, type->name);
	put(self, "(");
	put_entries(self, attributes, "=");
	put(self, ")");
	self->instances--;
}

/* The kinds whose text is a literal. Returns false for the others. */
static bool put_literal(struct printer *self, uint64_t object, enum python_kind kind)
{
	struct python *python = self->python;

	switch (kind) {
	case KIND_INT:
		put_scalar(self, object, python_integer_text);
		return true;
	case KIND_FLOAT:
		put_scalar(self, object, python_float_text);
		return true;
	case KIND_COMPLEX:
		put_scalar(self, object, python_complex_text);
		return true;
	case KIND_STR:
	case KIND_BYTES:
	case KIND_BYTEARRAY:
		put_scalar(self, object, python_string_text);
		return true;
	case KIND_TUPLE:
		put(self, "(");
		put_tuple_items(self, object);
		put(self, python_get(python, object, PYTHON_OBJECT_SIZE) == 1 ? ",)" : ")");
		return true;
	case KIND_LIST:
		put(self, "[");
		put_items(self, python_get(python, object, PYTHON_LIST_ITEMS),
			  python_get(python, object, PYTHON_OBJECT_SIZE));
		put(self, "]");
		return true;
	case KIND_DICT:
		put(self, "{");
		put_entries(self, python_dict(python, object), ": ");
		put(self, "}");
		return true;
	default:
		return false;
	}
}

static void put_other(struct printer *self, uint64_t object, const struct python_type *type)
{
	struct python *python = self->python;

	switch (type->kind) {
	case KIND_NOT_AN_OBJECT:
		put(self, "<unreadable");
		return put_address(self, object);
	case KIND_NONE:
		return put(self, "None");
	case KIND_BOOL:
		return put(self, python_digits(python, object).count ? "True" : "False");
	case KIND_SET:
	case KIND_FROZENSET:
		return put_set(self, object, type);
	case KIND_RANGE:
		return put_range(self, object);
	case KIND_TYPE:
		put(self, "<class '");
		put_type_name(self, python_type_at(python, object));
		return put(self, "'>");
	case KIND_FUNCTION:
		put(self, "<function ");
		put(self, python_text(python, python_get(python, object, PYTHON_FUNCTION_FULL_NAME)));
		return put_address(self, object);
	case KIND_MODULE:
		put(self, "<module ");
		put_object(self, python_attribute(python, object, "__name__"));
		return put(self, ">");
	case KIND_EXCEPTION:
		put(self, type->name);
		put(self, "(");
		put_tuple_items(self, python_get(python, object, PYTHON_EXCEPTION_ARGUMENTS));
		return put(self, ")");
	default:
		return put_instance(self, object, type);
	}
}

static void put_object(struct printer *self, uint64_t object)
{
	const struct python_type *type = python_type_of(self->python, object);
	enum python_kind kind = type->kind;
	bool is_cut = self->depth == PYTHON_MAX_DEPTH;

	for (unsigned i = 0; i < self->depth; i++)
		is_cut |= self->open[i] == object;
	if (is_cut) {
		put(self, kind == KIND_LIST    ? "[...]"
			  : kind == KIND_DICT  ? "{...}"
			  : kind == KIND_TUPLE ? "(...)"
					       : "...");
		return;
	}
	/* A class that is derived from a built-in one is written around that one's literal. */
	bool is_wrapped = kind == KIND_BYTEARRAY || (type->is_derived && kind >= KIND_INT && kind <= KIND_DICT);
	self->open[self->depth++] = object;
	put(self, is_wrapped ? type->name : "");
	put(self, is_wrapped ? "(" : "");
	if (!put_literal(self, object, kind))
		put_other(self, object, type);
	put(self, is_wrapped ? ")" : "");
	self->depth--;
}

const char *python_repr(struct python *python, uint64_t object)
{
	struct arena *arena = python->process->arena;
	struct printer printer = {.python = python};
	const char *text = map_get(&python->reprs, object);

	if (text || !python_spend(python, PYTHON_MAX_ITEMS))
		return text;
	put_object(&printer, object);
	vec_push(arena, &printer.text, 0);
	if (python_spend(python, printer.text.count)) {
		char *copy = arena_copy(arena, printer.text.at, printer.text.count);
		map_put(arena, &python->reprs, object, copy);
		text = copy;
	}
	arena_release(arena, printer.text.at);
	return text;
}
