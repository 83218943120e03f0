#include "runtime/v8/engine.h"

#include "runtime/cut_text.h"
#include "runtime/v8/machines.h"
#include "symbolize/symbols.h"

#include <inttypes.h>

enum {
	TAG = 1,
	WEAK = 2,
	MAP_TYPE = 12,
	ARRAY_LENGTH = 8,
	FUNCTION_TYPES = 17, /* constructors of classes and of built-in types have their own */
};

enum {
	FIRST_NON_STRING = 128,
	STRING_LENGTH = 12,
	STRING_FIRST = 16, /* its characters, or the string that has them */
	STRING_SECOND = 24,
	MAX_STRING_LINKS = 1024,

	/* The bits of a string's type. */
	FORM_MASK = 7,
	FORM_SEQUENTIAL = 0,
	FORM_JOINED = 1,
	FORM_EXTERNAL = 2,
	FORM_SLICED = 3,
	ONE_BYTE = 8,
	UNCACHED = 16,
};

/* From V8's headers: objects/{code,js-function,shared-function-info,scope-info,bytecode-array}.tq and .h,
 * codegen/safepoint-table.h and deoptimizer/translation-opcode.h. */
/* clang-format off */
static const struct v8_layout layouts[] = {
	{11, 3, 24, 16, 32, 32, 32, 54, 16, 24, 48, 56, 11, 2, 6, 0, 1, 23, "103311313111112111111115333401111121"},
	{12, 4, 32, 16, 32, 32, 24, 64,  8, 16, 48, 52, 10, 2, 6, 0, 1, 0, "5333213432103311111111111111111101111121"},
	{13, 6, 32, 24, 40, 48, 24, 64,  8, 16, 52, 56, 10, 3, 7, 4, 1, 0, "643321343331003311101111111111111111101111121"},
	{14, 1, 32, 24, 40, 48, 24, 64,  8, 16, 52, 56, 10, 3, 7, 4, 2, 0, "643321343331003311101111111111111111101111121"},
	{14, 6, 32, 24, 40, 48, 24, 64,  8, 16, 52, 56, 11, 3, 7, 4, 2, 0, "643321343331003311101111111111111111101111121"},
};
/* clang-format on */

enum {
	MAJOR = V8_TYPE_COUNT,
	MINOR,
	TAGGED_SIZE,
	BASELINE_KIND,
	DESCRIPTORS_START,
	PROPERTY_MASK,
	CONSTANT_COUNT
};

static const char *const constant_names[CONSTANT_COUNT] = {
	[V8_MAP] = "v8dbg_type_Map__MAP_TYPE",
	[V8_FUNCTION] = "v8dbg_type_JSFunction__JS_FUNCTION_TYPE",
	[V8_SHARED] = "v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE",
	[V8_SCRIPT] = "v8dbg_type_Script__SCRIPT_TYPE",
	[V8_SCOPE] = "v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE",
	[V8_DEBUG_INFO] = "v8dbg_type_DebugInfo__DEBUG_INFO_TYPE",
	[V8_BYTECODE] = "v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE",
	[V8_INTERPRETER_DATA] = "v8dbg_type_InterpreterData__INTERPRETER_DATA_TYPE",
	[V8_CODE] = "v8dbg_type_Code__CODE_TYPE",
	[V8_BYTES] = "v8dbg_type_ByteArray__BYTE_ARRAY_TYPE",
	[V8_TRUSTED_BYTES] = "v8dbg_type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE",
	[V8_ERROR] = "v8dbg_type_JSError__JS_ERROR_TYPE",
	[V8_MESSAGE] = "v8dbg_type_JSMessageObject__JS_MESSAGE_OBJECT_TYPE",
	[MAJOR] = "_ZN2v88internal7Version6major_E",
	[MINOR] = "_ZN2v88internal7Version6minor_E",
	[TAGGED_SIZE] = "v8dbg_TaggedSize",
	[BASELINE_KIND] = "v8dbg_CodeKindBaseline",
	[DESCRIPTORS_START] = "v8dbg_class_DescriptorArray__header_size__uintptr_t",
	[PROPERTY_MASK] = "v8dbg_prop_index_mask",
};

const struct v8_layout *v8_layout_of(uint64_t major, uint64_t minor)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (layouts[i].major == major && layouts[i].minor == minor)
			return &layouts[i];
	return NULL;
}

static const char *misfit(const struct v8 *v8, const uint64_t *constants)
{
	if (!constants[V8_SHARED])
		return "it exports no v8dbg_ constants";
	if (!v8->layout || constants[BASELINE_KIND] != v8->layout->baseline_kind)
		return "this release's layout is not known";
	if (!v8_machine_of(v8->process))
		return "its frames are not known on this architecture";
	return constants[TAGGED_SIZE] == V8_WORD ? NULL : "it compresses its pointers";
}

struct v8 *v8_open(struct process *process, struct module *module)
{
	struct v8 *v8 = arena_new(process->arena, struct v8);
	uint64_t constants[CONSTANT_COUNT];

	symbols_exported(process, module, constant_names, CONSTANT_COUNT, constants);
	for (size_t i = 0; i < CONSTANT_COUNT; i++)
		constants[i] = constants[i] ? managed_read(process, constants[i], 4) : 0;
	*v8 = (struct v8){process, process->arena, module, .layout = v8_layout_of(constants[MAJOR], constants[MINOR])};
	for (size_t i = 0; i < V8_TYPE_COUNT; i++)
		v8->types[i] = (uint16_t)constants[i];
	v8->descriptors_start = constants[DESCRIPTORS_START];
	v8->property_mask = constants[PROPERTY_MASK];

