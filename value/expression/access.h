/* The operators that lead from one object to another. `at` is the place that an error points to. */
#pragma once

#include "value/expression/evaluation.h"

/* Both . and ->, which look through pointers, smart pointers and dynamic types. */
struct value access_member(struct evaluation *evaluation, const char *at, struct value whole, const char *name);

/* An element of an array or a container by its position, or of a map by its key. */
struct value access_index(struct evaluation *evaluation, const char *at, struct value whole, struct value index);

struct value access_target(struct evaluation *evaluation, const char *at, struct value pointer);
struct value access_address(struct evaluation *evaluation, const char *at, struct value object);

/* first@count: the objects in a row from the first on. */
struct value access_row(struct evaluation *evaluation, const char *at, struct value first, struct value count);
