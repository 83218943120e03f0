/* Instructions as text, through Capstone, which is loaded only here. */
#pragma once

#include "arch/decoder.h"

/* NULL, with the reason, if the library is missing or does not know the architecture. */
struct disassembler *disassembler_open(struct process *process, const char **failure);

/* Returns the instruction's size, or 0 if its bytes are missing. `text` may be NULL. */
size_t disassembler_text(struct disassembler *disassembler, const struct encoded *code, const char **text);
