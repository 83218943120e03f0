#include "runtime/python/order.h"

#include "base/text.h"

#include <inttypes.h>

/* The part of the machine's stack that one native frame takes. */
struct extent {
	uint64_t low, high;
	const struct report_frame *frame, *caller;
};

struct hosts {
	const struct report_frame **at; /* innermost first */
	size_t count, room;
};

struct ordering {
	struct python *python;
	struct python_threads *threads;
	const struct module *module;
	const struct task *task;
	struct python_order *order;
	VEC(struct extent) extents; /* innermost first */
	VEC(struct extent) sorted;  /* by address */
};

bool python_is_loop(const struct process *process, const struct module *module, const struct report_frame *frame)
{
	const struct report_site *site = frame->site;

	return site->symbol && !site->inlined && !frame->virtual && text_begins_with(site->symbol, PYTHON_LOOP) &&
	       module_at(process, site->pc - 1) == module;
}

static void find_extents(struct ordering *self)
{
	struct process *process = self->python->process;
	const struct report_frame *callee = NULL;

	vec_each (frame, &self->task->native) {
		if (frame->site->inlined || frame->virtual || !frame->sp)
			continue;
		/* A signal handler or a coroutine may run on another stack, and those of other threads lie between. */
		if (callee && !callee->trampoline && callee->sp < frame->sp &&
		    mapping_stack(process, callee->sp).end >= frame->sp) {
			struct extent extent = {callee->sp, frame->sp, callee, frame};
			vec_push(process->arena, &self->extents, extent);
			vec_push(process->arena, &self->sorted, extent);
		}
		callee = frame;
	}
	vec_sort_by_key(process->arena, &self->sorted);
}

/* Where the walk has skipped the loop's own frame, the call lies in what seems to be its callee's. */
static const struct report_frame *host_in(const struct ordering *self, const struct extent *extent)
{
	bool is_skipped = extent->caller->after_gap ||
			  module_at(self->python->process, extent->frame->site->pc - 1) != self->module;

	return is_skipped ? extent->caller : extent->frame;
}

static const struct report_frame *host_of_call(const struct ordering *self, uint64_t call)
{
	size_t count = vec_count_up_to(&self->sorted, call);

	return count && call < self->sorted.at[count - 1].high ? host_in(self, &self->sorted.at[count - 1]) : NULL;
}

static void claim(struct ordering *self, struct python_thread *thread)
{
	if (thread->is_claimed)
		return;
	thread->is_claimed = true;
	thread->tid = self->task->report.tid;
	vec_push(self->python->process->arena, &self->order->threads, thread);
}

/* A thread's ID is the weaker proof: before 3.12, a subinterpreter runs with that of the thread which made it. */
static void claim_threads(struct ordering *self)
{
	struct python_threads *threads = self->threads;
	const struct python_thread_list *list = map_get(&threads->by_tid, (uint32_t)self->task->report.tid);
	unsigned minor = self->python->minor;

	vec_each (extent, &self->extents)
		for (size_t i = vec_count_up_to(&threads->calls, extent->low - 1);
		     i < threads->calls.count && threads->calls.at[i].address < extent->high; i++)
			claim(self, threads->calls.at[i].thread);
	for (size_t i = 0; list && self->task->report.tid && i < list->count; i++)
		if (minor < 10 || minor >= 12 || !list->at[i]->interpreter->id)
			claim(self, list->at[i]);
}

static void place(struct ordering *self, const struct python_step *step, const struct report_frame *host)
{
	vec_push(self->python->process->arena, &self->order->frames, (struct python_placed){&step->frame, host});
}

/* A frame whose call is on no native frame goes with the next that has a place. */
static void place_by_address(struct ordering *self, const struct python_thread *thread)
{
	size_t placed = 0;
	const struct report_frame *host = NULL;

	vec_each (step, &thread->steps) {
		const struct report_frame *found = host_of_call(self, step->call);
		host = found ?: host;
		for (; found && &thread->steps.at[placed] <= step; placed++)
			place(self, &thread->steps.at[placed], found);
	}
	for (; placed < thread->steps.count; placed++)
		place(self, &thread->steps.at[placed], self->task->stack.complete ? host : NULL);
}

static bool holds_call_of(const struct ordering *self, const struct extent *extent, const struct python_thread *thread)
{
	const struct python_threads *threads = self->threads;

	for (size_t i = vec_count_up_to(&threads->calls, extent->low - 1);
	     i < threads->calls.count && threads->calls.at[i].address < extent->high; i++)
		if (threads->calls.at[i].thread == thread)
			return true;
	return false;
}

