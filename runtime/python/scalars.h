/* Python's numbers and strings, as repr() writes them. */
#pragma once

#include "runtime/python/objects.h"

enum {
	PYTHON_MAX_CHARACTERS = 200, /* of a string; the rest is left out */
	PYTHON_MAX_DIGITS = 64,      /* of an integer, of PYTHON_DIGIT_BITS each; a larger one is told by its size */
	PYTHON_SCALAR_SIZE = PYTHON_MAX_CHARACTERS * sizeof "\\U0010ffff" + sizeof "b''...",
};

/* Each returns false if the object cannot be read. */
bool python_integer_text(struct python *python, uint64_t integer, char text[PYTHON_SCALAR_SIZE]);
bool python_float_text(struct python *python, uint64_t real, char text[PYTHON_SCALAR_SIZE]);
bool python_complex_text(struct python *python, uint64_t number, char text[PYTHON_SCALAR_SIZE]);

/* Of a string, a bytes object, or the bytes of a bytearray. One that is cut has "..." behind its closing quote. */
bool python_string_text(struct python *python, uint64_t string, char text[PYTHON_SCALAR_SIZE]);
