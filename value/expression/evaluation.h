/* One expression being read. It is evaluated as it is parsed, and the first error sticks. */
#pragma once

#include "value/dwarf/declared.h"

struct evaluation {
	struct arena *arena;
	struct process *process;
	struct variables *variables;

	struct location_frame frame;
	struct level *level;   /* of the frame; NULL if DWARF does not describe it */
	struct module *module; /* of the frame, or NULL */
	Dwarf_Die unit;        /* with `level`: that of its source */
	bool wants_frame_registers;
	unsigned steps;

	const char *text, *next;
	unsigned nesting;
	unsigned skipping; /* inside sizeof or a branch not taken, where only types matter */
	const char *error, *error_at;
	struct type untyped; /* stands for that of a symbol without DWARF; its size and name are the latest one's */
};

/* Returns a value that has failed. */
struct value evaluation_fail(struct evaluation *evaluation, const char *at, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Makes the value's failure the expression's, if it has one. */
struct value evaluation_check(struct evaluation *evaluation, const char *at, struct value value);

/* C's types, by the target's sizes. `size` 0 is that of a long. */
struct type *evaluation_integer(struct evaluation *evaluation, uint64_t size, bool is_signed);
struct type *evaluation_real(struct evaluation *evaluation, uint64_t size);
struct type *evaluation_character(struct evaluation *evaluation);
struct type *evaluation_boolean(struct evaluation *evaluation);
struct type *evaluation_pointer(struct evaluation *evaluation, struct type *target);
