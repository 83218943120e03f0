/* The name of a type, in a cast or behind sizeof. */
#pragma once

#include "value/expression/evaluation.h"

/* Reads one up to its closing parenthesis, which it leaves. Returns false, and has read nothing, if what comes is not
 * one. The type is NULL for void, and after an error. */
bool type_names_read(struct evaluation *evaluation, struct type **type);
