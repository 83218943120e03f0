#include "arch/ia64/context.h"

/* struct sigcontext */
enum {
	CONTEXT_POINTER = 32, /* from the trampoline's sp: the handler's third argument */
	SC_FLAGS = 0,
	SC_NAT = 8,
	SC_IP = 40,
	SC_CFM = 48,
	SC_BSP = 72,
	SC_RNAT = 80,
	SC_UNAT = 96,
	SC_PFS = 112,
	SC_PR = 128,
	SC_BR = 136,
	SC_GR = 200,
	SC_FR = 464,
	SC_RBS_BASE = 2512,
	SC_SIZE = 2520, /* as far as it is read */

	FLAG_IN_SYSCALL = 2,
	FLAG_FPH_VALID = 4,
};

/* What the kernel stores of the general and branch registers: the first sets always, the others outside a system call.
 * The handler preserves the rest like any callee. */
static const uint64_t always_gr = REGISTER_BIT(1) | REGISTER_BITS(8, 13) | REGISTER_BIT(15);
static const uint64_t always_br = REGISTER_BIT(0) | REGISTER_BIT(6);
static const uint64_t scratch_gr = REGISTER_BITS(2, 3) | REGISTER_BIT(14) | REGISTER_BITS(16, 31);
static const uint64_t scratch_br = REGISTER_BIT(7);

static uint64_t word_at(struct bytes bytes, size_t offset)
{
	struct reader reader = reader_at(bytes, offset, (struct encoding){.word = 8});

	return reader_u64(&reader);
}

static uint64_t word_of(const struct thread *thread, size_t index)
{
	return word_at(thread->general, 8 * index);
}

static void load_floats(struct ia64_frame *frame, struct bytes floats, size_t first, size_t end)
{
	for (size_t i = first; i < end && i < floats.size / IA64_FLOAT_SIZE; i++)
		frame->fr[i] =
			ia64_float(word_at(floats, i * IA64_FLOAT_SIZE), word_at(floats, i * IA64_FLOAT_SIZE + 8));
}

bool ia64_context_of_thread(struct process *process, const struct thread *thread, struct ia64_frame *frame)
{
	enum {
		PSR_SLOT_SHIFT = 41
	};
	uint8_t floats[COUNT_OF(frame->fr) * IA64_FLOAT_SIZE];
	struct ia64_store *store = arena_new(process->arena, struct ia64_store);

	/* The dumped bsp is the frame's end, and the kernel has written the registers up to there. */
	store->top = word_of(thread, IA64_WORD_BSP);
	store->rnat = ia64_known(word_of(thread, IA64_WORD_RNAT));
	frame->store = store;
	frame->ip = word_of(thread, IA64_WORD_IP) + (word_of(thread, IA64_WORD_PSR) >> PSR_SLOT_SHIFT & 3);
	frame->interrupted = true;
	frame->cfm = word_of(thread, IA64_WORD_CFM);
	frame->bsp = ia64_store_skip(store->top, -ia64_frame_size(frame->cfm));
	for (size_t i = 0; i < COUNT_OF(frame->gr); i++)
		frame->gr[i] =
			ia64_with_nat(ia64_known(word_of(thread, i)), ia64_known(word_of(thread, IA64_WORD_NAT)), i);
	for (size_t i = 0; i < COUNT_OF(frame->br); i++)
		frame->br[i] = ia64_known(word_of(thread, IA64_WORD_B0 + i));
	load_floats(frame, thread_note(process, thread, NT_FPREGSET, floats, sizeof floats), 0, COUNT_OF(frame->fr));
	frame->pr = ia64_known(word_of(thread, IA64_WORD_PR));
	frame->pfs = ia64_known(word_of(thread, IA64_WORD_PFS));
	frame->unat = ia64_known(word_of(thread, IA64_WORD_UNAT));
	return thread->general.size / 8 > IA64_WORD_PFS;
}

bool ia64_context_is_signal(const struct ia64_state *state)
{
	/* Old kernels gave only the number of System V. */
	enum {
		ABI_SVR4 = 0,
		ABI_LINUX = 3
	};

	return state->special && (state->abi == (ABI_LINUX << 8 | 's') || state->abi == (ABI_SVR4 << 8 | 's'));
}

