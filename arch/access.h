/* The memory that an instruction reads or writes, in terms of its registers. */
#pragma once

#include "arch/decoder.h"

/* False if it touches none, or is not of the common loads and stores. */
bool access_decode(const struct decoder *decoder, const struct encoded *code, struct memory_access *access);
