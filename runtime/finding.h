/* Why a process died: the incident that is to be explained, and the findings that rules and runtimes propose. */
#pragma once

#include "arch/idioms.h"
#include "runtime/task.h"

/* A run of frames through which a process ends itself. */
struct machinery {
	size_t end;     /* the index of the first native frame behind the run, which may be the number of frames */
	unsigned roles; /* of all its frames, within ROLES_OF_MACHINERY */
	bool broken;    /* frames may be missing, so that the one at `end` need not have called the run */
};

/* The signal that a report is about, and the frame that it hit. Where a handler caught a fault and then ended the
 * process, that is the fault and not the last signal. */
struct incident {
	struct signal_info signal;
	bool caught;    /* it is a fault that a handler caught */
	bool by_itself; /* the process sent it to itself */
	bool bystander; /* but the task only took it, and the sender is not known */
	bool aborted;   /* the task sent it, and it is SIGABRT */

	bool deliberate;  /* it came from an instruction whose purpose is to stop the program */
	struct trap trap; /* what else is known of that instruction */

	const struct tasks *tasks; /* all that were walked */
	const struct task *task;
	size_t frame;                      /* among the task's native ones; not below their count if there is none */
	const struct registers *registers; /* of that frame, or NULL */
	struct machinery machinery;        /* that begins at the frame */
	struct machinery ending; /* of an abort: the same, or the run behind a terminate handler of the program's */
};

/* A guess is not proposed at all. */
enum certainty {
	CERTAINTY_INFERRED, /* nothing else is known to leave the same core */
	CERTAINTY_PROVEN,   /* the kernel or a runtime recorded it */
};

/* How near to the root of the matter a finding is. */
enum specificity {
	SPECIFICITY_SIGNAL,  /* what the signal and the frames say: an abort */
	SPECIFICITY_RUNTIME, /* what a runtime did about it: a panic, a failed assertion */
	SPECIFICITY_ROOT,    /* what made it do so: a nil pointer, a freed block */
};

/* What a finding leaves NULL is taken from those that it outranks. */
struct finding {
	enum certainty certainty;
	enum specificity specificity;
	const char *kind, *reason;
	const char *what;    /* the summary up to "in FUNCTION" */
	const char *details; /* what follows that */
	const char *message, *exception_type;
	const struct task *task;            /* that holds the blamed frame */
	const struct report_frame *blamed;  /* one of its native frames */
	const struct report_site *origin;   /* if all leave it NULL, it is sought from the blamed frame on */
	const struct report_frame *thrower; /* or from this one, which lies further in */
	bool no_origin;                     /* but not then: the frame only happened to run */
	struct finding *outranked;          /* the next in the chain */
};

/* A chain with the best first: the most specific, then the best proven, then the latest. */
struct findings {
	struct arena *arena;
	struct finding *best;
};

void findings_add(struct findings *findings, struct finding finding);

/* The best, with what it leaves open filled in from the others. */
struct finding findings_conclude(const struct findings *findings);

/* The first of the incident's frames up to the end of its `ending` whose function has this in its name, or NULL. */
const struct report_frame *incident_frame_with(const struct incident *incident, const char *part);

/* The return address of the call that made one of the task's native frames, or 0 if the walk does not prove it. */
uint64_t incident_return_address(const struct incident *incident, const struct report_frame *frame);

/* The kind and the wording of an abort through machinery with these roles. */
struct finding finding_of_abort(unsigned roles);
