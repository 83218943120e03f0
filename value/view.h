/* What a library's type stands for: a text, a sequence, a map. A printer gives children, never text. */
#pragma once

#include "value/value.h"

enum view_kind {
	VIEW_NONE,     /* no printer knows the type */
	VIEW_TEXT,     /* `length` characters from `inner` on */
	VIEW_SEQUENCE, /* `length` values */
	VIEW_MAP,      /* `length` keys with their values */
	VIEW_WRAPPER,  /* `inner`: a smart pointer's pointer, an atomic's number, what an optional holds */
	VIEW_WORD,     /* `label` alone: nullopt, nil */
	VIEW_RECORD,   /* `label` and the members of `inner`: Card {digits = 4} */
	VIEW_TUPLE,    /* the same without their names: Some(15) */
	VIEW_DAMAGED,  /* `label` says why it cannot be read */
};

/* One pass over the children. */
struct visit {
	bool (*take)(struct visit *visit, struct value key, struct value value); /* false to stop */
	struct arena *arena;
	uint64_t count, length; /* of the children that were given, and that the container claims to have */
	uint64_t steps;         /* that are left */
	struct map seen;
	const char *damage;
	bool has_stopped;
};

struct view {
	enum view_kind kind;
	uint64_t length;
	const char *label;
	struct value whole, inner;
	struct type *key, *element;

	/* Without either, the elements lie in a row from `inner` on. */
	struct value (*at)(const struct view *view, uint64_t index);
	void (*walk)(const struct view *view, struct visit *visit);
};

/* Of a sequence without `walk`. */
struct value view_at(const struct view *view, uint64_t index);

/* Gives the children to visit->take. Afterwards visit->damage says if they did not add up. */
void view_visit(const struct view *view, struct visit *visit, uint64_t steps);

/* ---- For printers. */

/* Both return false once the walk should end. A node that comes twice is damage. */
bool visit_give(struct visit *visit, struct value key, struct value value);
bool visit_enter(struct visit *visit, uint64_t node);

/* Notes damage unless the condition holds, and returns whether the walk goes on. */
bool visit_need(struct visit *visit, bool condition, const char *damage);

/* The word at an address. If it cannot be read, that is damage. */
uint64_t visit_word(struct visit *visit, struct process *process, uint64_t address);

static inline struct view view_damaged(const char *why)
{
	return (struct view){.kind = VIEW_DAMAGED, .label = why};
}

static inline struct view view_word(const char *word)
{
	return (struct view){.kind = VIEW_WORD, .label = word};
}

/* No view if the value has failed, since the layout is then another. */
static inline struct view view_wrapper(struct value inner)
{
	return (struct view){.kind = inner.failure ? VIEW_NONE : VIEW_WRAPPER, .inner = inner};
}

/* A text or a sequence in a row of memory. The values are its address and its length; the type may be NULL for what
 * the pointer points at. */
struct view view_row(enum view_kind kind, struct value pointer, struct value length, struct type *element);

/* The same by numbers. */
struct view view_row_at(enum view_kind kind, struct process *process, struct type *element, uint64_t address,
			uint64_t length);
