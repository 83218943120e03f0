/* Learns which bytes a clean run reads, and fills in the sites of a sample's files.
 *
 * Reads are told apart by the depth of the stack, which stands for the chain of calls. So a structure that is read once
 * gets as much damage as a table that is searched from end to end. */
#pragma once

#include "test/soak/sample.h"

void watch_start(struct sample *sample);
void watch_stop(void);

void watch_core_read(uint64_t offset, size_t size);

/* From now on the file's pages fault when they are read. Does nothing after watch_stop(). */
void watch_file(struct sample_file *file);
