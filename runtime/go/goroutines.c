#include "runtime/go/goroutines.h"

#include "base/limits.h"
#include "runtime/go/globals.h"
#include "runtime/go/library.h"
#include "runtime/go/machines.h"
#include "runtime/go/rows.h"
#include "runtime/go/waits.h"

#include <inttypes.h>

/* Values of g.atomicstatus. */
enum {
	STATUS_IDLE,
	STATUS_RUNNABLE,
	STATUS_RUNNING,
	STATUS_SYSCALL,
	STATUS_WAITING,
	STATUS_DEAD = 6,
	STATUS_COPYSTACK = 8,
	STATUS_PREEMPTED,
	STATUS_LEAKED,
	STATUS_DEAD_EXTRA,
	STATUS_COUNT,
	STATUS_SCANNED = 0x1000, /* a flag that the collector adds */
};

enum {
	MAX_DAMAGED = 1 << 16,
	MAX_LIBRARY_FRAMES = 64, /* between gopark and the program */
};

/* What is needed of a struct g. */
struct goroutine {
	uint64_t address, id, low, high;
	uint32_t status;
	uint8_t wait_reason;
	bool has_thread;
	uint64_t sp, pc, link; /* where it will go on */
	uint64_t start, created_at, waiting;
};

/* A frame of Go's on some thread. */
struct thread_frame {
	uint64_t sp;
	const struct task *thread;
	const struct report_frame *frame;
};

struct listing {
	struct go *go;
	VEC(struct thread_frame) frames; /* by sp */
	uint64_t reasons;
	const char *reason_texts[UINT8_MAX + 1];
	struct go_waits waits;
	struct registers registers;
};

static uint64_t decode(const struct go *go, struct bytes g, uint32_t offset, size_t size)
{
	return offset + size <= g.size ? decode_uint(g.data + offset, size, go->process->encoding.big_endian) : 0;
}

static bool is_over(const struct goroutine *g)
{
	return g->status == STATUS_IDLE || g->status == STATUS_DEAD || g->status == STATUS_DEAD_EXTRA;
}

static bool read_goroutine(const struct go *go, uint64_t address, struct goroutine *g)
{
	const struct go_layout *layout = go->layout;
	size_t word = go->process->encoding.word;
	uint8_t buffer[GO_MAX_G_SIZE];
	struct bytes bytes = {buffer, layout->g_size};

	if (memory_read(go->process, address, buffer, bytes.size) != MEMORY_PRESENT)
		return false;
	uint32_t status =
		(uint32_t)decode(go, bytes, layout->g.atomicstatus, sizeof status) & ~(uint32_t)STATUS_SCANNED;
	bool in_syscall = status == STATUS_SYSCALL;
	*g = (struct goroutine){
		.address = address,
		.id = decode(go, bytes, layout->g.goid, sizeof g->id),
		.low = decode(go, bytes, layout->g.stack, word),
		.high = decode(go, bytes, layout->g.stack + (uint32_t)word, word),
		.status = status,
		.wait_reason = (uint8_t)decode(go, bytes, layout->g.waitreason, 1),
		.has_thread = decode(go, bytes, layout->g.m, word) != 0,
		.sp = decode(go, bytes, in_syscall ? layout->g.syscallsp : layout->g.sp, word),
		.pc = decode(go, bytes, in_syscall ? layout->g.syscallpc : layout->g.pc, word),
		.link = in_syscall ? 0 : decode(go, bytes, layout->g.lr, word),
		.start = decode(go, bytes, layout->g.startpc, word),
		.created_at = decode(go, bytes, layout->g.gopc, word),
		.waiting = decode(go, bytes, layout->g.waiting, word),
	};
	return is_over(g) || (status < STATUS_COUNT && decode(go, bytes, layout->g.self, word) == address);
}

static const char *state_of(struct listing *listing, const struct goroutine *g)
{
	static const char *const states[STATUS_COUNT] = {
		[STATUS_RUNNABLE] = "runnable", [STATUS_RUNNING] = "running",     [STATUS_SYSCALL] = "syscall",
		[STATUS_WAITING] = "waiting",   [STATUS_COPYSTACK] = "copystack", [STATUS_PREEMPTED] = "preempted",
		[STATUS_LEAKED] = "leaked",
	};
	const char **reason = &listing->reason_texts[g->wait_reason];

	if (g->status != STATUS_WAITING && g->status != STATUS_LEAKED)
		return states[g->status];
	*reason = *reason ?: go_wait_reason(listing->go, listing->reasons, g->wait_reason) ?: states[STATUS_WAITING];
	return *reason;
}

static void collect_thread_frames(struct listing *listing, const struct tasks *threads)
{
	struct arena *arena = listing->go->process->arena;

	vec_each (thread, threads) {
		const struct report_frames *frames = &thread->report.frames;
		for (size_t i = 0; i < frames->count; i++) {
			const struct report_frame *frame = &frames->at[i];
			/* The middle of a recursion tells nothing new. */
			bool repeats = i && i + 1 < frames->count && frame[-1].site == frame->site;
			if (frame->sp && !repeats && go_is_its_site(frame->site))
				vec_push(arena, &listing->frames, (struct thread_frame){frame->sp, thread, frame});
		}
	}
	vec_sort_by_key(arena, &listing->frames);
}

