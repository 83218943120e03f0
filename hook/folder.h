/* Writing into the store. Everything is made in a folder that only we can enter, and then renamed into place. */
#pragma once

#include "hook/store_entry.h"

/* Writes the crash's folder. If only the core does not fit, the reports are stored without it. */
bool folder_write(const struct store *store, struct store_entry *entry, struct error *error);

/* Adds the entry to the count in the folder `first`, which is at least `known`, and returns the new count. */
uint64_t folder_count(const struct store *store, const struct store_entry *entry, const char *first, uint64_t known);
