/* A layout for Python's structures in which every field is a word, and each structure is as small as can be. */
#pragma once

#include "runtime/python/layout.h"

static inline struct python_layout fake_python_layout(struct process *process)
{
	uint8_t word = process->encoding.word;
	/* The first field of each structure. */
	static const enum python_field firsts[] = {
		PYTHON_FIRST_INTERPRETER, PYTHON_NEXT_INTERPRETER, PYTHON_NEXT_THREAD,
		PYTHON_OUTER_CALL,        PYTHON_OUTER_FRAME,      PYTHON_NAME,
		PYTHON_BYTES_SIZE,        PYTHON_STRING_LENGTH,    PYTHON_FIELD_COUNT};
	struct python_layout layout = {0};

	for (size_t i = 0; i + 1 < COUNT_OF(firsts); i++)
		for (enum python_field field = firsts[i]; field < firsts[i + 1]; field++)
			layout.members[field] = value_at(process, type_integer(process->arena, word, false),
							 (uint64_t)(field - firsts[i]) * word);
	return layout;
}
