/* The input is an ELF file. Its variables are shown at many addresses, in frames that know all of their registers, and
 * the access at each is named. */
#include "value/variables.h"
#include "elf/image.h"
#include "test/support/fake_core.h"
#include "value/operand/operand.h"

enum {
	MODULE_SIZE = 0x2000,
	FIRST_PC = 0x1000,
	PC_STEP = 13,
	FRAMES = 128,
	STACK = 0x100000,
	STACK_SIZE = 0x1000,
};

struct trial {
	struct arena arena;
	struct bytes input;
	struct registers registers;
	size_t length; /* of all values */
};

static bool get_activation(void *context, size_t index, struct activation *activation)
{
	const struct trial *trial = context;

	*activation = (struct activation){FIRST_PC + index * PC_STEP, index % 2, &trial->registers,
					  STACK + STACK_SIZE / 2, NULL};
	return index < FRAMES;
}

static bool is_called_by_next(void *context, size_t index, uint64_t target)
{
	(void)context, (void)index, (void)target;
	return true;
}

static struct process *core_with(struct trial *trial, struct image *image)
{
	struct fake_core *fake = fake_core_x86_64(&trial->arena);
	struct module *module = arena_new(&trial->arena, struct module);

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		registers_set(&trial->registers, number, STACK + number * 8);
	fake_core_thread(fake, 1, 0, &trial->registers);
	fake_core_map(fake, 0, MODULE_SIZE, PF_R | PF_X);
	struct blob *stack = fake_core_map(fake, STACK, STACK_SIZE, PF_R | PF_W);
	for (uint64_t i = 0; i < STACK_SIZE / 8; i++)
		blob_word(stack, i % 2 ? STACK + i : i);
	struct process *process = fake_core_open(fake);
	*module = (struct module){
		.end = MODULE_SIZE, .name = "input", .status = MODULE_FOUND, .image = image, .debug_tried = true};
	mapping_at(process, FIRST_PC)->module = module;
	return process;
}

static void read_texts(void *length, const struct variable *variable)
{
	if (variable->value)
		*(size_t *)length += strlen(variable->value) + strlen(variable->pretty);
}

static void run(void *data)
{
	struct trial *trial = data;
	struct bytes copy = {arena_copy(&trial->arena, trial->input.data, trial->input.size), trial->input.size};
	struct image *image = image_from_bytes(&trial->arena, copy, "input");
	struct activations stack = {trial, get_activation, is_called_by_next, NULL};

	if (!image)
		return;
	struct process *process = core_with(trial, image);
	struct variables *variables = variables_open(process);
	struct activation activation;
	for (size_t index = 0; get_activation(trial, index, &activation); index++)
		trial->length += strlen(operand_find(process, &activation, NULL, true).text ?: "");
	for (size_t index = 0; index < FRAMES; index++)
		for (unsigned kind = 0; kind < 4; kind++)
			variables_each(variables, &stack, index, kind / 2, kind % 2, read_texts, &trial->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trial trial = {.input = {data, size}};

	if (size)
		arena_run(&trial.arena, run, &trial);
	arena_free(&trial.arena);
	return 0;
}