	const char *trouble = misfit(v8, constants);
	if (trouble)
		warnings_add(process->warnings,
			     "JavaScript frames are not named for V8 %" PRIu64 ".%" PRIu64 " in %s: %s",
			     constants[MAJOR], constants[MINOR], module->name, trouble);
	return trouble ? NULL : v8;
}

uint64_t v8_read(const struct v8 *v8, uint64_t object, uint64_t offset, size_t size)
{
	return object ? managed_read(v8->process, object - TAG + offset, size) : 0;
}

/* In place of its map, an object that has been moved has its new address, without a tag. */
uint64_t v8_object(const struct v8 *v8, uint64_t word)
{
	uint64_t object = word & ~(uint64_t)WEAK;

	if (object % V8_WORD != TAG)
		return 0;
	uint64_t map = v8_field(v8, object, 0);
	return map % V8_WORD == TAG ? object : map && map % V8_WORD == 0 ? map + TAG : 0;
}

/* UINT16_MAX unless the object begins with a map. */
static unsigned type_of(const struct v8 *v8, uint64_t object)
{
	uint64_t map = v8_field(v8, object, 0);

	if (map % V8_WORD != TAG || v8_read(v8, v8_field(v8, map, 0), MAP_TYPE, 2) != v8->types[V8_MAP])
		return UINT16_MAX;
	return (unsigned)v8_read(v8, map, MAP_TYPE, 2);
}

uint64_t v8_as(const struct v8 *v8, uint64_t word, enum v8_type type)
{
	uint64_t object = v8_object(v8, word);
	unsigned found = type_of(v8, object);

	if (type == V8_STRING)
		return found < FIRST_NON_STRING ? object : 0;
	return v8->types[type] && found - v8->types[type] < (type == V8_FUNCTION ? FUNCTION_TYPES : 1) ? object : 0;
}

uint64_t v8_length(const struct v8 *v8, uint64_t array)
{
	return v8_read(v8, array, ARRAY_LENGTH + 4, 4);
}

uint64_t v8_element(const struct v8 *v8, uint64_t array, uint64_t index)
{
	return index < v8_length(v8, array) ? v8_field(v8, array, V8_ARRAY_DATA + index * V8_WORD) : 0;
}

struct bytes v8_bytes(struct v8 *v8, uint64_t word)
{
	uint64_t array = v8_as(v8, word, V8_BYTES) ?: v8_as(v8, word, V8_TRUSTED_BYTES);
	uint64_t size = v8_length(v8, array);
	bool fits = managed_table_fits(v8->process, size) && managed_spend(v8->process, &v8->spent, size);

	return memory_load(v8->process, array - TAG + V8_ARRAY_DATA, fits ? size : 0);
}

bool v8_flat_string(const struct v8 *v8, uint64_t word, struct v8_characters *characters)
{
	uint64_t string = v8_as(v8, word, V8_STRING), skipped = 0;

	characters->count = v8_read(v8, string, STRING_LENGTH, 4);
	for (size_t i = 0; string && i < MAX_STRING_LINKS; i++) {
		unsigned type = type_of(v8, string), form = type & FORM_MASK;
		uint64_t second = v8_field(v8, string, STRING_SECOND);
		if (form == FORM_SEQUENTIAL || form == FORM_EXTERNAL) {
			characters->width = type & ONE_BYTE ? 1 : 2;
			characters->address = (form == FORM_EXTERNAL ? second : string - TAG + STRING_FIRST) +
					      skipped * characters->width;
			return form == FORM_SEQUENTIAL || !(type & UNCACHED);
		}
		if (form == FORM_JOINED && v8_read(v8, v8_object(v8, second), STRING_LENGTH, 4))
			return false;
		if (form == FORM_SLICED)
			skipped += (uint32_t)v8_small_integer(second);
		string = v8_as(v8, v8_field(v8, string, STRING_FIRST), V8_STRING);
	}
	return false;
}

const char *v8_text(const struct v8 *v8, uint64_t word)
{
	uint64_t pending[MAX_STRING_LINKS] = {word};
	uint8_t units[2 * MANAGED_MAX_TEXT], part[2 * MANAGED_MAX_TEXT];
	size_t depth = 1, count = 0;
	bool is_cut = false;

	for (size_t steps = 0; depth && count < MANAGED_MAX_TEXT; steps++) {
		uint64_t string = v8_as(v8, pending[--depth], V8_STRING);
		struct v8_characters flat;
		if (v8_flat_string(v8, string, &flat)) {
			size_t wanted = (size_t)min_u64(flat.count, MANAGED_MAX_TEXT - count);
			is_cut = wanted < flat.count;
			if (wanted && memory_read(v8->process, flat.address, part, wanted * flat.width))
				return NULL;
			for (size_t i = 0; i < wanted; i++)
				encode_uint(units + 2 * count++, 2, false,
					    decode_uint(part + i * flat.width, flat.width, false));
		} else if (string && (type_of(v8, string) & FORM_MASK) == FORM_JOINED) {
			if (steps + 2 >= MAX_STRING_LINKS) {
				warnings_add(v8->process->warnings,
					     "a JavaScript string is left out, as it is joined from more parts than "
					     "the limit of %d",
					     MAX_STRING_LINKS / 2);
				return NULL;
			}
			pending[depth++] = v8_field(v8, string, STRING_SECOND);
			pending[depth++] = v8_field(v8, string, STRING_FIRST);
		} else {
			return NULL;
		}
	}
	const char *text = count ? managed_text(v8->arena, (struct bytes){units, 2 * count}, 2) : NULL;
	return cut_text_mark(v8->arena, text, is_cut || depth);
}
