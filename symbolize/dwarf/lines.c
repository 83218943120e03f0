#include "symbolize/dwarf/lines.h"

#include "symbolize/dwarf/die.h"
#include "symbolize/dwarf/references.h"

/* A file or a folder. Its name is looked up only when it is needed, since that may take a section from the cache. */
struct line_entry {
	uint64_t name; /* the value of that attribute; for DW_FORM_string, its offset in the table */
	uint32_t form, folder;
	const char *path;
	const uint8_t *md5;
};

struct line_entries {
	struct line_entry *at;
	size_t count, room;
};

struct line_table {
	struct unit forms; /* the unit, with the sizes that this table's forms have */
	uint16_t version;
	uint8_t instruction_size, operations, line_range, opcode_base;
	int8_t line_base;
	struct bytes operand_counts;
	struct reader program; /* over the whole table */
	struct line_entries folders, files;
};

static struct line_entry read_entry(struct line_table *table, struct reader *reader, struct reader layout,
				    unsigned fields)
{
	struct line_entry entry = {0};

	while (fields--) {
		size_t start = reader->offset;
		uint64_t content = reader_uleb(&layout);
		struct attribute value = {.unit = &table->forms, .form = (uint32_t)reader_uleb(&layout)};
		attribute_read(reader, &value);
		if (content == DW_LNCT_path) {
			entry.form = value.form;
			entry.name = value.form == DW_FORM_string ? start : value.value;
		} else if (content == DW_LNCT_directory_index) {
			entry.folder = (uint32_t)value.value;
		} else if (content == DW_LNCT_MD5 && value.form == DW_FORM_data16) {
			entry.md5 = value.block.data;
		}
	}
	return entry;
}

static void read_entries(struct line_table *table, struct reader *reader, struct line_entries *entries)
{
	unsigned fields = reader_u8(reader);
	struct reader layout = *reader;

	for (unsigned i = 0; i < 2 * fields; i++)
		reader_uleb(reader);
	for (uint64_t count = reader_uleb(reader); count; count--) {
		size_t start = reader->offset;
		struct line_entry entry = read_entry(table, reader, layout, fields);
		if (reader->failed || reader->offset == start || !debug_file_spend(table->forms.file))
			return;
		vec_push(table->forms.file->arena, entries, entry);
	}
}

/* Before DWARF 5 both lists count from 1, and folder 0 is the unit's own. */
static void read_old_entries(struct line_table *table, struct reader *reader, struct line_entries *entries)
{
	struct debug_file *file = table->forms.file;

	vec_push(file->arena, entries, (struct line_entry){0});
	for (size_t start = reader->offset; *reader_string(reader) && debug_file_spend(file); start = reader->offset) {
		struct line_entry entry = {.name = start, .form = DW_FORM_string};
		if (entries == &table->files) {
			entry.folder = (uint32_t)reader_uleb(reader);
			reader_uleb(reader); /* the time */
			reader_uleb(reader); /* the size */
		}
		vec_push(file->arena, entries, entry);
	}
}

static void read_header(struct line_table *table, uint64_t offset)
{
	struct unit *forms = &table->forms;
	struct reader reader =
		section_table(&forms->file->sections[DEBUG_LINE], offset, forms->encoding, &forms->offset_size);

	table->version = reader_u16(&reader);
	if (table->version >= 5)
		reader_skip(&reader, 2); /* the sizes of an address and a segment */
	uint64_t header_size = reader_uint(&reader, forms->offset_size);
	struct reader program = reader;
	reader_skip(&program, header_size);
	table->instruction_size = reader_u8(&reader);
	table->operations = table->version >= 4 ? reader_u8(&reader) : 1;
	reader_u8(&reader); /* default_is_stmt */
	table->line_base = (int8_t)reader_u8(&reader);
	table->line_range = reader_u8(&reader);
	table->opcode_base = reader_u8(&reader);
	table->operand_counts = reader_bytes(&reader, table->opcode_base - 1u);
	if (reader.failed || table->version < 2 || table->version > 5 || !table->operations || !table->line_range) {
		forms->file->damaged = true;
		return;
	}
	table->program = program;
	(table->version >= 5 ? read_entries : read_old_entries)(table, &reader, &table->folders);
	(table->version >= 5 ? read_entries : read_old_entries)(table, &reader, &table->files);
}

static struct line_table *new_table(struct unit *unit)
{
	unit->lines = arena_new(unit->file->arena, struct line_table);
	unit->lines->forms = *unit;
	return unit->lines;
}

void lines_open(struct unit *unit, uint64_t offset)
{
	read_header(new_table(unit), offset);
}

static struct line_table *table_of(struct unit *unit)
{
	struct attribute offset;
	struct die root;

	if (unit->lines)
		return unit->lines;
	new_table(unit);
	if (die_root(unit, &root) && die_attribute(&root, DW_AT_stmt_list, &offset))
		read_header(unit->lines, offset.value);
	return unit->lines;
}

static const char *name_of(struct line_table *table, const struct line_entry *entry)
{
	struct attribute name = {.unit = &table->forms, .form = entry->form, .value = entry->name};

	return entry->form == DW_FORM_string ? bytes_string(table->program.bytes, entry->name)
					     : attribute_string(&name);
}

