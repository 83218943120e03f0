#include "runtime/go/table.h"

#include "elf/image.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define NO_OFFSET UINT32_MAX

/* Words of runtime.moduledata, which begins with the table's address and that of its names. */
enum {
	MODULE_NAMES = 1,
	MODULE_MAX_PC = 21,
	MODULE_TEXT = 22,
	MODULE_DATA = 26,
	MODULE_BSS = 28,
	MODULE_TYPES_1_18 = 35,
	MODULE_TYPES_1_20 = 37,
	/* From the types on. Go 1.27 put a length where their end was, and added two more words. */
	TYPES_TO_FUNCTION_DATA = 3,
	TYPES_TO_FUNCTION_DATA_1_27 = 6,
};

enum {
	NOTE_BUILD_ID = 4,
	BUILD_INFO_FLAGS_AT = 15,
	BUILD_INFO_HAS_STRINGS = 2,
	BUILD_INFO_VERSION_AT = 32,
	MAX_VERSION_LENGTH = 64,
	INDEX_ENTRY_SIZE = 8, /* the offsets of a function's code and of its record */
	INLINE_INDEX_RUN = 2, /* among a function's further runs of steps */
	INLINE_TREE_DATUM = 3,
	MAX_INLINE_DEPTH = 128,
};

/* runtime.inlinedCall: its size, and where its name's offset is. The offset of its call follows that. */
enum {
	INLINED_SIZE_1_18 = 20,
	INLINED_NAME_AT_1_18 = 12,
	INLINED_SIZE_1_20 = 16,
	INLINED_NAME_AT_1_20 = 4,
};

bool go_table_parse(struct bytes bytes, struct encoding encoding, struct go_table *table)
{
	struct reader reader = reader_of(bytes, encoding);
	uint32_t magic = reader_u32(&reader);
	struct bytes *parts[] = {&table->names, &table->units, &table->files, &table->steps, &table->functions};

	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || reader_u16(&reader) != 0)
		return false;
	table->has_start_lines = magic == MAGIC_1_20;
	table->quantum = reader_u8(&reader);
	if (!table->quantum || reader_u8(&reader) != encoding.word)
		return false;
	table->function_count = reader_word(&reader);
	reader_word(&reader); /* the number of files */
	table->text = reader_word(&reader);
	table->names_at = reader_word(&(struct reader){bytes, reader.offset, encoding, false});
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		*parts[i] = bytes_slice(bytes, reader_word(&reader), UINT64_MAX);
		if (!parts[i]->size)
			return false;
	}
	return table->function_count && table->function_count < table->functions.size / INDEX_ENTRY_SIZE;
}

static uint32_t u32_at(const struct go_table *table, struct bytes bytes, uint64_t offset, uint32_t otherwise)
{
	struct reader reader = reader_at(bytes, offset, table->process->encoding);
	uint32_t value = reader_u32(&reader);

	return reader.failed ? otherwise : value;
}

/* The index has one more entry than there are functions, which gives the end of the last. */
static uint64_t start_of(const struct go_table *table, uint64_t index)
{
	return table->text + u32_at(table, table->functions, index * INDEX_ENTRY_SIZE, 0);
}

