/* The names of Perl's subs, and the lines of its ops. */
#pragma once

#include "runtime/script_reader.h"

/* Whether the value has the type in this field. */
bool perl_is(struct script_reader *reader, uint64_t value, unsigned type);

/* The same for an op. */
bool perl_op_is(struct script_reader *reader, uint64_t op, unsigned type);

/* As caller() has it: "Till::price". NULL if it is no sub or format. */
const char *perl_sub_name(struct script_reader *reader, uint64_t sub);

/* The statement that a short block begins with is optimized away, so the last one that ran can be an `if` many lines
 * above. This gives the line of the innermost that holds `op`; or with `returns`, that holds the op before it. */
uint64_t perl_line(struct script_reader *reader, uint64_t statement, uint64_t op, bool returns);

/* Whether the whole tree of ops was searched, and the statement is not in it. */
bool perl_tree_lacks(struct script_reader *reader, uint64_t root, uint64_t statement);
