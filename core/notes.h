/* What a core's notes say of the process and its threads. */
#pragma once

#include "base/error.h"
#include "base/reader.h"
#include "core/registers.h"

struct core;

/* Where a note's data lies. Most is never read: the vector registers alone take kilobytes for each thread. */
struct note {
	uint32_t type, size;
	uint64_t offset;
};

struct thread {
	int32_t tid;
	struct bytes general;          /* pr_reg, and what follows it in NT_PRSTATUS */
	size_t first_note, note_count; /* in notes.of_threads */
};

/* A siginfo_t. */
struct signal_info {
	int32_t number; /* 0 if there was no signal */
	bool detailed;  /* the fields below are known */
	int32_t code;
	uint64_t address;   /* of a fault */
	int32_t sender_pid; /* these two overlay the address */
	uint32_t sender_uid;
};

/* An entry of NT_FILE. */
struct mapped_file {
	uint64_t start, end;
	uint64_t offset; /* in bytes */
	const char *path;
};

struct notes {
	VEC(struct thread) threads; /* the one that took the signal comes first */
	VEC(struct note) of_threads;
	struct signal_info signal;

	bool has_process; /* NT_PRPSINFO gave the next four */
	int32_t pid;
	uint32_t uid;
	const char *name, *command_line;

	struct bytes auxv;
	VEC(struct mapped_file) files;
};

/* Fills core->notes. A broken note costs a warning and what follows it in its segment. */
bool notes_read(struct core *core, struct error *error);

/* Parses a siginfo_t. False if the bytes are too few. */
bool notes_parse_signal(struct bytes bytes, struct encoding encoding, struct signal_info *signal);

/* An entry of the auxiliary vector, or 0. */
uint64_t notes_auxv(const struct core *core, uint64_t type);

/* Reads the start of the thread's note of this type into the buffer. Gives no bytes if it has none. */
struct bytes notes_of_thread(const struct core *core, const struct thread *thread, uint32_t type, uint8_t *buffer,
			     size_t size);

/* The registers of the thread's innermost frame; `for_values` adds those that only variables live in.
 * False if the note is too short to hold the pc. Needs core->machine. */
bool notes_registers(const struct core *core, const struct thread *thread, bool for_values,
		     struct registers *registers);
