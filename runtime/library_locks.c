/* The locks of C++'s and Rust's standard libraries that call the kernel themselves, and not the C library. They are
 * known by their functions, and none records an owner. */
#include "runtime/futex.h"
#include "runtime/runtime.h"
#include "symbolize/data_symbols.h"

static const struct waiting_function functions[] = {
	{"__cxa_guard_acquire", "once"},
	{"std::__atomic_semaphore", "semaphore"},
	{"std::__semaphore_", "semaphore"},
	{"std::counting_semaphore", "semaphore"},
	{"std::latch::", "barrier"},
	{"std::__tree_barrier", "barrier"},
	{"std::barrier<", "barrier"},

	{"std::sync::barrier::Barrier", "barrier"},
	{"futex::Mutex", "mutex"},
	{"futex_mutex::Mutex", "mutex"},
	{"futex::RwLock", "rwlock"},
	{"futex_rwlock::RwLock", "rwlock"},
	{"futex::Condvar", "condition"},
	{"std::sys::unix::locks::futex_condvar::Condvar", "condition"},
	{"futex::Once", "once"},
	{"std::sync::once::", "once"},
	{0},
};

static bool waits_for(void *self, const struct task *task, struct wait *wait)
{
	const struct wait *earlier = task->report.waits_for;
	struct futex_wait futex;

	if (!earlier || strcmp(earlier->kind, "futex") != 0 || !futex_wait_of(task, &futex))
		return false;
	const char *kind = futex_kind_by_frames(self, task, functions, 0);
	*wait = (struct wait){.kind = kind, .address = futex.address, .timed = futex.timed};
	/* For what is not 32 bits wide, libstdc++ waits on a word from a pool of its own. */
	const struct data_symbol *symbol = kind ? data_symbols_at(self, futex.address) : NULL;
	if (symbol && strstr(symbol->name, "__waiter_pool"))
		wait->address = 0;
	if (kind && (strcmp(kind, "mutex") == 0 || strcmp(kind, "rwlock") == 0 || strcmp(kind, "once") == 0))
		wait->remark = "whose owner is not recorded";
	return kind;
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_library_locks = {
	.name = "the locks of standard libraries",
	.everywhere = true,
	.attach = attach,
	.waits_for = waits_for,
};
