/* Measures code analysis against the unwind tables of a real library or program, which it hides from the analysis.
 * docs/code-analysis.md says how places are counted. */
#include "arch/analysis/callee.h"
#include "cfi/module_cfi.h"
#include "cfi/program.h"
#include "elf/image.h"
#include "locate/files.h"
#include "test/support/check.h"
#include "test/support/fake_core.h"
#include "test/support/known_functions.h"

#include <argp.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

enum {
	LIBRARY_BIAS = 0x10000000,
	STACK = 0x70000000,
	STACK_SIZE = 8 << 20,
};

enum outcome {
	AGREES,
	WRONG,
	DECLINED,
	UNREACHED, /* declined, in padding or in code that only a landing pad leads to */

	OUTCOME_COUNT,
};

struct options {
	const char *path;
	bool every_instruction, without_bounds, verbose;
	unsigned stride;
	double least_agreeing, most_wrong;
};

struct measure {
	struct options options;
	struct arena arena;
	struct process *process;
	struct module *module;
	struct code *code;
	struct known_functions known;
	struct registers registers;
	size_t counts[OUTCOME_COUNT], rebased, mended;
};

/* The callbacks get no context of their own. */
static struct measure measure = {.options = {.stride = 1, .most_wrong = 100}};

static bool given_extent(void *code, uint64_t address, struct span *span)
{
	const struct known_part *part = measure.options.without_bounds ? NULL : known_part_at(&measure.known, address);

	(void)code;
	if (part)
		*span = part->span;
	return part;
}

static bool given_bounds(struct code *code, uint64_t address, unsigned index, struct bounds *bounds)
{
	const struct known_part *part = measure.options.without_bounds ? NULL : known_part_at(&measure.known, address);

	if (code_stub_section(code->process, address))
		return code_bounds(code, address, index, bounds);
	if (part)
		*bounds = part->function->bounds;
	return part && !index;
}

static struct span whole_text(struct code *code, uint64_t address, struct span text)
{
	(void)code, (void)address;
	return text;
}

/* Two rows are compared by what they make of random registers and a random stack, all of which point into it. */
static uint64_t random_stack_address(uint64_t *seed)
{
	return STACK + STACK_SIZE / 4 + check_random(seed) % (STACK_SIZE / 2) / 16 * 16;
}

static void open_library(void)
{
	struct arena *arena = &measure.arena;
	int fd = files_open_regular(NULL, measure.options.path);
	const struct image *image = fd < 0 ? NULL : image_from_file(arena, fd, measure.options.path);
	uint64_t seed = 1;

	if (!image)
		errx(2, "%s: no ELF file", measure.options.path);
	struct fake_core *fake = fake_core_new(arena, image->header.machine, image->header.encoding);
	fake_core_thread(fake, 1, 0, &measure.registers);
	fake_core_load(fake, measure.options.path, image->header.type == ET_DYN ? LIBRARY_BIAS : 0);
	struct blob *stack = fake_core_map(fake, STACK, STACK_SIZE, PF_R | PF_W);
	while (stack->bytes.count < STACK_SIZE)
		blob_word(stack, random_stack_address(&seed));
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		registers_set(&measure.registers, number, random_stack_address(&seed));
	measure.process = fake_core_open(fake);
	if (!measure.process || !measure.process->modules.count ||
	    !module_image(measure.process, measure.process->modules.at[0]))
		errx(2, "%s: cannot be loaded", measure.options.path);
	measure.module = measure.process->modules.at[0];
	measure.code = code_open(measure.process);
	measure.code->budget = UINT64_MAX;
	known_functions_read(&measure.known, measure.code, measure.module);
	measure.code->analyzer.extent = given_extent;
	measure.code->bounds = given_bounds;
	measure.code->gap = whole_text;
}

static const struct row *true_row(struct arena *arena, uint64_t address)
{
	const struct arch *arch = arch_of(measure.process);
	struct fde fde;

	if (cfi_module_find(measure.process, measure.module, address, &fde))
		return cfi_row(arena, &fde, address - measure.module->bias);
	return arch->table_row ? arch->table_row(measure.process, measure.module, address, false) : NULL;
}

/* A row that leaves the return address in o7 cannot hold during a call, which overwrites o7. If the instruction that
 * the call returns to is `mov REGISTER, %o7`, the row holds again behind that, so the address is in that register until
 * then. The word is read here and not by the decoder, so that the truth owes nothing to the analysis. */