/* Where the compiler ran. DWARF 5 repeats that as the table's first folder. */
static const char *own_folder(struct unit *unit)
{
	struct line_table *table = unit->lines;
	struct die root;

	if (!unit->bytes.size)
		return table->folders.count ? name_of(table, table->folders.at) : NULL;
	return die_root(unit, &root) ? die_string(&root, DW_AT_comp_dir) : NULL;
}

static const char *path_of(struct unit *unit, const struct line_entry *file)
{
	struct line_table *table = unit->lines;
	struct arena *arena = unit->file->arena;
	const char *path = name_of(table, file);

	if (!path || *path == '/')
		return path;
	const char *own = own_folder(unit);
	const char *folder =
		file->folder < table->folders.count ? name_of(table, &table->folders.at[file->folder]) : NULL;
	if (table->version < 5 && file->folder == 0)
		folder = own;
	if (folder && *folder)
		path = arena_printf(arena, "%s/%s", folder, path);
	return *path != '/' && own && *own == '/' ? arena_printf(arena, "%s/%s", own, path) : path;
}

const char *lines_file(struct unit *unit, uint64_t number)
{
	struct line_table *table = table_of(unit);

	if (number >= table->files.count)
		return NULL;
	struct line_entry *file = &table->files.at[number];
	if (!file->path)
		file->path = path_of(unit, file);
	return file->path;
}

const uint8_t *lines_md5(struct unit *unit, uint64_t number)
{
	const struct line_table *table = table_of(unit);

	return number < table->files.count ? table->files.at[number].md5 : NULL;
}

/* One run of a line program. */
struct line_run {
	const struct line_table *table;
	struct line_row current, previous; /* `previous.found` tells whether the sequence has a row yet */
	uint64_t operation;
	struct line_row *rows;
	size_t count, next, missing; /* `next` is the first row whose address is not below the previous one's */
};

static void start_sequence(struct line_run *state)
{
	state->current = (struct line_row){.file = 1, .line = 1, .found = true};
	state->previous.found = false;
	state->operation = 0;
}

/* A row holds up to the next one's address. */
static inline void add_row(struct line_run *state)
{
	uint64_t address = state->current.address;

	if (!state->previous.found) {
		bool discarded = !range_is_real(address, word_mask(state->table->forms.encoding) - 1);
		state->next = discarded ? state->count
					: count_up_to(state->rows, state->count, sizeof *state->rows, address - 1);
	}
	for (; state->next < state->count && state->rows[state->next].address < address; state->next++) {
		struct line_row *row = &state->rows[state->next];
		if (row->found)
			continue;
		*row = (struct line_row){row->address, state->previous.file, state->previous.line,
					 state->previous.column, true};
		state->missing--;
	}
	state->previous = state->current;
}

static inline void advance(struct line_run *state, uint64_t operations)
{
	const struct line_table *table = state->table;

	if (table->operations > 1) {
		operations += state->operation;
		state->operation = operations % table->operations;
		operations /= table->operations;
	}
	state->current.address += operations * table->instruction_size;
}

static void run_extended(struct line_run *state, struct reader *program)
{
	struct reader operands = reader_of(reader_bytes(program, reader_uleb(program)), program->encoding);
	uint8_t opcode = reader_u8(&operands);

	if (opcode == DW_LNE_end_sequence) {
		add_row(state);
		start_sequence(state);
	} else if (opcode == DW_LNE_set_address) {
		state->current.address = reader_uint(&operands, reader_left(&operands));
		state->operation = 0;
	}
}

static inline void run_standard(struct line_run *state, struct reader *program, uint8_t opcode)
{
	const struct line_table *table = state->table;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(state);
		break;
	case DW_LNS_advance_pc:
		advance(state, reader_uleb(program));
		break;
	case DW_LNS_advance_line:
		state->current.line += (uint32_t)reader_sleb(program);
		break;
	case DW_LNS_set_file:
		state->current.file = reader_uleb(program);
		break;
	case DW_LNS_set_column:
		state->current.column = (uint32_t)reader_uleb(program);
		break;
	case DW_LNS_const_add_pc:
		advance(state, (unsigned)(UINT8_MAX - table->opcode_base) / table->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		state->current.address += reader_u16(program);
		state->operation = 0;
		break;
	default:
		for (unsigned count = table->operand_counts.data[opcode - 1]; count; count--)
			reader_uleb(program);
	}
}

void lines_find(struct unit *unit, struct line_row *rows, size_t count)
{
	const struct line_table *table = table_of(unit);
	struct line_run state = {.table = table, .rows = rows, .count = count, .missing = count};
	struct reader program = table->program;

	start_sequence(&state);
	while (state.missing && reader_left(&program)) {
		uint8_t opcode = reader_u8(&program);
		if (opcode >= table->opcode_base) {
			unsigned special = (unsigned)(opcode - table->opcode_base);
			advance(&state, special / table->line_range);
			state.current.line += (uint32_t)table->line_base + special % table->line_range;
			add_row(&state);
		} else if (opcode) {
			run_standard(&state, &program, opcode);
		} else {
			run_extended(&state, &program);
		}
	}
}
