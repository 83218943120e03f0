#include "symbolize/demangle.h"

#include "base/limits.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* libiberty's demangler for D cannot be stopped, and back references can double its result with every few bytes. */
enum {
	MAX_D_SYMBOL_LENGTH = 256
};

struct name {
	jmp_buf too_long;
	size_t length;
	char text[LIMIT_NAME_LENGTH];
};

bool demangle_is_mangled(const char *symbol)
{
	return symbol[0] == '_' &&
	       (symbol[1] == 'Z' || symbol[1] == 'R' || (symbol[1] == 'D' && isdigit((unsigned char)symbol[2])));
}

/* A short symbol can stand for terabytes, so the only way out is to leave the demangler. */
static void append(const char *text, size_t length, void *data)
{
	struct name *name = data;

	if (length > sizeof name->text - name->length)
		longjmp(name->too_long, 1);
	memcpy(name->text + name->length, text, length);
	name->length += length;
}

static bool demangle(const char *symbol, struct name *name)
{
	if (setjmp(name->too_long))
		return false;
	name->length = 0;
	if (symbol[1] == 'D') {
		char *text = strlen(symbol) <= MAX_D_SYMBOL_LENGTH ? dlang_demangle(symbol, 0) : NULL;
		name->length = text ? strnlen(text, sizeof name->text) : 0;
		memcpy(name->text, text ? text : "", name->length);
		free(text);
		return name->length;
	}
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	if (rust_demangle_callback(symbol, 0, append, name))
		return true;
	name->length = 0;
	return cplus_demangle_v3_callback(symbol, DMGL_ANSI, append, name);
}

/* The length without what a compiler adds to its copies and parts of a function. */
static size_t length_without_suffix(const char *symbol, size_t length)
{
	static const char *const words[] = {"cold",     "part", "isra",       "constprop",
					    "lto_priv", "llvm", "localalias", "__uniq"};

	for (const char *dot = symbol; (dot = memchr(dot, '.', length - (size_t)(dot - symbol))); dot++) {
		size_t word = strcspn(dot + 1, ".@");
		for (size_t i = 0; i < COUNT_OF(words) && dot > symbol; i++)
			if (strlen(words[i]) == word && memcmp(words[i], dot + 1, word) == 0)
				return (size_t)(dot - symbol);
	}
	return length;
}

const char *demangle_function(struct arena *arena, const char *symbol)
{
	size_t unversioned = *symbol ? 1 + strcspn(symbol + 1, "@") : 0;
	bool stub = strcmp(symbol + unversioned, "@plt") == 0;
	size_t length = length_without_suffix(symbol, unversioned);
	const char *bare = symbol[length] ? arena_string(arena, symbol, length) : symbol;
	struct name name;

	if (demangle_is_mangled(bare) && demangle(bare, &name))
		bare = arena_string(arena, name.text, name.length);
	return stub ? arena_printf(arena, "%s@plt", bare) : bare;
}

const char *demangle_ada(struct arena *arena, const char *name)
{
	/* libiberty leaves no room for the attributes of streams, which begin with an S. */
	char *text = strnlen(name, LIMIT_NAME_LENGTH) < LIMIT_NAME_LENGTH && !strchr(name, 'S') ? ada_demangle(name, 0)
												: NULL;

	arena_defer(arena, free, text);
	/* It puts what it cannot read in angle brackets. */
	return text && *text != '<' ? text : name;
}

const char *demangle_plain_name(const char *function)
{
	static const char *const prefixes[] = {"__GI_", "__libc_", "_"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		while (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
			function += strlen(prefixes[i]);
	return function;
}

static bool demangle_whole(const char *symbol, struct name *name)
{
	if (setjmp(name->too_long))
		return false;
	name->length = 0;
	return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI, append, name);
}

const char *demangle_with_parameters(struct arena *arena, const char *symbol)
{
	struct name name;

	return strncmp(symbol, "_Z", 2) == 0 && demangle_whole(symbol, &name)
		       ? arena_string(arena, name.text, name.length)
		       : symbol;
}
