#include "arch/ia64/frame.h"

enum {
	MAX_FRAME_SIZE = 96,
	FIRST_ROTATING_FR = 32,
	ROTATING_FRS = 96,
	FIRST_ROTATING_PR = 16,
	ROTATING_PRS = 48,
	NATVAL_EXPONENT = 0x1fffe,
	SIGN_AND_EXPONENT = 0x3ffff,
};

static const struct ia64_value lost = {.status = IA64_LOST};

static uint64_t rotating_size(uint64_t marker)
{
	return (marker >> 14 & 0xf) * 8;
}

bool ia64_is_marker(uint64_t marker)
{
	int64_t size = ia64_frame_size(marker);

	return size <= MAX_FRAME_SIZE && ia64_local_size(marker) <= size && (int64_t)rotating_size(marker) <= size;
}

/* A software-pipelined loop renames `count` registers from `first` on. They are stored under their plain numbers. */
static uint64_t unrotated(uint64_t number, uint64_t first, uint64_t count, uint64_t rename_base)
{
	return number - first < count ? first + (number - first + rename_base) % count : number;
}

struct ia64_value ia64_float(uint64_t significand, uint64_t sign_and_exponent)
{
	bool nat = !significand && (sign_and_exponent & SIGN_AND_EXPONENT) == NATVAL_EXPONENT;

	return (struct ia64_value){.bits = significand, .status = nat ? IA64_NAT : IA64_KNOWN};
}

struct ia64_value ia64_load_float(struct process *process, uint64_t address)
{
	struct ia64_value value = ia64_load(process, address), upper = ia64_load(process, address + 8);

	if (value.status == IA64_KNOWN && upper.status == IA64_KNOWN)
		value.status = ia64_float(value.bits, upper.bits).status;
	return value;
}

/* A caller's output registers have become its callee's. */
static bool has_gr(const struct ia64_frame *frame, uint64_t number)
{
	int64_t stacked = frame->interrupted ? ia64_frame_size(frame->cfm) : ia64_local_size(frame->cfm);

	return number < (uint64_t)(IA64_STATIC_COUNT + stacked);
}

struct ia64_value ia64_frame_gr(struct process *process, const struct ia64_frame *frame, uint64_t number)
{
	if (number < IA64_STATIC_COUNT)
		return number ? frame->gr[number] : ia64_known(0);
	if (!has_gr(frame, number))
		return lost;
	number = unrotated(number, IA64_STATIC_COUNT, rotating_size(frame->cfm), frame->cfm >> 18 & 0x7f);
	return ia64_store_read(process, frame->store, ia64_store_skip(frame->bsp, (int64_t)number - IA64_STATIC_COUNT));
}

uint64_t ia64_frame_predicates(const struct ia64_frame *frame)
{
	uint64_t rename_base = frame->cfm >> 32 & 0x3f, predicates = 0;

	if (!rename_base)
		return frame->pr.bits;
	for (unsigned i = 0; i < 64; i++)
		predicates |= (frame->pr.bits >> unrotated(i, FIRST_ROTATING_PR, ROTATING_PRS, rename_base) & 1) << i;
	return predicates;
}

/* The register that the caller expects a value in, or NULL if a walk has no use for it there. */
static struct ia64_value *home_of(struct ia64_frame *frame, enum ia64_saved saved)
{
	if (saved < IA64_B1)
		return &frame->gr[4 + saved - IA64_R4];
	if (saved < IA64_F2)
		return &frame->br[1 + saved - IA64_B1];
	if (saved < IA64_F16)
		return &frame->fr[2 + saved - IA64_F2];
	if (saved < IA64_PR)
		return &frame->fr[16 + saved - IA64_F16];
	return saved == IA64_PR ? &frame->pr : saved == IA64_UNAT ? &frame->unat : NULL;
}

/* One frame's values while they are read. */
struct reading {
	struct process *process;
	const struct ia64_frame *frame;
	const struct ia64_state *state;
	struct ia64_value *saved; /* psp and priunat come first, since others depend on them */
};

static struct ia64_value read_unsaved(const struct reading *reading, enum ia64_saved saved)
{
	const struct ia64_frame *frame = reading->frame;
	const struct ia64_value *home = home_of((struct ia64_frame *)frame, saved);

	switch (saved) {
	case IA64_PSP:
		return frame->gr[IA64_SP];
	case IA64_PRIUNAT:
		return frame->unat;
	case IA64_RP:
		return frame->br[reading->state->return_link];
	case IA64_PFS:
		return frame->pfs;
	default:
		return home ? *home : lost;
	}
}

