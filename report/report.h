/* A report as plain data: all that any output format prints. What is not known is NULL, unless a field says otherwise.
 * Strings may hold any bytes; each format escapes them. report/corewalk.schema.json describes the JSON form. */
#pragma once

#include "base/vec.h"
#include "base/writer.h"
#include "report/wait.h"

/* A number that may be unknown. */
struct report_number {
	bool known;
	uint64_t value;
};

static inline struct report_number report_known(uint64_t value)
{
	return (struct report_number){true, value};
}

struct report_module {
	const char *name, *path;
	uint64_t start, end;
	uint64_t bias; /* an address in the process less the same in the file */
	const char *build_id;
	const char *text_id; /* for a file without one: the XOR of the 16-byte blocks of its first code, in hex */
	const char *status;
	const char *file; /* where the binary was found */
	const char *debug_file, *package;
};

/* What the runtimes know the code at a site to be. A site can have several roles, and the program's own has none. */
enum site_role {
	/* The machinery through which a process ends itself. It tells how it died, and is never to blame. */
	ROLE_RAISE = 1 << 0,
	ROLE_ABORT = 1 << 1,
	ROLE_ASSERT = 1 << 2,
	ROLE_HEAP = 1 << 3,
	ROLE_CANARY = 1 << 4,
	ROLE_FORTIFY = 1 << 5,
	ROLE_TERMINATE = 1 << 6,
	ROLE_PANIC = 1 << 7,
	ROLE_DIVIDE = 1 << 8,
	ROLE_MACHINERY = 1 << 9, /* any other part of it */
	ROLES_OF_MACHINERY = (1 << 10) - 1,

	ROLE_SYSTEM = 1 << 10,  /* in a module of the C or C++ runtime */
	ROLE_SUPPORT = 1 << 11, /* of the rest of that runtime: linked into the program, or a compiler's library */
	ROLE_LIBRARY = 1 << 12, /* of a language's standard library or interpreter, in whichever module */
};

/* One level of source at one address. All frames that stand there share it. */
struct report_site {
	uint64_t pc;
	const struct report_module *module;
	const char *function, *symbol, *file;
	const char *language;
	uint32_t line, column; /* 0 if not known */
	unsigned roles;        /* see enum site_role */
	bool inlined;
	/* For formats that must name a frame as another tool does; see build_options.foreign_names. */
	const char *linkage_name; /* by DWARF */
	const char *binary_name;  /* by the binary's own symbols, with its parameters */
	uint32_t id;              /* below report.site_count, so that a format can keep what it made of each site */
};

struct report_sites {
	const struct report_site **at;
	size_t count, room;
};

struct report_variable {
	const char *name, *type, *value;
	const char *pretty; /* the value as people read it */
};

struct report_variables {
	struct report_variable *at;
	size_t count, room;
};

/* What few frames have. */
struct report_extra {
	struct report_number bsp;
	size_t repeat_length, repeat_count; /* on the first frame of a folded cycle; otherwise 0 */
	bool has_args, has_locals;
	struct report_variables args, locals; /* read them through report/variables.h: frames may share an extra */
	VEC(char) changes;
};

struct report_frame {
	const struct report_site *site;
	uint64_t sp; /* 0 if not known */
	const char *method;
	struct report_extra *extra; /* or NULL */
	uint32_t walked;            /* the index of the machine's frame in the walk; inlined frames have their host's */
	uint32_t changes;           /* 1 + where its own values begin in extra->changes, or 0 */
	bool guessed;               /* the method infers what no table states */
	bool virtual;               /* it has no place on the machine's stack: a tail call, or an interpreter's frame */
	bool scripted;              /* only a runtime knows it */
	bool exact_pc;              /* the pc is in the frame's own instruction, and no return address */
	bool after_gap;             /* frames may be missing before this one */
	bool trampoline;            /* a signal handler returns here */
};

struct report_frames {
	struct report_frame *at;
	size_t count, room;
};

struct report_register {
	const char *name;
	uint64_t value;
	const char *target; /* what it points at, or spells */
};

struct report_thread {
	int32_t tid;
	const char *name;
	bool crashed, complete;
	const char *end;
	size_t skipped; /* the index of the first frame */
	struct report_frames frames;
	VEC(struct report_register) registers;
	const struct report_syscall *syscall; /* that it stands in */
	struct wait *waits_for;
	const char *holds; /* the kind of a runtime's global lock that it has: "gil" */

	/* Threads with the same stack form a list, whose first member stands for all in text. */
	struct report_thread *next_alike;
	bool follows_alike;
};

/* The lines around the blamed one. */
struct report_source {
	const char *file; /* where it was read */
	uint32_t line, first_line;
	VEC(const char *) lines;
};

struct report_crash {
	struct report_number tid;
	int signal_number; /* 0 in a snapshot */
	bool has_signal_code;
	int signal_code; /* si_code, of that very signal */
	const char *signal, *code;
	struct report_number address;
	const char *kind, *reason, *summary, *function, *message, *exception_type;
	struct report_number sender_pid, sender_uid;
	const char *original_signal;
	const char *instruction, *access;
	const char *operand; /* the faulting access as the source spells it */
	const char *signature;
	const char *fingerprint;
	unsigned signature_version, fingerprint_version;
	const struct report_frame *blamed; /* a copy, which no cut or fold moves */
	const struct report_site *origin;  /* the first line to open in an editor */
	const struct report_source *source;
};

struct report_deadlock {
	VEC(int32_t) tids; /* ascending */
};

struct report {
	struct {
		const char *path, *arch;
		unsigned word_size;
		struct report_number time; /* when its file was written */
		bool big_endian, truncated;
	} core;
	struct {
		struct report_number pid, uid;
		const char *name, *command_line, *executable, *cgroup;
	} process;
	struct report_crash crash;
	VEC(struct report_thread) threads; /* the crashed one first */
	const struct report_tasks *tasks;  /* see report/tasks.h; NULL with --no-tasks */
	VEC(struct report_deadlock) deadlocks;
	const struct report_heap *heap;            /* see report/heap.h; NULL unless asked for */
	VEC(const struct report_module *) modules; /* empty unless asked for */
	const struct report_answers *answers;      /* see answers.h */
	VEC(const char *) warnings;
	uint32_t site_count;
};

/* The frame's extra, made if need be. Once frames have their variables, it may be that of others too. */
static inline struct report_extra *report_extra_of(struct arena *arena, struct report_frame *frame)
{
	if (!frame->extra)
		frame->extra = arena_new(arena, struct report_extra);
	return frame->extra;
}

/* Counts frames as if no cycle were folded. Start with {.next = thread->skipped}. */
struct report_counter {
	size_t next;
	size_t left_in_cycle, hidden;
};

/* Returns the index of the thread's next frame. */
static inline size_t report_count(struct report_counter *counter, const struct report_frame *frame)
{
	size_t index = counter->next++;

	if (frame->extra && frame->extra->repeat_count) {
		counter->left_in_cycle = frame->extra->repeat_length;
		counter->hidden = frame->extra->repeat_length * (frame->extra->repeat_count - 1);
	}
	if (counter->left_in_cycle && --counter->left_in_cycle == 0)
		counter->next += counter->hidden;
	return index;
}