static const struct row *mend_sparc_row(struct arena *arena, const struct row *row, uint64_t return_address)
{
	const uint64_t move_to_o7 = 0x9e100000, source = 0x1f;
	uint64_t word;

	if (measure.process->machine->elf_machine != EM_SPARCV9 || row->count ||
	    !memory_uint(measure.process, return_address, 4, &word) || (word & ~source) != move_to_o7)
		return row;
	struct rule rule = {.kind = RULE_REGISTER, .column = row->return_column, .base = (uint8_t)(word & source)};
	struct row *mended = arena_copy(arena, row, sizeof *row);
	mended->rules = arena_copy(arena, &rule, sizeof rule);
	mended->count = 1;
	measure.mended++;
	return mended;
}

static bool rows_agree(const struct row *truth, const struct row *row, const struct registers *registers)
{
	struct registers expected = *registers, found = *registers;
	struct step by_truth = row_apply(measure.process, truth, &expected),
		    step = row_apply(measure.process, row, &found);

	unsigned sp = measure.process->machine->sp;

	/* Where the caller's sp is saved, as on s390, a row may read it and the tables may compute it. */
	return by_truth.result == STEP_DONE && step.result == STEP_DONE && expected.pc == found.pc &&
	       (by_truth.cfa == step.cfa || expected.value[sp] == found.value[sp]);
}

/* Marks what control comes to from an address without an indirect jump. It stops at what `others` has. */
static void flood(struct arena *arena, const struct known_function *function, uint64_t start, struct map *marks,
		  const struct map *others)
{
	const struct bounds *bounds = &function->bounds;
	VEC(uint64_t) open = {0};
	struct instruction instruction;

	vec_push(arena, &open, start);
	while (open.count) {
		uint64_t at = open.at[--open.count];
		if ((!span_has(bounds->parts[0], at) && !span_has(bounds->parts[1], at)) || map_get(marks, at) ||
		    map_get(others, at) || !code_decode(measure.code, at, bounds->alternate_mode, &instruction))
			continue;
		map_put(arena, marks, at, marks);
		if (is_direct_jump(&instruction))
			vec_push(arena, &open, analyzer_target(&measure.code->analyzer, &instruction));
		code_begin(measure.code);
		if (falls_through(&instruction) &&
		    (instruction.flow != FLOW_CALL ||
		     callee_of(&measure.code->analyzer, &instruction).kind != CALLEE_NEVER_RETURNS))
			vec_push(arena, &open, at + instruction.size);
		code_end(measure.code);
	}
}

/* What is known of the function that is being measured. */
struct survey {
	struct arena arena;
	struct map from_entry, from_pads; /* instructions */
	struct map data;                  /* among the code */
};

static void survey_function(struct survey *survey, const struct known_function *function)
{
	struct map pads = {0};

	vec_each (pad, &function->landing_pads)
		map_put(&survey->arena, &pads, *pad, &pads);
	flood(&survey->arena, function, function->bounds.entry, &survey->from_entry, &pads);
	vec_each (pad, &function->landing_pads)
		flood(&survey->arena, function, *pad, &survey->from_pads, &survey->from_entry);
}

static enum outcome judge(struct survey *survey, const struct row *truth, uint64_t address,
			  const struct instruction *instruction, struct registers registers)
{
	const struct row *row = code_row(measure.code, &registers);

	if (!row)
		return map_get(&survey->from_pads, address) ||
				       (instruction->padding && !map_get(&survey->from_entry, address))
			       ? UNREACHED
			       : DECLINED;
	if (rows_agree(truth, row, &registers))
		return AGREES;
	/* Random registers cannot show that sp and the frame pointer lead to the same CFA. */
	if (truth->cfa.kind != RULE_EXPRESSION && truth->cfa.base != row->cfa.base) {
		struct registers only_base = registers;
		only_base.known = (struct register_set){0};
		registers_set(&only_base, truth->cfa.base, 0);
		if (rows_agree(truth, code_row(measure.code, &only_base), &registers)) {
			measure.rebased++;
			return AGREES;
		}
	}
	return WRONG;
}

static void print_row(const char *label, const struct row *row)
{
	const struct rule *rule = row ? row_rule(row, row->return_column) : NULL;

	if (row)
		printf(" %s: cfa %u r%u%+" PRId64, label, row->cfa.kind, row->cfa.base,
		       row->cfa.kind == RULE_EXPRESSION ? 0 : row->cfa.offset);
	if (rule)
		printf(", return %u r%u%+" PRId64, rule->kind, rule->base,
		       rule->kind >= RULE_AT_EXPRESSION ? 0 : rule->offset);
}

