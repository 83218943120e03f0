/* In the Itanium C++ ABI, an object points just behind two words of its table: its distance from the whole object, and
 * its std::type_info. That begins with a table pointer of its own and the mangled name. */
#include "runtime/cxx/vtable.h"

#include "base/text.h"
#include "symbolize/data_symbols.h"
#include "symbolize/demangle.h"

enum {
	MAX_MANGLED_LENGTH = 4096
};

/* `*information` is the address of the std::type_info. */
static const char *mangled_name(struct process *process, uint64_t pointer, uint64_t *information)
{
	uint64_t word = process->encoding.word, distance, name;

	if (!memory_word(process, pointer - 2 * word, &distance) || distance ||
	    !memory_word(process, pointer - word, information) || !module_at(process, *information) ||
	    !memory_word(process, *information + word, &name) || !module_at(process, name))
		return NULL;
	return memory_string(process, name, MAX_MANGLED_LENGTH);
}

static const char *name_by_information(struct process *process, uint64_t pointer)
{
	uint64_t information, own_pointer;
	const char *name = mangled_name(process, pointer, &information);

	if (!name || !memory_word(process, information, &own_pointer))
		return NULL;
	const char *own_name = mangled_name(process, own_pointer, &information);
	/* GCC marks the name of a local class. */
	return own_name && strstr(own_name, "class_type_info") ? name + (*name == '*') : NULL;
}

static const char *name_by_symbol(struct process *process, uint64_t pointer)
{
	const struct data_symbol *symbol = data_symbols_at(process, pointer - 1);

	return symbol && text_begins_with(symbol->name, "_ZTV") &&
			       pointer - symbol->start == 2 * (uint64_t)process->encoding.word
		       ? symbol->name + strlen("_ZTV")
		       : NULL;
}

const char *vtable_class(struct process *process, uint64_t pointer)
{
	static const char prefix[] = "vtable for ";

	if (pointer % process->encoding.word || !module_at(process, pointer))
		return NULL;
	const char *mangled = name_by_information(process, pointer) ?: name_by_symbol(process, pointer);
	if (!mangled || !*mangled)
		return NULL;
	const char *name = demangle_function(process->arena, arena_printf(process->arena, "_ZTV%s", mangled));
	return text_begins_with(name, prefix) ? name + strlen(prefix) : mangled;
}
