/* The code cache: the interpreter, compiled methods and stubs. */
#pragma once

#include "runtime/hotspot/methods.h"

enum blob_kind {
	BLOB_STUB,
	BLOB_ADAPTER, /* between the conventions of interpreted and compiled code */
	BLOB_INTERPRETER,
	BLOB_METHOD,
};

struct code_blob {
	enum blob_kind kind;
	const char *name;
	uint64_t address, start, end; /* of its header and of its code */
	uint64_t frame_size;          /* in bytes, with the return address; 0 if it has none that is fixed */

	/* Of a compiled method. */
	const struct java_method *method; /* or NULL */
	uint64_t entry, frame_complete;   /* the prologue lies between them */
};

/* NULL outside the code cache. */
const struct code_blob *code_blob_at(struct vm *vm, uint64_t address);

/* A method that has been given up returns to a handler. This gives the frame's true pc. */
uint64_t code_original_pc(const struct vm *vm, const struct code_blob *blob, uint64_t pc, uint64_t sp);

/* Whether the compiler recorded the methods that are active at just this pc, as it does behind each call. */
bool code_has_scope(const struct vm *vm, const struct code_blob *blob, uint64_t pc);

/* Appends a compiled frame with its inlined calls. Where nothing is recorded, that is the method without a line. */
bool code_push_compiled(struct vm *vm, const struct code_blob *blob, uint64_t pc, managed_frames *frames);

/* The method of the interpreted frame at fp, if its bytecode pointer lies in it; else NULL. Sets the offset. */
const struct java_method *code_interpreted(struct vm *vm, uint64_t fp, int64_t *offset);

/* Whether the pc is in the interpreter's code for entering a method. If so, sets the address from which on fp is the
 * new frame's, which is UINT64_MAX if this entry makes none. */
bool code_is_method_entry(const struct vm *vm, uint64_t pc, uint64_t *framed);

/* The slots of every frame, in bytes from fp. */
enum {
	FRAME_RETURN = 8,
	FRAME_END = 16,
	FRAME_SENDER_SP = -8, /* these two in an interpreted one */
	FRAME_METHOD = -24,
};
