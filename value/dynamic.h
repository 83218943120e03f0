/* The types that objects with virtual functions really have. */
#pragma once

#include "value/dwarf/scopes.h"
#include "value/value.h"

/* The whole object that the value is a part of, by its table of virtual functions; or else the value itself. */
struct value dynamic_object(struct variables *variables, struct value value);
