/* Objects on the Java heap, under any collector. An object is its address, and 0 stands for null or for a failure. */
#pragma once

#include "runtime/hotspot/methods.h"

/* False, with a warning, while a collector that has stopped the program may be moving objects. */
bool objects_is_readable(struct vm *vm);

/* The object that a whole word of the VM's refers to, and that an OopHandle or the like at the address does. */
uint64_t objects_root(struct vm *vm, uint64_t address);
uint64_t objects_handle(struct vm *vm, uint64_t address);

uint64_t objects_class_of(struct vm *vm, uint64_t object);

/* Whether the object's class is the one with this name, or extends it. */
bool objects_is_a(struct vm *vm, uint64_t object, const char *class_name);

/* A field of the object's class or of one that it extends. A number has `size` bytes. */
uint64_t objects_object(struct vm *vm, uint64_t object, const char *field);
uint64_t objects_number(struct vm *vm, uint64_t object, const char *field, size_t size);

/* A static field. */
uint64_t objects_static_object(struct vm *vm, uint64_t klass, const char *field);
uint64_t objects_static_number(struct vm *vm, uint64_t klass, const char *field, size_t size);

/* Of an array of objects. */
uint64_t objects_length(struct vm *vm, uint64_t array);
uint64_t objects_element(struct vm *vm, uint64_t array, uint64_t index);

/* The text of a String, or NULL. */
const char *objects_string(struct vm *vm, uint64_t string);