/* A spill of a general register puts its NaT bit into ar.unat, at the place that the address selects. */
static struct ia64_value read_memory(const struct reading *reading, enum ia64_saved saved, struct ia64_value base,
				     uint64_t offset)
{
	uint64_t address = base.bits + offset;

	if (base.status != IA64_KNOWN)
		return base;
	if (saved >= IA64_F2 && saved < IA64_PR)
		return ia64_load_float(reading->process, address);
	struct ia64_value value = ia64_load(reading->process, address);
	return saved < IA64_B1 ? ia64_with_nat(value, reading->saved[IA64_PRIUNAT], address / 8) : value;
}

static struct ia64_value read_saved(const struct reading *reading, enum ia64_saved saved)
{
	const struct ia64_frame *frame = reading->frame;
	struct ia64_place place = reading->state->places[saved];
	struct ia64_value sp = frame->gr[IA64_SP];

	switch (place.kind) {
	case IA64_UNSAVED:
		return read_unsaved(reading, saved);
	case IA64_IN_GR:
		/* Before a tail call, a procedure restores all and shrinks its frame, and no descriptor says so. */
		if (frame->interrupted && !has_gr(frame, place.number))
			return read_unsaved(reading, saved);
		return ia64_frame_gr(reading->process, frame, place.number);
	case IA64_IN_FR:
		return frame->fr[unrotated(place.number, FIRST_ROTATING_FR, ROTATING_FRS, frame->cfm >> 25 & 0x7f)];
	case IA64_IN_BR:
		return frame->br[place.number];
	case IA64_AT_SP:
		return read_memory(reading, saved, sp, place.number);
	case IA64_AT_PSP:
		return read_memory(reading, saved, reading->saved[IA64_PSP], place.number);
	case IA64_ABOVE_SP:
		return sp.status == IA64_KNOWN ? ia64_known(sp.bits + place.number) : sp;
	default:
		return lost;
	}
}

void ia64_frame_saved(struct process *process, const struct ia64_frame *frame, const struct ia64_state *state,
		      struct ia64_value saved[IA64_SAVED_COUNT])
{
	struct reading reading = {process, frame, state, saved};

	saved[IA64_PSP] = lost;
	saved[IA64_PSP] = read_saved(&reading, IA64_PSP);
	saved[IA64_PRIUNAT] = read_saved(&reading, IA64_PRIUNAT);
	for (enum ia64_saved which = 0; which < IA64_SAVED_COUNT; which++)
		if (which != IA64_PSP && which != IA64_PRIUNAT)
			saved[which] = read_saved(&reading, which);
}

static void forget(struct ia64_value *registers, size_t first, size_t last)
{
	for (size_t i = first; i <= last; i++)
		registers[i] = lost;
}

void ia64_frame_forget_scratch(struct ia64_frame *frame)
{
	forget(frame->gr, 1, 3);
	forget(frame->gr, 8, 11);
	forget(frame->gr, 14, 31);
	forget(frame->br, 0, 0);
	forget(frame->br, 6, 7);
	forget(frame->fr, 6, 15);
	forget(frame->fr, 32, 127);
}

void ia64_frame_restore(struct ia64_frame *frame, const struct ia64_state *state,
			const struct ia64_value saved[IA64_SAVED_COUNT])
{
	/* A caller can keep its own return address in scratch registers if it knows that its callee leaves them alone,
	 * as the callers of the gate page do. So they outlast the step from an interrupted frame, but no other. */
	if (!frame->interrupted)
		ia64_frame_forget_scratch(frame);
	for (enum ia64_saved which = 0; which < IA64_SAVED_COUNT; which++) {
		struct ia64_value *home = home_of(frame, which);
		if (home)
			*home = saved[which];
	}
	frame->gr[IA64_SP] = saved[IA64_PSP];
	/* The call overwrote these two. */
	frame->br[state->return_link] = lost;
	frame->pfs = lost;
}

const char *ia64_frame_leave_store(struct process *process, struct ia64_frame *frame, uint64_t bsp, uint64_t top,
				   struct ia64_value rnat)
{
	if (bsp == frame->bsp)
		return NULL;
	if (++frame->switch_count > IA64_LIMIT_SWITCHES)
		return arena_printf(process->arena, "the thread has more backing stores than the limit of %d",
				    IA64_LIMIT_SWITCHES);
	struct ia64_store *store = arena_new(process->arena, struct ia64_store);
	*store = (struct ia64_store){
		.top = top, .rnat = rnat, .end = bsp, .end_in_next = frame->bsp, .next = frame->store};
	frame->store = store;
	frame->bsp = bsp;
	return NULL;
}
