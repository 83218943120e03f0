/* The input is the name of a type, a line's end, and the memory that an object of it begins at. The types are those of
 * programs in C++, Rust and Go, of which the first byte chooses one. */
#include "test/support/fake_program.h"
#include "value/dwarf/declared.h"
#include "value/expression/query.h"

static void run(void *data)
{
	static const char *const files[] = {"print.exe", "rust.exe", "go.exe"};
	struct fake_program *program = data;
	const uint8_t *input = program->input.data, *end = memchr(input + 1, '\n', program->input.size - 1);

	if (!end)
		return;
	struct bytes memory = {end + 1, program->input.size - (size_t)(end + 1 - input)};
	struct process *process = fake_program_open(program, files[*input % COUNT_OF(files)], memory);
	struct variables *variables = query_open(process);
	struct scope *scope = declared_scope(variables, process->executable);
	const char *name = arena_string(&program->arena, (const char *)input + 1, (size_t)(end - input - 1));
	struct value value = value_at(process, scope ? types_named(scope, name, NULL, 0) : NULL, FAKE_PROGRAM_DATA);
	struct pretty pretty = pretty_value(variables, value);

	pretty_variable(variables, value, "", &(struct sheet){0});
	if (!pretty.text == !pretty.error)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fake_program program = {.input = {data, size}};

	if (size)
		arena_run(&program.arena, run, &program);
	arena_free(&program.arena);
	return 0;
}
