#include "value/operand/operand.h"

#include "arch/access.h"
#include "elf/image.h"
#include "symbolize/data_symbols.h"
#include "symbolize/debug_info.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/references.h"
#include "symbolize/dwarf/visible.h"
#include "symbolize/language.h"
#include "symbolize/units.h"
#include "value/dwarf/declared.h"
#include "value/dwarf/qualified.h"
#include "value/operand/block.h"
#include "value/operand/outline.h"
#include "value/operand/spelling.h"
#include "value/variables.h"

enum {
	MAX_STEPS = 256
};

struct trace {
	struct process *process;
	struct module *module;
	struct die function;
	struct visible_variables visible;
	struct outlines outlines;
	struct location_frame frame; /* without scopes until libdw is needed */
	struct straight_code block;
	unsigned steps, location_steps;
};

/* A register holds a pointer of the source's, plus an offset. */
struct held {
	struct spelled pointer;
	int64_t offset;
	bool has_addend; /* and something else */
};

static bool get_activation(void *context, size_t index, struct activation *activation)
{
	*activation = *(const struct activation *)context;
	return index == 0;
}

/* What a register held before a step, if nothing has written it since. */
static bool register_before(const struct trace *trace, size_t position, unsigned number, uint64_t *contents)
{
	size_t last = trace->block.count - 1, writer = block_writer(&trace->block, last, number);

	*contents = 0;
	return number == DECODER_ZERO || (number < DECODER_LINK && (writer == last || writer < position) &&
					  registers_get(trace->frame.activation.registers, number, contents));
}

static bool variable_in_register(struct trace *trace, size_t position, unsigned number, enum type_kind kind,
				 struct spelled *variable)
{
	uint64_t address = trace->block.steps[position].address - trace->module->bias, contents;

	vec_each (visible, &trace->visible) {
		const char *name = number < DECODER_LINK && visible_in_register(visible, address, number)
					   ? die_string(&visible->die, DW_AT_name)
					   : NULL;
		struct type *type = name ? outline_of(&trace->outlines, &visible->die) : NULL;
		if (!type || type->kind != kind)
			continue;
		bool is_known = register_before(trace, position, number, &contents);
		*variable = (struct spelled){name, value_computed(trace->process, type, contents)};
		variable->value.failure = is_known ? NULL : VALUE_OPTIMIZED_OUT;
		return true;
	}
	return false;
}

static bool local_at(struct trace *trace, uint64_t address, struct reach reach, struct spelled *part)
{
	struct scopes *scopes = trace->frame.scopes;
	struct storage storage;

	for (size_t depth = scopes->levels.count; depth-- > 0;) {
		vec_each (declaration, &scopes->levels.at[depth].declarations) {
			trace->location_steps = 0;
			struct value value = declared_value(&trace->frame, &declaration->die, &storage);
			reach.offset = (int64_t)(address - value.address);
			if (value_is_in_memory(&value) && address - value.address < value.type->size)
				return spelling_within((struct spelled){declaration->name, value}, reach, part);
		}
	}
	return false;
}

static bool lies_at(struct index_entry *entry, void *address)
{
	return index_address_of(&entry->die) == *(uint64_t *)address;
}

/* One that completes a declaration may stand for a member of a class or a namespace. */
static const char *name_of_global(struct trace *trace, const struct die *variable)
{
	struct attribute specification;
	Dwarf_Die entry;

	if (!language_has_scoped_names(variable->unit->language) ||
	    !die_inherited(variable, DW_AT_specification, &specification) || !units_entry(variable, &entry))
		return die_string(variable, DW_AT_name);
	return qualified_name(trace->process, &entry);
}

/* Most are in the frame's own unit, and that spares sorting the symbols. */
static bool own_global_at(struct trace *trace, uint64_t address, struct reach reach, struct spelled *part)
{
	const struct module *module = trace->module;
	struct die die;

	if ((module->image && !image_segment_at(module->image, address - module->bias)) ||
	    !visible_global(trace->function.unit, address - module->bias, &die))
		return false;
	struct spelled whole = {name_of_global(trace, &die),
				value_at(trace->process, outline_of(&trace->outlines, &die), address)};
	reach.offset = 0;
	return whole.text && spelling_within(whole, reach, part);
}

