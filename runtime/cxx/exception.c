/* The layouts are those of the Itanium C++ ABI. An exception is allocated as
 *
 *   reference count | __cxa_exception's own fields | _Unwind_Exception | the thrown object
 */
#include "runtime/cxx/exception.h"

#include "arch/constants.h"
#include "base/text.h"
#include "runtime/cut_text.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

enum {
	MAX_SEARCHED_BYTES = 32 << 10,
	MAX_REFERENCES = 1000,
	MAX_BASES = 64, /* visited in all */
	MAX_TEXT_LENGTH = 1024,
	NEXT_EXCEPTION_WORD = 4,
	HANDLER_COUNT_WORD = 5,
	BASE_IS_VIRTUAL = 1,
	WHAT_SLOT = 2, /* in the vtable of a std::exception, behind the destructors */
};

/* The sizes of the three parts, which depend on the word and on the largest alignment. */
static const struct layout {
	uint8_t word, references, fields, unwind;
} layouts[] = {{8, 16, 80, 32}, {8, 8, 80, 32}, {4, 16, 48, 32}, {4, 8, 48, 24}, {4, 8, 32, 88}};

struct candidate {
	uint64_t fields, next; /* its __cxa_exception, and that of the one which was being handled before it */
	uint64_t type, object;
};

/* Whether an _Unwind_Exception begins at the address. std::rethrow_exception makes a dependent one. */
static bool has_exception_class(struct process *process, uint64_t address, bool *dependent, bool *of_llvm)
{
	uint8_t class[8];

	if (memory_read(process, address, class, sizeof class) != MEMORY_PRESENT)
		return false;
	/* It is a string in ARM's ABI, and elsewhere a number. */
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		uint64_t value = decode_uint(class, sizeof class, big_endian);
		*dependent = value & 1;
		*of_llvm = (value & ~(uint64_t)1) == 0x434c4e47432b2b00; /* CLNGC++ */
		if (*of_llvm || (value & ~(uint64_t)1) == 0x474e5543432b2b00 /* GNUCC++ */)
			return true;
	}
	return false;
}

/* An exception that was caught earlier keeps all else once it is freed, but malloc overwrites its first words. */
static bool is_alive(struct process *process, const struct layout *layout, uint64_t fields)
{
	uint64_t sum = 0, part;

	for (unsigned at = 0; at < layout->references; at += 4) {
		if (!memory_uint(process, fields - layout->references + at, 4, &part) || (part && at >= layout->word))
			return false;
		sum += part;
	}
	return sum > 0 && sum <= MAX_REFERENCES;
}

static bool read_candidate(struct process *process, const struct layout *layout, uint64_t unwind,
			   struct candidate *found)
{
	uint64_t word = layout->word, fields = unwind - layout->fields, handlers;
	bool dependent, of_llvm;

	if (!has_exception_class(process, unwind, &dependent, &of_llvm) ||
	    !memory_uint(process, fields + HANDLER_COUNT_WORD * word, 4, &handlers) || !handlers ||
	    !memory_word(process, fields + NEXT_EXCEPTION_WORD * word, &found->next))
		return false;
	found->fields = fields;
	found->object = unwind + layout->unwind;
	/* libc++abi has the first exception's address in the place of the count, and libstdc++ in that of the type. */
	if (dependent && !memory_word(process, of_llvm ? fields - word : fields, &found->object))
		return false;
	fields = found->object - layout->unwind - layout->fields;
	return is_alive(process, layout, fields) && memory_word(process, fields, &found->type) &&
	       module_at(process, found->type);
}

/* Takes what the value points into as the current exception, if it is newer than the one found so far. */
static void consider(struct process *process, uint64_t value, struct candidate *best)
{
	const struct mapping *mapping = value % 8 == 0 ? mapping_at(process, value) : NULL;
	struct candidate found;

	for (size_t i = 0; mapping && mapping->flags & PF_W && i < COUNT_OF(layouts); i++) {
		const struct layout *layout = &layouts[i];
		/* libc++abi pads its count to two words. */
		const int distances[] = {0, layout->fields, layout->fields + layout->references,
					 layout->fields + 2 * layout->word, -layout->unwind};
		for (size_t k = 0; layout->word == process->encoding.word && k < COUNT_OF(distances); k++)
			if (read_candidate(process, layout, value + (uint64_t)(int64_t)distances[k], &found) &&
			    (!best->fields || found.next == best->fields))
				*best = found;
	}
}

/* The mangled name in a std::type_info, or "". */
static const char *name_of_type(struct process *process, uint64_t type)
{
	uint64_t address;
	const char *name = memory_word(process, type + process->encoding.word, &address)
				   ? memory_string(process, address, MAX_TEXT_LENGTH)
				   : NULL;

	return name ? name + (*name == '*') : "";
}

