#include "runtime/go/layout.h"

#include "runtime/go/types.h"

struct reading {
	const struct go_table *table;
	const char *missing; /* the first field that is not there */
};

static uint32_t offset_of(struct reading *reading, uint64_t structure, const char *name, uint64_t least_size)
{
	struct go_field field = go_type_field(reading->table, structure, name);

	if (field.type && go_type_size(reading->table, field.type) >= least_size &&
	    field.offset + least_size <= min_u64(go_type_size(reading->table, structure), GO_MAX_G_SIZE))
		return (uint32_t)field.offset;
	reading->missing = reading->missing ?: name;
	return 0;
}

static uint64_t target_of(const struct go_table *table, uint64_t structure, const char *name)
{
	return go_type_target(table, go_type_field(table, structure, name).type);
}

static void read_g(struct reading *reading, uint64_t g, struct go_layout *layout)
{
	uint64_t word = reading->table->process->encoding.word;
	uint64_t gobuf = go_type_field(reading->table, g, "sched").type;
	uint32_t sched = offset_of(reading, g, "sched", go_type_size(reading->table, gobuf));

	layout->g_size = (uint32_t)min_u64(go_type_size(reading->table, g), GO_MAX_G_SIZE);
	layout->g = (__typeof__(layout->g)){
		.stack = offset_of(reading, g, "stack", 2 * word),
		.panic = offset_of(reading, g, "_panic", word),
		.m = offset_of(reading, g, "m", word),
		.syscallsp = offset_of(reading, g, "syscallsp", word),
		.syscallpc = offset_of(reading, g, "syscallpc", word),
		.atomicstatus = offset_of(reading, g, "atomicstatus", sizeof(uint32_t)),
		.goid = offset_of(reading, g, "goid", sizeof(uint64_t)),
		.waitreason = offset_of(reading, g, "waitreason", 1),
		.gopc = offset_of(reading, g, "gopc", word),
		.startpc = offset_of(reading, g, "startpc", word),
		.waiting = offset_of(reading, g, "waiting", word),
		.sig = offset_of(reading, g, "sig", sizeof(uint32_t)),
		.sigcode0 = offset_of(reading, g, "sigcode0", word),
		.sigcode1 = offset_of(reading, g, "sigcode1", word),
		.sigpc = offset_of(reading, g, "sigpc", word),
		.sp = sched + offset_of(reading, gobuf, "sp", word),
		.pc = sched + offset_of(reading, gobuf, "pc", word),
		.self = sched + offset_of(reading, gobuf, "g", word),
		.lr = sched + offset_of(reading, gobuf, "lr", word),
	};
}

static void read_others(struct reading *reading, uint64_t g, struct go_layout *layout)
{
	const struct go_table *table = reading->table;
	uint64_t word = table->process->encoding.word;
	uint64_t panic = target_of(table, g, "_panic"), sudog = target_of(table, g, "waiting");
	struct go_field repanicked = go_type_field(table, panic, "repanicked");

	layout->panic = (__typeof__(layout->panic)){
		.arg = offset_of(reading, panic, "arg", 2 * word),
		.link = offset_of(reading, panic, "link", word),
		.recovered = offset_of(reading, panic, "recovered", 1),
		.goexit = offset_of(reading, panic, "goexit", 1),
		.repanicked = repanicked.type ? (uint32_t)repanicked.offset : GO_NO_FIELD,
	};
	layout->sudog = (__typeof__(layout->sudog)){
		.g = offset_of(reading, sudog, "g", word),
		.elem = offset_of(reading, sudog, "elem", word),
		.c = offset_of(reading, sudog, "c", word),
	};
	/* Since Go 1.26 the pointer to it has no type. */
	uint64_t channel = target_of(table, sudog, "c") ?: go_struct_named(table, "runtime.hchan");
	struct go_field count = go_type_field(table, channel, "qcount"),
			size = go_type_field(table, channel, "dataqsiz");
	layout->channel.qcount = count.type && size.type ? (uint32_t)count.offset : GO_NO_FIELD;
	layout->channel.dataqsiz = (uint32_t)size.offset;
}

const struct go_layout *go_layout(struct go *go)
{
	struct reading reading = {.table = &go->table};
	struct go_layout layout;

	if (go->layout_tried)
		return go->layout;
	go->layout_tried = true;
	uint64_t g = go_struct_named(&go->table, "runtime.g");
	read_g(&reading, g, &layout);
	read_others(&reading, g, &layout);
	if (!g)
		go_warn(&go->table,
			"its runtime's types cannot be read, so there are no goroutines and no panic's text");
	else if (reading.missing)
		go_warn(&go->table,
			arena_printf(go->process->arena,
				     "its runtime has no field %s, so there are no goroutines and no panic's text",
				     reading.missing));
	else
		go->layout = arena_copy(go->process->arena, &layout, sizeof layout);
	return go->layout;
}

uint64_t go_number(const struct go *go, uint64_t record, uint64_t offset, size_t size)
{
	uint64_t value;

	return record && offset != GO_NO_FIELD && memory_uint(go->process, record + offset, size, &value) ? value : 0;
}

uint64_t go_word(const struct go *go, uint64_t record, uint64_t offset)
{
	return go_number(go, record, offset, go->process->encoding.word);
}
