/* The class of an object with virtual functions. */
#pragma once

#include "process/process.h"

/* The name of the class whose whole objects begin with this pointer, or NULL if it is not such a pointer. It comes
 * from the type's information, which a stripped program has too, or else from the table's symbol. */
const char *vtable_class(struct process *process, uint64_t pointer);