/* The name of the class of the std::type_info itself, which tells how its bases are listed. */
static const char *kind_of_type(struct process *process, uint64_t type)
{
	uint64_t table, kind;

	return memory_word(process, type, &table) && memory_word(process, table - process->encoding.word, &kind)
		       ? name_of_type(process, kind)
		       : "";
}

/* The address of the object's part that is of the class with this mangled name, or 0. */
static uint64_t find_base(struct process *process, const char *wanted, uint64_t type, uint64_t object,
			  unsigned *visited)
{
	uint64_t word = process->encoding.word, value, count, part = 0;
	const char *kind = kind_of_type(process, type);

	if (++*visited > MAX_BASES)
		return 0;
	if (strcmp(name_of_type(process, type), wanted) == 0)
		return object;
	if (strstr(kind, "__si_class_type_info") && memory_word(process, type + 2 * word, &value))
		return find_base(process, wanted, value, object, visited);
	if (!strstr(kind, "__vmi_class_type_info") || !memory_uint(process, type + 2 * word + 4, 4, &count))
		return 0;
	for (uint64_t i = 0; i < min_u64(count, MAX_BASES) && !part; i++) {
		uint64_t entry = type + 2 * word + 8 + i * 2 * word, base, table;
		if (!memory_word(process, entry, &base) || !memory_word(process, entry + word, &value))
			break;
		uint64_t offset = (uint64_t)(sign_extend(value, (unsigned)word * 8) >> 8);
		/* A virtual base's offset is in the vtable, and the entry says where. */
		if (value & BASE_IS_VIRTUAL &&
		    !(memory_word(process, object, &table) && memory_word(process, table + offset, &offset)))
			break;
		part = find_base(process, wanted, base, (object + offset) & word_mask(process->encoding), visited);
	}
	return part;
}

static uint64_t base_of(struct process *process, const struct candidate *exception, const char *wanted)
{
	return find_base(process, wanted, exception->type, exception->object, &(unsigned){0});
}

/* Whether the function is what() of std::runtime_error or std::logic_error, and no class's own. */
static bool is_standard_what(struct process *process, uint64_t function, const char *type)
{
	static const char *const with_own_what[] = {"filesystem_error", "future_error", "failure"};
	uint64_t address = function & ~(uint64_t)process->machine->mode_bit;
	struct module *module = module_at(process, address);
	struct code_symbol symbol = {0};

	if (module)
		symbols_cover(process, module, &address, 1, &symbol);
	if (symbol.name)
		return strstr(symbol.name, "St13runtime_error4whatEv") || strstr(symbol.name, "St11logic_error4whatEv");
	for (size_t i = 0; i < COUNT_OF(with_own_what); i++)
		if (strstr(type, with_own_what[i]))
			return false;
	/* A class of the program's has its own functions in the program. */
	return text_begins_with(type, "St") ||
	       (module && (text_begins_with(module->name, "libstdc++.") || text_begins_with(module->name, "libc++")));
}

/* What what() would return. Most are a load or two, which can be followed. Where the code cannot be, both standard
 * classes are known to have a pointer to their text behind the vtable's. */
static const char *find_what(struct process *process, const struct candidate *exception, const char *type)
{
	uint64_t word = process->encoding.word, table, function;
	uint64_t part =
		base_of(process, exception, "St13runtime_error") ?: base_of(process, exception, "St11logic_error");
	uint64_t root = part ?: base_of(process, exception, "St9exception");

	if (!root || !memory_word(process, root, &table) || !memory_word(process, table + WHAT_SLOT * word, &function))
		return NULL;
	uint64_t text = constants_result(process, function, root);
	if (!text && !(part && is_standard_what(process, function, type) && memory_word(process, part + word, &text)))
		return NULL;
	return cut_text_read(process, text, MAX_TEXT_LENGTH);
}

struct cxx_exception cxx_current_exception(struct process *process, const struct registers *registers,
					   uint64_t stack_end)
{
	static const char prefix[] = "typeinfo name for ";
	struct candidate best = {0};
	uint64_t sp = registers->value[process->machine->sp], value;

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (registers_get(registers, number, &value))
			consider(process, value, &best);
	for (uint64_t at = sp; at < stack_end && at - sp < MAX_SEARCHED_BYTES && memory_word(process, at, &value);
	     at += process->encoding.word)
		consider(process, value, &best);

	const char *mangled = best.fields ? name_of_type(process, best.type) : "";
	if (!*mangled)
		return (struct cxx_exception){0};
	const char *name = demangle_function(process->arena, arena_printf(process->arena, "_ZTS%s", mangled));
	return (struct cxx_exception){
		.type = strncmp(name, prefix, sizeof prefix - 1) == 0 ? name + sizeof prefix - 1 : mangled,
		.what = find_what(process, &best, mangled),
	};
}