static void measure_place(struct survey *survey, const struct known_function *function, uint64_t address,
			  const struct instruction *instruction)
{
	static const char *const names[] = {"agrees", "wrong", "declined", "unreached"};
	struct registers registers = measure.registers;

	registers.interrupted = measure.options.every_instruction;
	registers.alternate_mode = function->bounds.alternate_mode;
	registers.pc = address + (registers.interrupted ? 0 : instruction->size);
	const struct row *truth = true_row(&survey->arena, registers_lookup_address(&registers));
	if (!truth)
		return;
	if (!registers.interrupted)
		truth = mend_sparc_row(&survey->arena, truth, registers.pc);
	enum outcome outcome = judge(survey, truth, address, instruction, registers);
	measure.counts[outcome]++;
	if (measure.options.verbose && outcome != AGREES && outcome != UNREACHED) {
		printf("%s%s %" PRIx64 " in %" PRIx64, names[outcome],
		       map_get(&survey->from_pads, address) ? "-in-pad" : "", address - measure.module->bias,
		       function->bounds.entry - measure.module->bias);
		print_row("tables", truth);
		print_row("analysis", code_row(measure.code, &registers));
		putchar('\n');
	}
}

static void measure_part(struct survey *survey, const struct known_function *function, struct span span)
{
	unsigned alignment = analyzer_alignment(&measure.code->analyzer, function->bounds.alternate_mode);
	struct instruction instruction;

	for (uint64_t at = span.start; at < span.end; at += instruction.size) {
		if (map_get(&survey->data, at) ||
		    !code_decode(measure.code, at, function->bounds.alternate_mode, &instruction)) {
			instruction.size = (uint8_t)alignment;
			continue;
		}
		for (unsigned offset = 0; offset < instruction.literal_size; offset += alignment)
			map_put(&survey->arena, &survey->data, instruction.literal + offset, survey);
		if (measure.options.every_instruction || instruction.flow == FLOW_CALL)
			measure_place(survey, function, at, &instruction);
	}
}

static void measure_library(void *unused)
{
	(void)unused;
	open_library();
	for (size_t i = 0; i < measure.known.all.count; i += measure.options.stride) {
		const struct known_function *function = measure.known.all.at[i];
		struct survey survey = {.arena.escape = measure.arena.escape};
		survey_function(&survey, function);
		measure_part(&survey, function, function->bounds.parts[0]);
		measure_part(&survey, function, function->bounds.parts[1]);
		arena_free(&survey.arena);
	}
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == 'e')
		options->every_instruction = true;
	else if (key == 'b')
		options->without_bounds = true;
	else if (key == 'v')
		options->verbose = true;
	else if (key == 's')
		options->stride = (unsigned)max_u64(1, strtoul(argument, NULL, 10));
	else if (key == 'a')
		options->least_agreeing = strtod(argument, NULL);
	else if (key == 'w')
		options->most_wrong = strtod(argument, NULL);
	else if (key == ARGP_KEY_ARG && !options->path)
		options->path = argument;
	else if (key == ARGP_KEY_NO_ARGS)
		argp_usage(state);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int main(int count, char **arguments)
{
	static const struct argp_option options[] = {
		{"every-instruction", 'e', NULL, 0, "Compare at every instruction, and not only behind calls", 0},
		{"without-bounds", 'b', NULL, 0, "Hide where functions begin and end, too", 0},
		{"stride", 's', "N", 0, "Take every Nth function", 0},
		{"agree", 'a', "PERCENT", 0, "Fail if fewer agree", 0},
		{"wrong", 'w', "PERCENT", 0, "Fail if more are wrong", 0},
		{"verbose", 'v', NULL, 0, "List the places that do not agree", 0},
		{0},
	};
	const size_t *counts = measure.counts;

	argp_parse(&(struct argp){.options = options, .parser = parse_option, .args_doc = "FILE"}, count, arguments, 0,
		   NULL, &measure.options);
	if (!arena_run(&measure.arena, measure_library, NULL) || !measure.process)
		errx(2, "out of memory");
	size_t total = counts[AGREES] + counts[WRONG] + counts[DECLINED];
	double agreeing = 100.0 * (double)counts[AGREES] / (double)total,
	       wrong = 100.0 * (double)counts[WRONG] / (double)total;
	bool passed = agreeing >= measure.options.least_agreeing && wrong <= measure.options.most_wrong;
	printf("%s%s %s: %zu %s, %.3f%% agree (%zu by the other base), %.3f%% wrong (%zu), %zu declined; apart: %zu "
	       "unreached\n",
	       passed ? "" : "FAILED: ", measure.process->machine->name, measure.module->name, total,
	       measure.options.every_instruction ? "instructions" : "calls", agreeing, measure.rebased, wrong,
	       counts[WRONG], counts[DECLINED], counts[UNREACHED]);
	if (measure.mended)
		printf("  at %zu of these calls the tables are wrong, and were mended from the next instruction\n",
		       measure.mended);
	arena_free(&measure.arena);
	return !passed;
}