/* A thread is known by where its frames lie: the runtime's ID for it may be of another pid namespace. */
static bool find_on_thread(const struct listing *listing, const struct goroutine *g, struct task_record *task)
{
	size_t first = vec_count_up_to(&listing->frames, g->low), end = vec_count_up_to(&listing->frames, g->high - 1);

	if (first >= end)
		return false;
	const struct thread_frame *inner = &listing->frames.at[first], *outer = &listing->frames.at[end - 1];
	if (inner->thread != outer->thread || inner->frame > outer->frame)
		return false;
	const struct report_thread *thread = &inner->thread->report;
	const char *last = outer->frame->site->function;
	task->tid = thread->tid;
	task->on_thread = inner->frame;
	task->frame_count = (size_t)(outer->frame - inner->frame) + 1;
	if (!last || strcmp(last, "runtime.goexit") != 0)
		task->trouble = thread->complete ? "the thread's frames go on in the code that called Go" : thread->end;
	return true;
}

/* Returns why there are no registers to walk from, or NULL. */
static const char *load_registers(const struct go *go, const struct goroutine *g, struct registers *registers)
{
	const struct machine *machine = go->process->machine;
	const struct go_convention *convention = go_convention(go->process->header.machine);

	if (!machine || !convention)
		return "Go's conventions on this architecture are not known";
	if (g->status == STATUS_RUNNING)
		return "it is running, and no thread's walk reaches its stack";
	if (g->status == STATUS_COPYSTACK)
		return "its stack is being moved";
	if (g->sp < g->low || g->sp >= g->high)
		return "its saved stack pointer lies outside its stack";
	registers->known = (struct register_set){0};
	registers->pc = g->pc;
	/* One that has left for its thread's stack stands at the start of systemstack_switch. */
	registers->interrupted = g->pc == g->start || (g->has_thread && g->status != STATUS_SYSCALL);
	registers_set(registers, machine->sp, g->sp);
	if (convention->g != NO_REGISTER)
		registers_set(registers, convention->g, g->address);
	if (machine->has_link_register && g->link)
		registers_set(registers, machine->return_column, g->link);
	return NULL;
}

static bool add(struct listing *listing, const struct goroutine *g, struct task_sink *out)
{
	/* The runtime's start-up code makes the first, and its tracebacks name no creator for it. */
	struct task_record task = {.kind = "goroutine",
				   .id = g->id,
				   .state = state_of(listing, g),
				   .created_at = g->id == 1 ? 0 : g->created_at};

	if (g->has_thread && find_on_thread(listing, g, &task))
		return out->add(out, &task);
	task.trouble = load_registers(listing->go, g, &listing->registers);
	task.registers = task.trouble ? NULL : &listing->registers;
	if (task.registers && (g->status == STATUS_WAITING || g->status == STATUS_LEAKED))
		task.waits_for = go_wait_of(&listing->waits,
					    &(struct go_waiter){g->address, task.state, g->waiting, g->sp, g->high});
	return out->add(out, &task);
}

void go_list_goroutines(struct go *go, const struct tasks *threads, struct task_sink *out)
{
	if (!go_layout(go))
		return;
	struct go_g_list list = go_find_g_list(go);
	if (!list.at) {
		go_warn(&go->table, "the list of its goroutines is damaged, or not in the core");
		return;
	}
	struct listing listing = {.go = go, .reasons = go_find_wait_reasons(go), .waits = {.go = go}};
	uint64_t damaged = 0, index = 0;
	collect_thread_frames(&listing, threads);
	for (struct goroutine g; index < min_u64(list.count, LIMIT_TASKS) && damaged < MAX_DAMAGED; index++) {
		if (!read_goroutine(go, go_word(go, list.at, index * go->process->encoding.word), &g))
			damaged++;
		else if (!is_over(&g) && !add(&listing, &g, out))
			return;
	}
	if (damaged || index < list.count)
		go_warn(&go->table,
			arena_printf(go->process->arena,
				     "%" PRIu64 " of the %" PRIu64
				     " records of goroutines are damaged or not in the core, and are left out",
				     damaged + list.count - index, list.count));
}

static const struct report_site *own_site_at(struct go *go, const struct go_function *function,
					     const struct registers *registers)
{
	struct place place = {.address = registers_lookup_address(registers)};

	go_name_place(function, false, &place);
	for (const struct location *location = place.locations; location < place.locations + place.count; location++) {
		struct report_site site = {.pc = registers->pc,
					   .function = location->function,
					   .file = location->file,
					   .language = location->language,
					   .line = location->line};
		if (!go_roles(go, &site))
			return arena_copy(go->process->arena, &site, sizeof site);
	}
	return NULL;
}

const struct report_site *go_where_first_waits(struct go *go)
{
	struct registers registers = {0};
	struct go_function function;
	struct goroutine g;

	if (!go_layout(go) || !read_goroutine(go, go_word(go, go_find_g_list(go).at, 0), &g) ||
	    g.status != STATUS_WAITING || load_registers(go, &g, &registers))
		return NULL;
	for (unsigned i = 0; i < MAX_LIBRARY_FRAMES && go_table_find(&go->table, registers.pc - 1, &function); i++) {
		const struct report_site *site = own_site_at(go, &function, &registers);
		const struct row *row = site ? NULL : go_row(&function, registers.pc - 1, false);
		if (!row || row_apply(go->process, row, &registers).result != STEP_DONE)
			return site;
	}
	return NULL;
}
