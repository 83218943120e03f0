/* Go's table and its runtime's records. The input is both a program's one segment and the process's memory. */
#include "elf/image.h"
#include "runtime/go/rows.h"
#include "test/support/fake_memory.h"

enum {
	TRIED_SIZE = 64,
	STEP = 8
};

static void try_address(const struct go_table *table, uint64_t address, uint64_t sp)
{
	struct registers registers = {.pc = address + 1};
	struct go_function function;

	if (!go_table_find(table, address, &function))
		return;
	go_name_place(&function, false, &(struct place){.address = address});
	registers_set(&registers, table->process->machine->sp, sp);
	const struct row *row = go_switches_stacks(&function) ? go_switch_row(&function, &registers)
							      : go_row(&function, address, false);
	if (row)
		row_apply(table->process, row, &registers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct bytes input = {data, size};
	struct process *process = fake_memory_of_input(&arena, input);
	struct segment segment = {PT_LOAD, PF_R | PF_W, 0, FAKE_MEMORY_AT, size, size, 1};
	struct section sections[] = {{.name = ".go.buildinfo", .stored = input},
				     {.name = ".gopclntab", .address = FAKE_MEMORY_AT, .stored = input}};
	struct image image = {.arena = &arena,
			      .file = input,
			      .header = process->header,
			      .segments = {&segment, 1},
			      .sections = {sections, COUNT_OF(sections)}};
	struct module module = {.status = MODULE_FOUND, .image = &image};
	struct go_table table;

	go_table_open(process, &module, &table);
	for (uint64_t offset = 0; table.text && offset < TRIED_SIZE; offset += STEP)
		try_address(&table, table.text + offset, FAKE_MEMORY_AT + size - TRIED_SIZE);
	arena_free(&arena);
	return 0;
}
