/* The folder of crashes: what may go in, and putting it there whole or not at all. */
#pragma once

#include "hook/store_entry.h"

/* Makes the folder and its parents if need be. */
bool store_open(struct store *store, struct error *error);

/* Sets outputs->full to a file without a name, and says how large it may grow. */
void store_prepare_full(const struct store *store, struct outputs *outputs);

/* Makes room for the crash, and stores or counts it. */
bool store_add(const struct store *store, struct store_entry *entry, struct error *error);