/* A profile-guided build moves the loop's rare instructions away from its symbol. A frame there has the same size as
 * the others, and mostly one of their callers; with `any_caller` the size is enough. */
static struct hosts loops_by_symbol(const struct ordering *self, bool any_caller)
{
	struct process *process = self->python->process;
	struct hosts hosts = {0};
	struct map callers = {0};
	uint64_t size = 0;

	vec_each (extent, &self->extents) {
		if (!python_is_loop(process, self->module, extent->frame))
			continue;
		size = max_u64(size, extent->high - extent->low);
		map_put(process->arena, &callers, extent->caller->site->pc, process);
	}
	vec_each (extent, &self->extents) {
		const struct report_site *site = extent->frame->site;
		if (python_is_loop(process, self->module, extent->frame) ||
		    (!site->symbol && extent->high - extent->low == size &&
		     module_at(process, site->pc) == self->module &&
		     (any_caller || map_get(&callers, extent->caller->site->pc))))
			vec_push(process->arena, &hosts, extent->frame);
	}
	return hosts;
}

static size_t count_calls(struct python_thread *const *threads, size_t count)
{
	size_t calls = 0;

	for (size_t i = 0; i < count; i++)
		vec_each (step, &threads[i]->steps)
			calls += !step->is_parked;
	return calls;
}

/* Whether the innermost call of the loop can have been stopped before it linked its frame in, or after it took it out:
 * then the thread was in the loop itself, or in a function that it calls directly. */
static bool may_lack_frame(const struct ordering *self, const struct report_frame *loop)
{
	const struct frame *walked = self->task->stack.frames.at;

	return walked[loop->walked].exact_pc || (loop->walked && walked[loop->walked - 1].exact_pc);
}

static void place_by_count(struct ordering *self, struct python_thread *const *threads, size_t count,
			   struct hosts hosts)
{
	size_t calls = count_calls(threads, count), next = 0;
	bool complete = self->task->stack.complete, has_gap = false;

	vec_each (extent, &self->extents)
		has_gap |= extent->caller->after_gap;
	bool is_known = hosts.count >= calls || (!complete && !has_gap);
	if (!is_known)
		warnings_add(self->python->process->warnings,
			     "%s: thread %" PRId32
			     " has its Python frames in their own order, but their places among the "
			     "native ones are not known",
			     self->python->version, self->task->report.tid);
	if (hosts.count > calls && may_lack_frame(self, hosts.at[0]))
		next++;
	for (size_t i = 0; i < count; i++) {
		vec_each (step, &threads[i]->steps) {
			size_t index = is_known ? next : 0;
			place(self, step, index < hosts.count ? hosts.at[index] : NULL);
			next += !step->is_parked;
		}
	}
}

static void place_without_records(struct ordering *self)
{
	struct python_thread_list list = self->order->threads;
	size_t calls = count_calls(list.at, list.count);

	if (!calls)
		return;
	struct hosts hosts = loops_by_symbol(self, false);
	if (hosts.count < calls) {
		struct hosts more = loops_by_symbol(self, true);
		hosts = more.count == calls ? more : hosts;
	}
	/* Frames that this stack has no calls for are those of a subinterpreter which another thread runs. */
	size_t first = 0;
	while (self->task->stack.complete && hosts.count < calls && first + 1 < list.count)
		calls -= count_calls(&list.at[first++], 1);
	place_by_count(self, list.at + first, list.count - first, hosts);
}

void python_order_find(struct python *python, struct python_threads *threads, const struct module *module,
		       const struct task *task, struct python_order *order)
{
	struct ordering self = {.python = python, .threads = threads, .module = module, .task = task, .order = order};

	find_extents(&self);
	claim_threads(&self);
	if (python->minor < 10)
		place_without_records(&self);
	for (size_t i = 0; python->minor >= 10 && i < order->threads.count; i++) {
		struct python_thread **thread = &order->threads.at[i];
		struct hosts hosts = {0};
		if (python->minor > 10) {
			place_by_address(&self, *thread);
			continue;
		}
		if (!(*thread)->steps.count || !python_spend(python, self.extents.count))
			continue;
		vec_each (extent, &self.extents)
			if (holds_call_of(&self, extent, *thread))
				vec_push(python->process->arena, &hosts, host_in(&self, extent));
		place_by_count(&self, thread, 1, hosts);
	}
	arena_release(python->process->arena, self.extents.at);
	arena_release(python->process->arena, self.sorted.at);
}
