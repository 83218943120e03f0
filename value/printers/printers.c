#include "value/printers/printers.h"

#include "base/text.h"
#include "value/printers/libraries.h"

enum {
	MAX_WRAPPERS = 16
};

static const struct {
	const char *language; /* NULL for any other: a unit that dwz shares names none */
	const struct printer_entry *printers;
} libraries[] = {
	{"rust", rust_printers},
	{"go", go_printers},
	{NULL, libstdcxx_printers},
	{NULL, libcxx_printers},
};

struct view printers_view(struct value value)
{
	if (value.failure || !value.type->name ||
	    (value.type->kind != TYPE_STRUCTURE && value.type->kind != TYPE_POINTER))
		return (struct view){0};
	for (size_t i = 0; i < COUNT_OF(libraries); i++) {
		if (libraries[i].language && strcmp(libraries[i].language, value.type->language ?: "") != 0)
			continue;
		for (const struct printer_entry *entry = libraries[i].printers; entry->prefix; entry++) {
			struct view view =
				type_is_named(value.type, entry->prefix) ? entry->view(value) : (struct view){0};
			if (view.kind)
				return view;
		}
	}
	return (struct view){0};
}

struct view printers_unwrap(struct value *value)
{
	for (unsigned i = 0; i < MAX_WRAPPERS; i++) {
		struct view view = printers_view(*value);
		if (!value->failure && value->type->flavor == FLAVOR_REFERENCE)
			*value = value_target(*value);
		else if (view.kind == VIEW_WRAPPER)
			*value = view.inner;
		else
			return view;
	}
	return (struct view){0};
}

/* The length of a template's argument. */
static size_t argument_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (depth || (text[length] != ',' && text[length] != '>')); length++)
		depth += (text[length] == '<') - (text[length] == '>');
	return length;
}

static size_t default_argument_at(const char *text)
{
	static const char *const defaults[] = {
		"std::allocator<", "std::char_traits<",    "std::less<",           "std::hash<",
		"std::equal_to<",  "std::default_delete<", "alloc::alloc::Global", "std::hash::random::RandomState",
	};

	for (size_t i = 0; i < COUNT_OF(defaults) && text_begins_with(text, ", "); i++)
		if (text_begins_with(text + 2, defaults[i]))
			return 2 + argument_length(text + 2);
	return 0;
}

static void replace(char *text, const char *part, const char *shorter)
{
	for (char *at = text; (at = strstr(at, part));) {
		memmove(at + strlen(shorter), at + strlen(part), strlen(at + strlen(part)) + 1);
		for (const char *next = shorter; *next; next++)
			*at++ = *next;
	}
}

const char *printers_short_name(struct arena *arena, const char *name)
{
	if (!name || !strchr(name, '<'))
		return name;
	char *text = arena_string(arena, name, strlen(name));
	replace(text, "std::__cxx11::", "std::");
	replace(text, "std::__1::", "std::");
	for (char *at = text; *at;) {
		size_t length = default_argument_at(at);
		if (length)
			memmove(at, at + length, strlen(at + length) + 1);
		else
			at++;
	}
	replace(text, " >", ">");
	replace(text, "basic_string<char>", "string");
	replace(text, "basic_string_view<char>", "string_view");
	return text;
}
