/* What corewalk asks of a language's runtime or of a C library. docs/adding-a-runtime.md says how to add one.
 *
 * Only `attach` is required. A process without a runtime pays for no more than the look-up of its anchors. */
#pragma once

#include "cfi/method.h"
#include "cfi/row.h"
#include "runtime/finding.h"
#include "symbolize/place.h"

struct report_heap;

struct runtime_options {
	const char *perf_map;        /* the file that the user named, or NULL */
	const char *perf_map_folder; /* where perf-PID.map may be, up to the last slash; or NULL */
};

/* What a runtime attaches to. */
struct runtime_host {
	struct process *process;
	const struct runtime_options *options;
	struct module *module;   /* NULL for a runtime that is `everywhere` */
	const uint64_t *anchors; /* the address of each, or 0; valid during the call */
};

/* What a runtime knows of the code at one address. Whatever it does not know stays as it was. */
struct runtime_code {
	uint64_t start, end;   /* of the function, or 0 */
	struct module *object; /* an ELF object that describes the code, in place of the module that holds it */

	/* With `has_tables`, the module's own tables are not asked. The row is then `row`, or what row_for() makes of
	 * `row_key` for each frame; and `damage` says why there may be none. */
	bool has_tables;
	enum method method;
	const struct row *row;
	const void *row_key;
	const char *damage;

	bool needs_registers; /* frames that stand here keep theirs, for add_frames() */

	const struct runtime_instance *owner; /* of the tables; set by runtimes_code_at() */
};

/* A frame that only a runtime knows. */
struct script_frame {
	const struct location *location; /* frames with the very same one are what folding takes for equal */
	const char *method;              /* NULL stands for "runtime" */
	unsigned roles;                  /* ROLE_LIBRARY in the language's own library */
	bool inlined;
	bool replaces_host;    /* the native frame is this very one, and is not shown beside it */
	struct module *module; /* in place of the host's, or NULL */
	struct report_variables args, locals;
};

struct frame_sink {
	/* Puts the frame before `host`, one of task->native that is not inlined, and behind those that came earlier.
	 * Where the walk ended before it came to the host, NULL puts the frame behind all native ones. */
	void (*add)(struct frame_sink *sink, const struct report_frame *host, const struct script_frame *frame);
	bool wants_args, wants_locals;
};

struct task_sink;

struct runtime {
	const char *name;

	/* It is offered the executable and each module that a frame lies in; and all, once a frame lies in code that
	 * no module holds. With `anchors`, which end with NULL, only those that define one: among the exported symbols,
	 * or among any if there are no exported ones. If it is `everywhere`, it is attached once and to no module. */
	const char *const *anchors;
	bool everywhere;
	/* Returns what the others get as `self`, or NULL if the runtime is not there. */
	void *(*attach)(const struct runtime_host *host);

	/* For the walk. Each is asked once for an address, wherever that lies. `methods` are those that may be used. */
	void (*code_at)(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code);
	const struct row *(*row_for)(void *self, const void *row_key, const struct registers *registers);
	/* Of code without a row: whether it keeps a frame pointer, and would mislead code analysis. */
	bool (*keeps_frame_pointer)(void *self, uint64_t address);
	/* Of a function without a row: whether it is the first of a thread. */
	bool (*is_outermost)(void *self, const char *symbol, uint64_t address, bool interrupted);

	/* For naming. The first returns true if it has named the place; if not, it may set the place's module for
	 * symbols and DWARF to name it by. The second is shown the places that those have named, or failed to. */
	bool (*name_place)(void *self, bool names_only, struct place *place);
	void (*amend_place)(void *self, struct place *place);
	/* A set of enum site_role. It is asked about every distinct native site, so it must be quick. */
	unsigned (*role_of)(void *self, const struct report_site *site);

	/* For each thread, once all are named. It may also give task->report a name. */
	void (*add_frames)(void *self, struct task *task, struct frame_sink *out);
	/* Fills in the zeroed `wait` (see report/wait.h) if the thread is blocked. An answer replaces that of the
	 * runtimes before it in the table, such as the C library, which is in task->report.waits_for, beside
	 * task->report.syscall. A wait that has an owner and is not `timed` can close a deadlock, so it must be proven.
	 * A lock without a name gets that of the symbol at its address. */
	bool (*waits_for)(void *self, const struct task *task, struct wait *wait);

	/* For --heap: counts the blocks, or returns false if the process does not allocate through this runtime. */
	bool (*count_heap)(void *self, const struct tasks *tasks, struct report_heap *heap);

	/* Lists goroutines, coroutines and the like, after add_frames(): see runtime/task_sink.h. */
	void (*tasks)(void *self, const struct tasks *threads, struct task_sink *out);

	/* Where its handler took a signal and then ended the process in a way of its own, perhaps from another thread:
	 * sets the incident's `signal`, `task` and `frame` to that signal and what it interrupted. */
	bool (*first_signal)(void *self, struct incident *incident);

	/* Proposes causes. `out` holds those of the rules in cause/, and of the runtimes before it in the table. */
	void (*explain)(void *self, const struct incident *incident, struct findings *out);
};

/* A runtime that is attached. */
struct runtime_instance {
	const struct runtime *runtime;
	void *self;
	size_t rank; /* its place in the table */
};

/* The runtimes of one process. */
struct runtimes {
	struct process *process;
	struct runtime_options options;
	VEC(const struct runtime_instance *) attached; /* in the order of the table */
	struct map offered;                            /* the modules that have been, by their address */
	bool offered_all;
};

/* Loops with `instance` at each attached runtime that has the function. The body must not attach more. */
#define runtimes_each(instance, runtimes, function)                              \
	vec_each (instance##_slot, &(runtimes)->attached)                        \
		for (const struct runtime_instance *instance = *instance##_slot; \
		     instance && instance->runtime->function; instance = NULL)

struct runtimes *runtimes_open(struct process *process, const struct runtime_options *options);

/* Attaches the runtimes that may know of the code at the address. */
void runtimes_meet(struct runtimes *runtimes, uint64_t address);

/* Does that, and asks each until one has tables. */
struct runtime_code runtimes_code_at(struct runtimes *runtimes, uint64_t address, bool interrupted, unsigned methods);
