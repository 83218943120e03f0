/* The printers of each library. */
#pragma once

#include "value/printers/parts.h"

extern const struct printer_entry libstdcxx_printers[], libcxx_printers[], rust_printers[], go_printers[];
