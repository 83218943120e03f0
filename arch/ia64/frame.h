/* The registers of one frame, and how a state turns them into its caller's. */
#pragma once

#include "arch/ia64/state.h"
#include "arch/ia64/store.h"

enum {
	IA64_SP = 12,
	IA64_STATIC_COUNT = 32, /* the general registers below the stacked ones */
	IA64_BUNDLE_SIZE = 16,
	IA64_FLOAT_SIZE = 16,       /* of a floating-point register in memory */
	IA64_LIMIT_SWITCHES = 1024, /* from one backing store to another, in one thread */
};

struct ia64_frame {
	uint64_t ip;      /* the bundle's address plus the slot */
	bool interrupted; /* otherwise ip is a return address */
	uint64_t cfm;     /* the frame marker */
	uint64_t bsp;     /* the address of r32 */
	const struct ia64_store *store;
	unsigned switch_count; /* how many stores the walk has left */

	struct ia64_value gr[IA64_STATIC_COUNT], br[8];
	struct ia64_value fr[128]; /* their significands */
	struct ia64_value pr, pfs, unat;
};

/* The fields of a frame marker, in cfm or ar.pfs: all of a frame's stacked registers, and those that are no outputs. */
static inline int64_t ia64_frame_size(uint64_t marker)
{
	return (int64_t)(marker & 0x7f);
}

static inline int64_t ia64_local_size(uint64_t marker)
{
	return (int64_t)(marker >> 7 & 0x7f);
}

/* Whether the processor could have made the marker. */
bool ia64_is_marker(uint64_t marker);

/* A floating-point register from its form in memory. */
struct ia64_value ia64_float(uint64_t significand, uint64_t sign_and_exponent);
struct ia64_value ia64_load_float(struct process *process, uint64_t address);

/* A general register, static or stacked, by the number that the frame's code uses. */
struct ia64_value ia64_frame_gr(struct process *process, const struct ia64_frame *frame, uint64_t number);

/* The predicates, by the numbers that the frame's code uses. */
uint64_t ia64_frame_predicates(const struct ia64_frame *frame);

/* Reads all that the state says the frame has saved, or left in place, for its caller. */
void ia64_frame_saved(struct process *process, const struct ia64_frame *frame, const struct ia64_state *state,
		      struct ia64_value saved[IA64_SAVED_COUNT]);

/* Marks the static registers that a callee need not preserve as lost. */
void ia64_frame_forget_scratch(struct ia64_frame *frame);

/* Gives the frame its caller's static registers from those values. */
void ia64_frame_restore(struct ia64_frame *frame, const struct ia64_state *state,
			const struct ia64_value saved[IA64_SAVED_COUNT]);

/* Says that the frame's bsp was `bsp` in an earlier store, which was written up to `top`.
 * Returns NULL, or why the walk cannot go there. */
const char *ia64_frame_leave_store(struct process *process, struct ia64_frame *frame, uint64_t bsp, uint64_t top,
				   struct ia64_value rnat);
