/* Java methods and the names of classes, from the VM's metadata, which no collector moves. */
#pragma once

#include "runtime/hotspot/vm.h"

struct java_method {
	const char *name; /* "java.lang.Thread.run" */
	const char *file; /* or NULL */
	uint64_t code, code_size;
	bool is_native, has_lines;
	unsigned roles;
};

enum {
	NO_BYTECODE = -2 /* -1 is a method's entry */
};

/* What the Method at the address says, or NULL if there is none. */
const struct java_method *method_at(struct vm *vm, uint64_t address);

/* Appends a frame that stands at this offset in the method's bytecode, or at NO_BYTECODE. */
void method_push(struct vm *vm, const struct java_method *method, int64_t offset, managed_frames *frames);

/* The Symbol at an index of a ConstantPool, or NULL if another kind of constant is there. */
const char *method_pool_text(const struct vm *vm, uint64_t pool, uint64_t index);

/* A Klass's name as the language has it, or NULL. */
const char *method_class_name(struct vm *vm, uint64_t klass);

/* Whether the name, which may be NULL, is in a package of the JDK. */
bool method_class_is_library(const char *name);