/* The table's address in the file, or 0. An external linker may have merged its section into another. */
static uint64_t find_header(const struct image *image, struct go_table *table)
{
	static const char *const homes[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
	struct encoding encoding = table->process->encoding;

	for (size_t i = 0; i < COUNT_OF(homes); i++) {
		const struct section *section = image_section(image, homes[i]);
		for (size_t offset = 0; section && offset < section->stored.size; offset += encoding.word)
			if (go_table_parse(bytes_slice(section->stored, offset, UINT64_MAX), encoding, table))
				return section->address + offset;
	}
	vec_each (segment, &image->segments) {
		struct bytes bytes = image_segment_bytes(image, segment);
		for (size_t offset = 0; segment->type == PT_LOAD && !image->sections.count && offset < bytes.size;
		     offset += encoding.word)
			if (go_table_parse(bytes_slice(bytes, offset, UINT64_MAX), encoding, table))
				return segment->address + offset;
	}
	return 0;
}

uint64_t go_static_pointer(const struct go_table *table, uint64_t address)
{
	const struct module *module = table->module;
	uint64_t value = 0;

	if (table->relocated)
		return memory_word(table->process, address, &value) ? value : 0;
	struct reader reader = reader_of(image_at(module->image, address - module->bias), table->process->encoding);
	value = reader_word(&reader);
	return value ? module->bias + value : 0;
}

static uint64_t module_word(const struct go_table *table, uint64_t record, uint64_t index)
{
	return go_static_pointer(table, record + index * table->process->encoding.word);
}

static void read_module_data(struct go_table *table, uint64_t record)
{
	uint64_t types = table->has_start_lines ? MODULE_TYPES_1_20 : MODULE_TYPES_1_18;

	table->text = module_word(table, record, MODULE_TEXT);
	table->data =
		(struct go_span){module_word(table, record, MODULE_DATA), module_word(table, record, MODULE_DATA + 1)};
	table->bss =
		(struct go_span){module_word(table, record, MODULE_BSS), module_word(table, record, MODULE_BSS + 1)};
	table->types = module_word(table, record, types);
	bool has_length = table->minor_version ? table->minor_version >= 27
					       : module_word(table, record, types + 1) < table->types;
	table->function_data =
		module_word(table, record, types + (has_length ? TYPES_TO_FUNCTION_DATA_1_27 : TYPES_TO_FUNCTION_DATA));
	/* Where the linker has split the code and moved the parts, offsets do not give addresses. */
	if (module_word(table, record, MODULE_MAX_PC) != start_of(table, table->function_count))
		table->text = 0;
}

/* The runtime's record of the module is known by its first two words. */
static bool find_module_data(struct go_table *table, uint64_t header, bool relocated)
{
	const struct module *module = table->module;
	uint64_t word = table->process->encoding.word;

	table->relocated = relocated;
	vec_each (segment, &module->image->segments) {
		uint64_t size = image_segment_bytes(module->image, segment).size;
		if (segment->type != PT_LOAD || !(segment->flags & PF_W))
			continue;
		for (uint64_t into = 0; into < size; into += word) {
			uint64_t record = module->bias + (segment->address & ~(word - 1)) + into;
			if (module_word(table, record, 0) == header &&
			    module_word(table, record, MODULE_NAMES) == header + table->names_at) {
				read_module_data(table, record);
				return true;
			}
		}
	}
	return false;
}

/* The text is "go1.22.3", and may have more words on either side. */
static void read_version(const struct section *build_info, struct go_table *table)
{
	struct reader reader = reader_at(build_info ? build_info->stored : (struct bytes){0}, BUILD_INFO_FLAGS_AT,
					 table->process->encoding);
	bool has_strings = reader_u8(&reader) & BUILD_INFO_HAS_STRINGS;

	table->version = reader.failed || has_strings ? "of an unknown version" : "before 1.18";
	reader_skip(&reader, BUILD_INFO_VERSION_AT - BUILD_INFO_FLAGS_AT - 1);
	struct bytes bytes = reader_bytes(&reader, reader_uleb(&reader));
	if (!has_strings || !bytes.size)
		return;
	char *text = arena_string(table->process->arena, (const char *)bytes.data,
				  (size_t)min_u64(bytes.size, MAX_VERSION_LENGTH));
	text = strstr(text, "go1.");
	if (!text)
		return;
	text[strcspn(text, " ")] = 0;
	table->version = text + strlen("go");
	table->minor_version = (unsigned)strtoul(text + strlen("go1."), NULL, 10);
}

void go_table_open(struct process *process, struct module *module, struct go_table *table)
{
	const struct image *image = module_image(process, module);
	const struct section *build_info = image ? image_section(image, ".go.buildinfo") : NULL;

	*table = (struct go_table){.process = process, .module = module};
	if (!image || (!build_info && !image_note(image, "Go", NOTE_BUILD_ID).size))
		return;
	read_version(build_info, table);
	struct go_table found = *table;
	uint64_t header = find_header(image, &found);
	if (!header)
		return;
	header += module->bias;
	if (!find_module_data(&found, header, false) && !find_module_data(&found, header, true) && found.text)
		found.text += module->bias;
	*table = found;
}

void go_warn(const struct go_table *table, const char *trouble)
{
	warnings_add(table->process->warnings, "%s was built with Go %s: %s", table->module->name, table->version,
		     trouble);
}

static bool parse_function(const struct go_table *table, uint64_t offset, struct go_function *function)
{
	struct reader reader = reader_at(table->functions, offset, table->process->encoding);

	reader_u32(&reader); /* its start again */
	function->name = bytes_string(table->names, reader_u32(&reader));
	reader_skip(&reader, 8); /* the size of its arguments, and its call of deferreturn */
	function->sizes = reader_u32(&reader);
	function->files = reader_u32(&reader);
	function->lines = reader_u32(&reader);
	uint64_t run_count = reader_u32(&reader);
	function->unit = reader_u32(&reader);
	reader_skip(&reader, table->has_start_lines ? 5 : 1); /* and an ID whose values change between versions */
	function->flags = reader_u8(&reader);
	reader_u8(&reader);
	uint64_t datum_count = reader_u8(&reader);
	struct bytes runs = reader_bytes(&reader, run_count * 4), data = reader_bytes(&reader, datum_count * 4);
	function->inlined = u32_at(table, runs, INLINE_INDEX_RUN * sizeof(uint32_t), 0);
	function->inline_tree = u32_at(table, data, INLINE_TREE_DATUM * sizeof(uint32_t), NO_OFFSET);
	return !reader.failed && function->name && *function->name;
}

bool go_table_function(const struct go_table *table, uint64_t index, struct go_function *function)
{
	*function = (struct go_function){
		.table = table, .start = start_of(table, index), .end = start_of(table, index + 1)};
	/* The linker also lists C functions that it links itself, but has no frame sizes for them. */
	return parse_function(table, u32_at(table, table->functions, index * INDEX_ENTRY_SIZE + 4, NO_OFFSET),
			      function) &&
	       function->sizes;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint64_t low = 0, high = table->function_count;

	while (low + 1 < high) {
		uint64_t middle = low + (high - low) / 2;
		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return go_table_function(table, low, function) && function->start <= address && address < function->end;
}

/* A run is pairs of a change to the value, in zigzag form, and the length of the code that has that value.
 * Gives -1 where it has none. */
static int32_t value_at(const struct go_function *function, uint32_t run, uint64_t address)
{
	const struct go_table *table = function->table;
	struct reader reader = reader_at(table->steps, run, table->process->encoding);
	uint32_t value = UINT32_MAX;

	for (uint64_t pc = function->start; run;) {
		uint32_t change = (uint32_t)reader_uleb(&reader);
		if (!change && pc != function->start)
			break;
		value += change >> 1 ^ -(change & 1);
		pc += (uint64_t)(uint32_t)reader_uleb(&reader) * table->quantum;
		if (reader.failed)
			break;
		if (address < pc)
			return (int32_t)value;
	}
	return -1;
}

bool go_frame_size(const struct go_function *function, uint64_t address, uint32_t *size)
{
	int32_t value = value_at(function, function->sizes, address);

	*size = (uint32_t)value;
	return value >= 0;
}

static struct location location_at(const struct go_function *function, uint64_t address, const char *name)
{
	const struct go_table *table = function->table;
	int32_t file = value_at(function, function->files, address),
		line = value_at(function, function->lines, address);

	if (file < 0 || line < 0)
		return (struct location){.function = name};
	uint32_t path = u32_at(table, table->units, ((uint64_t)function->unit + (uint32_t)file) * 4, NO_OFFSET);
	return (struct location){.function = name, .file = bytes_string(table->files, path), .line = (uint32_t)line};
}

/* The name of an inlined call, or NULL. Moves *address to an instruction that has the line of the call. */
static const char *inlined_call(const struct go_function *function, uint32_t index, uint64_t *address)
{
	const struct go_table *table = function->table;
	uint64_t offset = table->has_start_lines ? (uint64_t)index * INLINED_SIZE_1_20 + INLINED_NAME_AT_1_20
						 : (uint64_t)index * INLINED_SIZE_1_18 + INLINED_NAME_AT_1_18;

	if (!table->function_data || function->inline_tree == NO_OFFSET)
		return NULL;
	struct bytes call = image_at(table->module->image,
				     table->function_data - table->module->bias + function->inline_tree + offset);
	uint32_t name = u32_at(table, call, 0, NO_OFFSET);
	*address = function->start + u32_at(table, call, 4, NO_OFFSET);
	if (*address >= function->end || name >= table->names.size || (name && table->names.data[name - 1]))
		return NULL;
	return bytes_string(table->names, name);
}

/* Returns how many locations there are, or 0 if the inline tree is damaged or too deep. */
static size_t find_locations(const struct go_function *function, uint64_t address, struct location *locations)
{
	for (size_t count = 0; count < MAX_INLINE_DEPTH; count++) {
		int32_t index = value_at(function, function->inlined, address);
		locations[count] = location_at(function, address, function->name);
		if (index < 0)
			return count + 1;
		locations[count].function = inlined_call(function, (uint32_t)index, &address);
		if (!locations[count].function)
			return 0;
	}
	go_warn(function->table, arena_printf(function->table->process->arena,
					      "a frame is past the limit of %d inlined calls", MAX_INLINE_DEPTH));
	return 0;
}

void go_name_place(const struct go_function *function, bool names_only, struct place *place)
{
	struct location locations[MAX_INLINE_DEPTH];
	size_t count = names_only ? 0 : find_locations(function, place->address, locations);

	if (!count && !names_only)
		go_warn(function->table,
			"some of its inlined calls cannot be read, so those frames and their lines are missing");
	if (!count)
		locations[count++] = (struct location){.function = function->name};
	for (size_t i = 0; i < count; i++)
		locations[i].language = "go";
	place->module = function->table->module;
	place->symbol = function->name;
	place->symbol_start = function->start;
	place->locations = arena_copy(function->table->process->arena, locations, count * sizeof *locations);
	place->count = count;
}