/* An alternate stack has a backing store at its low end. The kernel gives no base if the trampoline is to stay. */
static bool has_switched(const struct ia64_frame *frame, struct bytes context)
{
	uint64_t base = word_at(context, SC_RBS_BASE);

	return base && frame->bsp >= base && frame->bsp < frame->gr[IA64_SP].bits;
}

/* The end of the interrupted frame in its backing store, or 0. The trampoline itself stores that, so where it was
 * stopped before it did, its own bsp must tell. */
static uint64_t end_of_interrupted(const struct ia64_frame *frame, const struct ia64_state *state, struct bytes context)
{
	uint64_t stored = word_at(context, SC_BSP);

	if (state->places[IA64_BSP].kind != IA64_UNSAVED)
		return stored;
	if (has_switched(frame, context))
		return 0;
	/* After a system call, the trampoline starts out in the interrupted frame. */
	if (frame->cfm == word_at(context, SC_CFM))
		return ia64_store_skip(frame->bsp, ia64_frame_size(frame->cfm));
	return ia64_frame_size(frame->cfm) == 0 || frame->bsp == stored ? frame->bsp : 0;
}

/* On an alternate stack, all from its store's base to the trampoline's bsp came along from the interrupted store. */
static const char *find_register_frame(struct process *process, const struct ia64_state *state, struct bytes context,
				       struct ia64_frame *frame)
{
	uint64_t end = end_of_interrupted(frame, state, context), base = word_at(context, SC_RBS_BASE);
	uint64_t cfm = word_at(context, SC_CFM);

	if (!end)
		return "the signal trampoline has not saved ar.bsp at this instruction";
	if (!ia64_is_marker(cfm))
		return "the signal context has no valid frame marker";
	if (has_switched(frame, context)) {
		uint64_t top = ia64_store_skip(end, -ia64_store_count(base, frame->bsp));
		const char *fault =
			ia64_frame_leave_store(process, frame, end, top, ia64_known(word_at(context, SC_RNAT)));
		if (fault)
			return fault;
	}
	frame->cfm = cfm;
	frame->bsp = ia64_store_skip(end, -ia64_frame_size(cfm));
	return NULL;
}

static void load_scratch(struct ia64_frame *frame, struct bytes context)
{
	uint64_t flags = word_at(context, SC_FLAGS);
	uint64_t stored_gr = always_gr | (flags & FLAG_IN_SYSCALL ? 0 : scratch_gr);
	uint64_t stored_br = always_br | (flags & FLAG_IN_SYSCALL ? 0 : scratch_br);
	struct bytes floats = bytes_slice(context, SC_FR, UINT64_MAX);

	for (size_t i = 0; i < COUNT_OF(frame->gr); i++)
		if (stored_gr >> i & 1)
			frame->gr[i] = ia64_with_nat(ia64_known(word_at(context, SC_GR + 8 * i)),
						     ia64_known(word_at(context, SC_NAT)), i);
	for (size_t i = 0; i < COUNT_OF(frame->br); i++)
		if (stored_br >> i & 1)
			frame->br[i] = ia64_known(word_at(context, SC_BR + 8 * i));
	/* The trampoline stores these just before it calls the handler. */
	if (!frame->interrupted)
		load_floats(frame, floats, 6, 16);
	if (flags & FLAG_FPH_VALID)
		load_floats(frame, floats, 32, COUNT_OF(frame->fr));
}

const char *ia64_context_of_signal(struct process *process, const struct ia64_state *state, struct ia64_frame *frame)
{
	uint8_t buffer[SC_SIZE];
	uint64_t pointer = frame->gr[IA64_SP].bits + CONTEXT_POINTER, address;

	if (!memory_word(process, pointer, &address))
		return memory_explain(process, "the signal frame", pointer);
	struct bytes context = {buffer, memory_read_some(process, address, buffer, sizeof buffer)};
	if (context.size < sizeof buffer)
		return memory_explain(process, "the signal context", address + context.size);
	const char *fault = find_register_frame(process, state, context, frame);
	if (fault)
		return fault;
	ia64_frame_forget_scratch(frame);
	load_scratch(frame, context);
	frame->ip = word_at(context, SC_IP);
	frame->interrupted = true;
	frame->pr = ia64_known(word_at(context, SC_PR));
	frame->pfs = ia64_known(word_at(context, SC_PFS));
	frame->unat = ia64_known(word_at(context, SC_UNAT));
	return NULL;
}
