/* The words, signs and literals of an expression. Each function skips the blanks before its token. */
#pragma once

#include "value/expression/evaluation.h"

/* Where the next token begins. */
const char *tokens_here(struct evaluation *evaluation);

/* Takes the sign or keyword if it comes next, and is not the start of a longer one. */
bool tokens_take(struct evaluation *evaluation, const char *token);

/* The same, or else it is an error. */
void tokens_expect(struct evaluation *evaluation, const char *token);

/* A plain identifier, or NULL. */
const char *tokens_identifier(struct evaluation *evaluation);

/* One with its scopes, as in a::b. A part in single quotes may hold anything. `with_arguments` allows a<b>. */
const char *tokens_name(struct evaluation *evaluation, bool with_arguments);

/* A number, a character or a string. False if none comes next. */
bool tokens_literal(struct evaluation *evaluation, struct value *value);
