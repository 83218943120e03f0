/* The input is an expression. Its names and types are those of a C++ program, and the memory is made up. */
#include "test/support/fake_program.h"
#include "value/expression/query.h"

static void run(void *data)
{
	struct fake_program *program = data;
	const char *text = arena_string(&program->arena, (const char *)program->input.data, program->input.size);
	struct variables *variables = query_open(fake_program_open(program, "print.exe", (struct bytes){0}));
	struct query_answer answer = query_answer(variables, &(struct query_place){.stack = &program->stack}, text);

	if (!answer.pretty.text == !answer.pretty.error || answer.error_at > strlen(text))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fake_program program = {.input = {data, size}};

	arena_run(&program.arena, run, &program);
	arena_free(&program.arena);
	return 0;
}