static bool global_at(struct trace *trace, uint64_t address, struct reach reach, struct spelled *part)
{
	struct process *process = trace->process;
	const struct data_symbol *symbol = data_symbols_at(process, address);
	struct scope *scope =
		symbol ? declared_scope(trace->frame.variables, data_symbols_module(process, address)) : NULL;

	if (!scope)
		return false;
	const char *name = data_symbols_name(process, symbol->start);
	uint64_t start = symbol->start - scope->module->bias;
	struct index_search search = {INDEX_VARIABLE, qualified_last_part(name), .accept = lies_at, .context = &start,
				      .address = start};
	/* The frame's own unit is the likeliest, and spares a list of all. */
	struct index_search near = search;
	near.unit = &trace->frame.scopes->unit;
	struct index_entry *entry =
		scope->module == trace->frame.scopes->module ? index_find(scope->index, &near) : NULL;
	if (!entry)
		entry = index_find(scope->index, &search);
	reach.offset = (int64_t)(address - symbol->start);
	return entry &&
	       spelling_within((struct spelled){name, value_at(process, types_of(scope, &entry->die), symbol->start)},
			       reach, part);
}

static bool access_of(const struct trace *trace, size_t position, struct memory_access *access)
{
	uint8_t buffer[MAX_INSTRUCTION_SIZE];
	struct encoded code = code_encoded_at(trace->process, trace->block.steps[position].address,
					      trace->frame.activation.registers->alternate_mode, buffer);

	return access_decode(arch_of(trace->process)->decoder, &code, access);
}

static bool follow_register(struct trace *trace, size_t position, unsigned number, struct held *held);

/* The object that a step reads or writes. `held` gets the pointer that it goes through, if there is one. */
static bool follow_access(struct trace *trace, size_t position, struct memory_access access, struct held *held,
			  struct spelled *object)
{
	struct reach reach = {access.offset, access.size, access.index == DECODER_ZERO ? 0 : access.scale, NULL};
	struct spelled index;
	uint64_t base;
	bool has_pointer = follow_register(trace, position, access.base, held);

	/* With a scale of 1, the index may as well be the pointer. */
	if (!has_pointer && reach.scale == 1 && (has_pointer = follow_register(trace, position, access.index, held))) {
		held->has_addend = true;
		access.index = access.base;
	}
	if (reach.scale && variable_in_register(trace, position, access.index, TYPE_INTEGER, &index))
		reach.index = index.text;
	if (has_pointer) {
		reach.offset += held->offset;
		return !held->has_addend && spelling_behind(held->pointer, reach, object);
	}
	held->pointer.text = NULL;
	if (!register_before(trace, position, access.base, &base))
		return false;
	base = (base + (uint64_t)access.offset) & word_mask(trace->process->encoding);
	return own_global_at(trace, base, reach, object) ||
	       (location_frame_at(&trace->frame, 0) &&
		(local_at(trace, base, reach, object) || global_at(trace, base, reach, object)));
}

static bool follow_load(struct trace *trace, size_t position, struct held *held)
{
	struct memory_access access;
	struct held inner;

	*held = (struct held){0};
	return access_of(trace, position, &access) && follow_access(trace, position, access, &inner, &held->pointer) &&
	       held->pointer.value.type->kind == TYPE_POINTER;
}

