/* C's operators on numbers and pointers, and its casts. `at` is the place that an error points to. */
#pragma once

#include "value/expression/evaluation.h"

/* Reads a number or a pointer, through references and wrappers. An array gives its address. The result is computed. */
struct value arithmetic_load(struct evaluation *evaluation, const char *at, struct value value);

/* The same for an integer, which is extended by its sign. */
uint64_t arithmetic_integer(struct evaluation *evaluation, const char *at, struct value value);

bool arithmetic_is_true(struct evaluation *evaluation, const char *at, struct value value);
struct value arithmetic_truth(struct evaluation *evaluation, bool truth);

/* `sign` is one of - + ~ ! */
struct value arithmetic_unary(struct evaluation *evaluation, const char *at, char sign, struct value value);

/* Any but && and ||. Texts are equal if their characters are. */
struct value arithmetic_binary(struct evaluation *evaluation, const char *at, const char *sign, struct value left,
			       struct value right);

struct value arithmetic_cast(struct evaluation *evaluation, const char *at, struct type *type, struct value value);

/* Says that a symbol without DWARF needs a cast. */
struct value arithmetic_need_cast(struct evaluation *evaluation, const char *at);
