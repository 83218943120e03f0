#include "runtime/python/reader.h"

#include "symbolize/symbols.h"

#include <inttypes.h>

enum {
	RELEASE_CANDIDATE = 0xc, /* from this level of PY_VERSION_HEX on, a version's structures are settled */
	FREE_THREADED_AT = 16,   /* in _Py_DebugOffsets, behind the cookie and the version */
	MAX_CHECKED_INTERPRETERS = 1 << 16,
};

uint64_t python_get(struct python *python, uint64_t object, enum python_field field)
{
	struct value member = python->layout.members[field];

	if (!object || !member.type)
		return 0;
	member.address += object;
	/* A failed value words its reason, which takes memory, and a damaged core can fail without end. */
	uint8_t byte;
	if (memory_read(python->process, member.address, &byte, 1) != MEMORY_PRESENT) {
		python->unreadable = member.address;
		return 0;
	}
	return value_number(&member);
}

int64_t python_get_signed(struct python *python, uint64_t object, enum python_field field)
{
	uint64_t number = python_get(python, object, field);

	return number ? sign_extend(number, (unsigned)python->layout.members[field].type->size * 8) : 0;
}

uint64_t python_word(struct python *python, uint64_t array, int64_t index)
{
	uint64_t address = array + (uint64_t)index * python->process->encoding.word, word;

	if (!array)
		return 0;
	if (memory_word(python->process, address, &word))
		return word;
	python->unreadable = address;
	return 0;
}

bool python_spend(struct python *python, uint64_t amount)
{
	if (amount <= PYTHON_MAX_ENTRIES - python->spent) {
		python->spent += amount;
		return true;
	}
	warnings_add(python->process->warnings, "%s: objects past the limit of %d entries are not read",
		     python->version, PYTHON_MAX_ENTRIES);
	return false;
}

void python_warn(struct python *python, const char *what, const char *record, uint64_t address)
{
	struct process *process = python->process;
	const char *why = python->unreadable ? memory_explain(process, "memory that it leads to", python->unreadable)
					     : "it is damaged";

	warnings_add(process->warnings, "%s: %s may be missing from the %s at 0x%" PRIx64 " on: %s", python->version,
		     what, record, address, why);
	python->unreadable = 0;
}

enum symbol {
	SYMBOL_RUNTIME,
	SYMBOL_VERSION,
	SYMBOL_SINCE_3_10, /* Py_Version is there from 3.11 on. Before, the newest function tells the version */
	SYMBOL_SINCE_3_9,
	SYMBOL_SINCE_3_8,
	SYMBOL_SINCE_3_7,
	SYMBOL_SINCE_3_6,
	SYMBOL_COUNT
};

static const char *const symbol_names[SYMBOL_COUNT] = {"_PyRuntime",   "Py_Version",    "Py_NewRef",  "PyFrame_GetCode",
						       "Py_BytesMain", "PyContext_New", "PyOS_FSPath"};

static void find_symbols(struct process *process, struct module *module, uint64_t addresses[SYMBOL_COUNT])
{
	uint64_t copy = 0;

	symbols_exported(process, module, symbol_names, SYMBOL_COUNT, addresses);
	/* A program that refers to a library's variable may hold the copy that is in use. */
	if (process->executable && process->executable != module)
		symbols_exported(process, process->executable, symbol_names, 1, &copy);
	addresses[SYMBOL_RUNTIME] = copy ?: addresses[SYMBOL_RUNTIME];
}

/* Sets the version. False for one that no table can be trusted with: an alpha or a beta. */
static bool read_version(struct python *python, const uint64_t symbols[SYMBOL_COUNT])
{
	struct arena *arena = python->process->arena;
	uint64_t number = python_word(python, symbols[SYMBOL_VERSION], 0);

	if (symbols[SYMBOL_VERSION]) {
		uint8_t major = (uint8_t)(number >> 24), minor = (uint8_t)(number >> 16);
		unsigned level = number >> 4 & 0xf;
		const char *stage =
			level < RELEASE_CANDIDATE ? arena_printf(arena, "%x%u", level, (unsigned)number & 0xf) : "";
		python->minor = major == 3 ? minor : 0;
		python->version =
			arena_printf(arena, "CPython %u.%u.%u%s", major, minor, (uint8_t)(number >> 8), stage);
		return !*stage;
	}
	python->minor = 10;
	for (enum symbol newest = SYMBOL_SINCE_3_10; newest < SYMBOL_COUNT && !symbols[newest]; newest++)
		python->minor--;
	python->version = arena_printf(arena, "CPython 3.%u%s", python->minor, python->minor < 6 ? " or older" : "");
	return true;
}

static bool is_free_threaded(const struct python *python)
{
	const char *cookie = memory_string(python->process, python->runtime, strlen("xdebugpy"));
	uint64_t flag;

	return cookie && strcmp(cookie, "xdebugpy") == 0 &&
	       memory_uint(python->process, python->runtime + FREE_THREADED_AT, sizeof flag, &flag) && flag;
}

/* Some thread must point back at its interpreter. There is nothing to check before the first, or after the last. */
static bool layout_fits(struct python *python)
{
	python->unreadable = 0;
	uint64_t interpreter = python_get(python, python->runtime, PYTHON_INTERPRETERS);
	bool has_threads = false;

	for (unsigned i = 0; interpreter && i < MAX_CHECKED_INTERPRETERS; i++) {
		uint64_t thread = python_get(python, interpreter, PYTHON_INTERPRETER_THREADS);
		if (python_get(python, thread, PYTHON_THREAD_INTERPRETER) == interpreter)
			return true;
		has_threads |= thread != 0;
		interpreter = python_get(python, interpreter, PYTHON_INTERPRETER_NEXT);
	}
	return !interpreter && !has_threads && !python->unreadable;
}

struct python *python_open(struct process *process, struct module *module)
{
	struct python *python = arena_new(process->arena, struct python);
	uint64_t symbols[SYMBOL_COUNT];

	find_symbols(process, module, symbols);
	*python = (struct python){.process = process, .runtime = symbols[SYMBOL_RUNTIME]};
	bool is_settled = read_version(python, symbols), free_threaded = is_free_threaded(python);
	if (free_threaded)
		python->version = arena_printf(process->arena, "%s (free-threaded)", python->version);
	python->layout.table = python_table_find(python->minor, free_threaded);
	if (!python->layout.table || !python->runtime) {
		warnings_add(process->warnings, "%s in %s is not supported, so there are no Python frames",
			     python->version, module->name);
		return NULL;
	}
	bool has_layout = is_settled && python_layout_from_table(process, python->runtime, &python->layout);
	if (has_layout && layout_fits(python))
		return python;
	/* Debug information is slow to read, and does not bring back what the core lacks. */
	bool lacks_memory = python->unreadable && mapping_at(process, python->unreadable);
	if (!lacks_memory && python_layout_from_dwarf(process, module, &python->layout) && layout_fits(python))
		return python;
	const char *why = "this build needs its debug information (on Debian, python3-dbg; or try --debuginfod)";
	if (lacks_memory)
		why = memory_explain(process, "its state", python->unreadable);
	else if (has_layout)
		why = "its list of threads is damaged, or is not laid out as in that version";
	warnings_add(process->warnings, "%s in %s gives no Python frames: %s", python->version, module->name, why);
	return NULL;
}
