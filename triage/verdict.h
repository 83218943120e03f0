/* What is concluded from an incident. */
#pragma once

#include "triage/incident.h"

struct verdict {
	const char *kind;
	const char *what;    /* the summary up to "in FUNCTION" */
	const char *details; /* what follows that, or NULL */
	size_t blamed;       /* the index of a frame in the incident's thread; SIZE_MAX for none */
};

/* Each also fills in those fields of the report's crash that only its kind of incident has. */
struct verdict verdict_on_fault(struct builder *builder, const struct incident *incident);
struct verdict verdict_on_abort(struct builder *builder, const struct incident *incident);
