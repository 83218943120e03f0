/* smash CORE TRIALS FUNCTION...: overwrites 1 to 64 words at a random place in the first thread's stack, again and
 * again, and counts how the walks come out. The functions are those of the program that are truly on the stack.
 *
 * Prints four numbers: the trials, those that named no other function, those that left the two outermost of the
 * program's frames alone, and those among these that reached main. SYSROOT and EXE may be set. */
#include "core/elf_core.h"
#include "core/input/input.h"
#include "locate/locate.h"
#include "symbolize/symbolize.h"
#include "test/support/check.h"
#include "unwind/walk.h"

#include <stdio.h>

enum {
	MAX_WORDS = 64
};

struct experiment {
	char **truth;
	size_t truth_count;
	struct process *intact;
	struct stack stack;    /* the walk of that */
	uint64_t low, high;    /* the live stack */
	uint64_t outer_two;    /* where the two outermost frames begin */
	struct bytes original; /* the core's file */
	uint8_t *damaged;
	uint64_t seed;
	unsigned honest, spared, reached;
};

static struct process *open_bytes(struct arena *arena, struct bytes bytes)
{
	struct process_options options = {.find_machine = arch_find_machine,
					  .locator = locate_start(arena, &(struct files){.sysroot = getenv("SYSROOT"),
											 .executable = getenv("EXE")})};
	struct warnings *warnings = arena_copy(arena, &(struct warnings){.arena = arena}, sizeof *warnings);
	struct error error;

	return process_open(arena, elf_core_source(arena, byte_source_of_bytes(arena, bytes)), &options, warnings,
			    &error);
}

static struct stack walk_first_thread(struct process *process)
{
	return walk_thread(walker_open(process, &(struct walk_options){.methods = METHODS_ALL}), process->threads.at);
}

static const char *function_of(struct process *process, const struct frame *frame)
{
	struct place place = {.address = frame_lookup_address(frame)};

	symbolize_places(process, &(struct symbolize_options){.names_only = true}, &place, 1);
	return place.locations->function ? place.locations->function : "";
}

static bool is_named(const struct experiment *self, const char *function)
{
	for (size_t i = 0; i < self->truth_count; i++)
		if (strcmp(self->truth[i], function) == 0)
			return true;
	return false;
}

/* The C library's frames are not in the program's source, so the walk of the intact core vouches for them. */
static bool is_true(const struct experiment *self, const struct frame *frame)
{
	vec_each (known, &self->stack.frames)
		if (known->pc == frame->pc)
			return true;
	return is_named(self, function_of(self->intact, frame));
}

static uint8_t *stack_byte(const struct experiment *self, uint64_t address)
{
	const struct mapping *stack = mapping_at(self->intact, address);

	return self->damaged + stack->offset + (address - stack->start);
}

/* Overflows write text, zeros, arbitrary data, or a copy of other stack memory with its stale return addresses. */
static void overwrite(struct experiment *self, uint64_t address, size_t size)
{
	uint8_t *bytes = stack_byte(self, address);
	size_t word = self->intact->encoding.word;
	uint64_t kind = check_random(&self->seed) % 4;

	if (kind < 2)
		memset(bytes, kind ? 'A' : 0, size);
	for (size_t i = 0; kind == 2 && i < size; i++)
		bytes[i] = (uint8_t)check_random(&self->seed);
	if (kind == 3)
		memmove(bytes,
			stack_byte(self, self->low + check_random(&self->seed) %
							     ((self->high - size - self->low) / word + 1) * word),
			size);
}

static void run_trial(struct experiment *self)
{
	size_t word = self->intact->encoding.word;
	uint64_t address = self->low + check_random(&self->seed) % ((self->high - self->low) / word) * word;
	size_t size = (size_t)min_u64((1 + check_random(&self->seed) % MAX_WORDS) * word, self->high - address);
	struct arena arena = {0};
	bool honest = true, reached = false;

	overwrite(self, address, size);
	struct stack stack = walk_first_thread(open_bytes(&arena, (struct bytes){self->damaged, self->original.size}));
	vec_each (frame, &stack.frames) {
		honest &= is_true(self, frame);
		reached = reached ||
			  (!(frame->exact_pc) && module_at(self->intact, frame->pc) == self->intact->executable &&
			   strcmp(function_of(self->intact, frame), "main") == 0);
	}
	bool spared = address + size <= self->outer_two;
	self->honest += honest;
	self->spared += spared;
	self->reached += spared && reached;
	if (getenv("VERBOSE") && (!honest || (spared && !reached))) {
		fprintf(stderr, "%zu bytes at sp+%zu:", size, (size_t)(address - self->low));
		vec_each (frame, &stack.frames)
			fprintf(stderr, " %s(%s)", function_of(self->intact, frame), method_name(frame->method));
		fputc('\n', stderr);
	}
	memcpy(stack_byte(self, address), self->original.data + (stack_byte(self, address) - self->damaged), size);
	arena_free(&arena);
}

/* False unless the intact core's walk has exactly the true functions, in their order. */
static bool survey(struct experiment *self)
{
	size_t next = 0;

	self->stack = walk_first_thread(self->intact);
	vec_each (frame, &self->stack.frames) {
		if (next == self->truth_count || strcmp(function_of(self->intact, frame), self->truth[next]) != 0)
			continue;
		if (++next == self->truth_count - 1)
			self->outer_two = frame->sp;
	}
	self->low = self->stack.frames.at->sp;
	self->high = vec_last(&self->stack.frames)->sp;
	return next == self->truth_count && self->stack.complete;
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	struct error error;
	struct byte_source *source = argc > 4 ? input_open(&arena, argv[1], &(struct input_options){0},
							   &(struct warnings){.arena = &arena}, &error)
					      : NULL;

	if (!source)
		return 2;
	struct experiment self = {.truth = argv + 3,
				  .truth_count = (size_t)argc - 3,
				  .original = byte_source_load(&arena, source, 0, source->size),
				  .seed = 1};
	unsigned long trials = strtoul(argv[2], NULL, 10);
	self.damaged = arena_copy(&arena, self.original.data, self.original.size);
	self.intact = open_bytes(&arena, self.original);
	bool sound = self.intact && survey(&self);
	for (unsigned long i = 0; sound && i < trials; i++)
		run_trial(&self);
	printf("%lu %u %u %u\n", trials, self.honest, self.spared, self.reached);
	arena_free(&arena);
	return !sound;
}
