/* The control flow of one function, with the state at the start of each block. */
#pragma once

#include "arch/analysis/bounds.h"
#include "arch/analysis/state.h"

/* The last call on the way to an instruction. If the way turns out to be impossible, that call did not return. */
struct suspect {
	struct node *call; /* or NULL */
	bool adjacent;     /* only padding lies between */
};

struct block {
	struct node *first;
	struct state state;
	struct suspect suspect;
	bool queued;
};

struct node {
	uint64_t address;
	struct instruction instruction;
	struct callee callee;
	bool dead_end; /* a call that does not return */

	/* Of the current pass. */
	struct block *block; /* NULL until it is reached */
	struct symbolic sp;
};

/* The indirect jumps that have the same frame, and the code that they are taken to lead to. */
struct dispatch {
	struct state state;
	bool changed;
	VEC(struct node *) targets;
};

/* What a pass over the function has found. */
struct pass {
	VEC(struct block *) blocks, queue;
	VEC(struct dispatch) dispatches;
	VEC(struct node *) culprits, suspects; /* calls that surely did not return, and that may not have */
	bool refuted;                          /* the code does not fit the entry, and no call can be blamed */
	bool returns;                          /* one does fit */
	bool sound_call;                       /* see state_call_is_sound() */
	bool unsound;                          /* a call is not, or sp rises above its value at the entry */
	bool dynamic;                          /* somewhere, sp is no fixed distance from the CFA */
};

struct graph {
	struct interpreter interpreter;
	struct bounds bounds;
	struct map nodes;
	struct map literals; /* the addresses of constants among the code, at the alignment of instructions */
	bool guessed;        /* a call was taken not to return, though another may have been to blame */
	bool proven;         /* see struct function */
	struct pass pass;
};

/* The instruction at an address, or NULL. */
struct node *graph_node(struct graph *graph, uint64_t address);

/* Adds a way to the node with this state. graph_settle() follows it. */
void graph_enter(struct graph *graph, struct node *node, const struct state *state, struct suspect suspect);
void graph_settle(struct graph *graph);

/* Steps the state over the node, and returns the one that control falls to, or NULL. */
struct node *graph_advance(struct graph *graph, struct node *node, struct state *state);

/* Whether the state after a return instruction is that of a return to the function's caller, as far as is known. */
bool graph_return_fits(const struct graph *graph, const struct node *node, const struct state *state);

/* Whether a jump in this state leaves for another function. */
bool graph_is_tail_call(const struct graph *graph, uint64_t target, const struct state *state);

/* Follows the code that only indirect jumps lead to. */
void graph_adopt_orphans(struct graph *graph);