static bool follow_register(struct trace *trace, size_t position, unsigned number, struct held *held)
{
	*held = (struct held){0};
	if (number >= DECODER_LINK || ++trace->steps > MAX_STEPS)
		return false;
	if (variable_in_register(trace, position, number, TYPE_POINTER, &held->pointer))
		return true;
	size_t writer = block_writer(&trace->block, position, number);
	const struct instruction *instruction = &trace->block.steps[writer].instruction;
	const struct effect *effect = instruction->effects;
	/* A variable that the writer made may have ended its life before the step. */
	if (writer == position ? variable_in_register(trace, 0, number, TYPE_POINTER, &held->pointer)
			       : variable_in_register(trace, writer + 1, number, TYPE_POINTER, &held->pointer))
		return true;
	/* An ABI may have pointers that are narrower than its registers. */
	if (writer != position && instruction->loads_half && instruction->flow == FLOW_NEXT &&
	    trace->process->encoding.word == sizeof(uint32_t))
		return follow_load(trace, writer, held);
	if (writer == position || instruction->effect_count != 1 || instruction->conditional ||
	    instruction->clobbers & register_bit(number))
		return false;
	if (effect->kind == EFFECT_LOAD)
		return effect->mask == register_bit(number) && follow_load(trace, writer, held);
	if (effect->kind != EFFECT_SET && effect->kind != EFFECT_ADD)
		return false;
	if (!follow_register(trace, writer, effect->base, held) &&
	    (effect->kind == EFFECT_SET || !follow_register(trace, writer, effect->other, held)))
		return false;
	held->offset += effect->offset;
	held->has_addend |= effect->kind == EFFECT_ADD;
	return true;
}

/* Some kernels give only the page. */
static bool is_fault_at(const struct trace *trace, const struct memory_access *access, uint64_t address)
{
	size_t last = trace->block.count - 1;
	uint64_t base, index;

	if (!register_before(trace, last, access->base, &base) || !register_before(trace, last, access->index, &index))
		return false;
	uint64_t computed =
		(base + index * access->scale + (uint64_t)access->offset) & word_mask(trace->process->encoding);
	return address - computed < access->size || address == computed - computed % MEMORY_PAGE_SIZE;
}

/* False unless DWARF describes the function, and its code can be read. */
static bool open_function(struct trace *trace)
{
	struct process *process = trace->process;
	const struct activation *activation = &trace->frame.activation;
	struct module *module = module_at(process, activation->pc);
	struct unit *unit = module ? debug_info_unit(process, module, activation->pc - module->bias) : NULL;

	if (!unit || !functions_find(unit, activation->pc - module->bias, &trace->function))
		return false;
	trace->module = module;
	trace->visible = visible_at(&trace->function, activation->pc - module->bias, SCOPES_MAX_VARIABLES);
	if (trace->visible.is_cut)
		scopes_warn_of_limit(process);
	trace->outlines = (struct outlines){trace->frame.variables, .module = module};
	return block_before(process, activation, &trace->function, module->bias, &trace->block);
}

static void add_names(struct trace *trace, struct memory_access access, struct operand *operand)
{
	struct spelled object;
	struct held held;

	if (!open_function(trace))
		return;
	bool has_object = follow_access(trace, trace->block.count - 1, access, &held, &object);
	if (!held.pointer.text) {
		operand->text = has_object && !trace->block.has_unknown_entries ? object.text : NULL;
		return;
	}
	uint64_t number = value_number(&held.pointer.value);
	uint64_t by_register = (operand->number - (uint64_t)held.offset) & word_mask(trace->process->encoding);
	if (held.pointer.value.failure ? trace->block.has_unknown_entries || held.has_addend
				       : !held.has_addend && number != by_register)
		return;
	*operand = (struct operand){has_object ? object.text : NULL, held.pointer.text, true,
				    held.has_addend ? number : by_register};
}

struct operand operand_find(struct process *process, const struct activation *activation, const uint64_t *address,
			    bool with_names)
{
	struct activations stack = {(void *)activation, get_activation, NULL, NULL};
	struct trace *trace = arena_new(process->arena, struct trace);
	struct operand operand = {0};
	struct memory_access access;

	trace->process = process;
	trace->frame = (struct location_frame){variables_open(process), &stack, &trace->location_steps,
					       .activation = *activation};
	trace->block.steps[trace->block.count++].address = activation->pc;
	if (!arch_of(process)->decoder || !access_of(trace, 0, &access) ||
	    (address && !is_fault_at(trace, &access, *address)))
		return operand;
	operand.has_number = access.base != DECODER_ZERO && register_before(trace, 0, access.base, &operand.number);
	if (with_names)
		add_names(trace, access, &operand);
	return operand;
}
