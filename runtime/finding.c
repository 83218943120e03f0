#include "runtime/finding.h"

static bool outranks(const struct finding *left, const struct finding *right)
{
	return left->specificity != right->specificity ? left->specificity > right->specificity
						       : left->certainty > right->certainty;
}

void findings_add(struct findings *findings, struct finding finding)
{
	struct finding **slot = &findings->best;

	while (*slot && outranks(*slot, &finding))
		slot = &(*slot)->outranked;
	finding.outranked = *slot;
	*slot = arena_copy(findings->arena, &finding, sizeof finding);
}

struct finding findings_conclude(const struct findings *findings)
{
	struct finding whole = *findings->best;

	for (const struct finding *next = whole.outranked; next; next = next->outranked) {
		whole.kind = whole.kind ?: next->kind;
		whole.reason = whole.reason ?: next->reason;
		/* Details belong to their wording. */
		whole.details = whole.details || whole.what ? whole.details : next->details;
		whole.what = whole.what ?: next->what;
		whole.message = whole.message ?: next->message;
		whole.exception_type = whole.exception_type ?: next->exception_type;
		/* A frame belongs to its task. */
		if (!whole.blamed && (!whole.task || whole.task == next->task)) {
			whole.blamed = next->blamed;
			whole.thrower = next->thrower;
			whole.no_origin = next->no_origin;
		}
		whole.task = whole.task ?: next->task;
		whole.origin = whole.origin ?: next->origin;
	}
	return whole;
}

const struct report_frame *incident_frame_with(const struct incident *incident, const char *part)
{
	const struct report_frame *frame;

	for (size_t i = incident->frame; i < incident->ending.end && (frame = task_frame(incident->task, i)); i++)
		if (frame->site->function && strstr(frame->site->function, part))
			return frame;
	return NULL;
}

uint64_t incident_return_address(const struct incident *incident, const struct report_frame *frame)
{
	const struct stack *stack = &incident->task->stack;
	const struct frame *caller =
		frame->walked + 1 < stack->frames.count ? &stack->frames.at[frame->walked + 1] : NULL;

	return caller && !caller->after_gap && !frame->site->inlined ? caller->pc : 0;
}

struct finding finding_of_abort(unsigned roles)
{
	/* In the order in which they take precedence. */
	static const struct {
		enum site_role role;
		const char *kind, *what;
	} outcomes[] = {
		{ROLE_HEAP, "heap-corruption", "heap corruption found"},
		{ROLE_ASSERT, "assertion", "failed assertion"},
		{ROLE_CANARY, "stack-smashing", "stack smashing"},
		{ROLE_FORTIFY, "buffer-overflow", "buffer overflow"},
		{ROLE_TERMINATE, "abort", "std::terminate called"},
		{ROLE_PANIC, "abort", "panic"},
	};

	for (size_t i = 0; i < COUNT_OF(outcomes); i++)
		if (roles & outcomes[i].role)
			return (struct finding){.kind = outcomes[i].kind, .what = outcomes[i].what};
	return (struct finding){.kind = "abort", .what = "abort"};
}
