/* Ruby's strings, arrays and symbols. Each function checks the type of what it is given. */
#pragma once

#include "runtime/script_reader.h"

/* Whether the value is an object whose flags, within the field `mask`, are those of the field `type`. */
bool ruby_is(struct script_reader *reader, uint64_t value, unsigned mask, unsigned type);

const char *ruby_string(struct script_reader *reader, uint64_t string);

/* The array must have so many elements. */
uint64_t ruby_element(struct script_reader *reader, uint64_t array, uint64_t index);

/* No symbol leads to the table of the names of IDs, so it is sought among the interpreter's variables, from `start` to
 * `end`. It is the one that names the operators rightly. Gives 0 if there is none. */
uint64_t ruby_find_symbols(struct script_reader *reader, uint64_t start, uint64_t end);

const char *ruby_id_name(struct script_reader *reader, uint64_t symbols, uint64_t id);
