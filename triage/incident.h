/* The signal that a report is about, and the frame that it hit. Where a handler caught a fault and then ended the
 * process, that is the fault and not the last signal. */
#pragma once

#include "triage/builder.h"
#include "triage/machinery.h"

struct incident {
	struct signal_info signal;
	bool caught;    /* it is a fault that a handler caught */
	bool by_itself; /* the process sent it to itself */

	const struct subject *subject;
	size_t frame;                      /* in the subject's report; not below its frame count if there is none */
	const struct registers *registers; /* of that frame, or NULL */
	struct machinery machinery;        /* of a signal that the process sent itself */
};

struct incident incident_find(struct builder *builder);

/* A frame of the incident's thread, or NULL beyond the last. */
static inline const struct report_frame *incident_frame(const struct incident *incident, size_t index)
{
	const struct report_thread *thread = &incident->subject->report;

	return index < thread->frames.count ? &thread->frames.at[index] : NULL;
}
