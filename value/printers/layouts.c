#include "value/printers/layouts.h"

#include "value/dwarf/qualified.h"

#include <dwarf.h>

enum {
	LOCAL_BUFFER_SIZE = 16
};

/* The name of the innermost namespace around the entry, which tells the library and its ABI. */
static bool is_in_namespace(Dwarf_Die *die, const char *name)
{
	Dwarf_Die *scopes = NULL;
	int count = dwarf_getscopes_die(die, &scopes);
	bool is_in = count > 1 && strcmp(dwarf_diename(&scopes[1]) ?: "", name) == 0;

	if (count > 0)
		free(scopes);
	return is_in;
}

struct type *layouts_type(struct process *process, const char *name, Dwarf_Die *declaration)
{
	struct arena *arena = process->arena;
	uint64_t word = process->encoding.word;

	if (!qualified_equal(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"))
		return NULL;
	struct type *character = type_integer(arena, 1, true), *size = type_integer(arena, word, false);
	struct type *pointer = type_pointer(arena, word, character);
	struct type *string = type_structure(arena, qualified_last_part(name), 2 * word + LOCAL_BUFFER_SIZE);
	character->flavor = FLAVOR_CHARACTER;
	character->name = "char";
	string->language = "c++";
	if (is_in_namespace(declaration, "__cxx11")) {
		struct type *data = type_structure(arena, NULL, word);
		type_add_member(arena, data, "_M_p", 0, pointer);
		type_add_member(arena, string, "_M_dataplus", 0, data);
		type_add_member(arena, string, "_M_string_length", word, size);
		return string;
	}
	if (!is_in_namespace(declaration, "__1") || process->encoding.big_endian)
		return NULL;
	struct type *large = type_structure(arena, NULL, 3 * word), *small = type_structure(arena, NULL, 3 * word);
	string->size = 3 * word;
	type_add_member(arena, large, "__size_", word, size);
	type_add_member(arena, large, "__data_", 2 * word, pointer);
	type_add_member(arena, small, "__size_", 0, type_integer(arena, 1, false));
	type_add_member(arena, small, "__data_", 1, type_array(arena, character, 3 * word - 1));
	type_add_member(arena, string, "__l", 0, large);
	type_add_member(arena, string, "__s", 0, small);
	return string;
}
