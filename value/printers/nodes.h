/* The lists, trees and hash tables of C++'s libraries, whose nodes differ only in their heads. */
#pragma once

#include "value/printers/parts.h"

/* Where a node has its links, in words, and where its head ends, in bytes. */
struct node_shape {
	unsigned next, previous;      /* of a list; the same for a list that has one link */
	unsigned left, right, parent; /* of a tree */
	uint64_t head_size;
};

/* A container whose template arguments give its elements' type, and for a map its keys' too. */
struct view nodes_view(struct value whole, struct value length, void (*walk)(const struct view *, struct visit *));

/* From the first node up to `end`, which is 0 or the list's own head. */
void nodes_walk_list(const struct view *view, struct visit *visit, const struct node_shape *shape, uint64_t first,
		     uint64_t end);

void nodes_walk_tree(const struct view *view, struct visit *visit, const struct node_shape *shape, uint64_t root);

/* A list that does not keep its length. */
struct view nodes_counted_view(struct value whole, void (*walk)(const struct view *, struct visit *));

/* A vector of truth values, which are the bits of words. */
struct view nodes_bits(struct process *process, uint64_t address, uint64_t length);

/* What stands for the container within it: a stack, a queue. */
struct view nodes_adapter(struct value whole);
