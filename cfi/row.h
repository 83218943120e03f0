/* A row of rules says how to get the caller's registers at one address. Every method but IA-64's yields one, and
 * this is the evaluator for all forms. */
#pragma once

#include "process/process.h"

enum rule_kind {
	RULE_NONE,          /* the register is unchanged if the ABI preserves it, and otherwise lost */
	RULE_UNDEFINED,     /* lost; for the return address, the frame is the outermost */
	RULE_SAME,          /* value = the register itself */
	RULE_AT_CFA,        /* value = *(CFA + offset) */
	RULE_CFA,           /* value = CFA + offset */
	RULE_REGISTER,      /* value = base + offset */
	RULE_AT_REGISTER,   /* value = *(base + offset) + addend */
	RULE_AT_EXPRESSION, /* value = *expression(CFA) */
	RULE_EXPRESSION,    /* value = expression(CFA) */
};

struct rule {
	uint8_t kind;   /* an enum rule_kind */
	uint8_t column; /* the register that the rule gives */
	uint8_t base;   /* the register that it starts from */
	union {
		int32_t addend;
		uint32_t expression_size;
	};
	union {
		int64_t offset;
		const uint8_t *expression;
	};
};

struct row {
	struct rule cfa;       /* RULE_REGISTER, RULE_AT_REGISTER or RULE_EXPRESSION */
	uint8_t return_column; /* holds the return address; without a rule, the register still does */
	bool signal_frame;     /* the caller was interrupted */
	bool loose_sp;         /* the CFA is only a lower bound of the caller's sp */
	uint8_t count;
	const struct rule *rules;
	uint64_t bias; /* for DW_OP_addr */
};

/* A row in the making: all zeros, or a rule for any column. */
struct row_draft {
	struct row row; /* without count and rules */
	struct rule columns[REGISTER_COUNT];
};

/* A compact copy. */
const struct row *row_finish(struct arena *arena, const struct row_draft *draft);

/* The rule for a column, or NULL. */
const struct rule *row_rule(const struct row *row, unsigned column);

enum step_result {
	STEP_DONE,           /* the registers are now the caller's */
	STEP_OUTERMOST,      /* there is no caller */
	STEP_NOT_APPLICABLE, /* this method knows nothing about the frame */
	STEP_FAILED,
};

/* What became of an attempt to step from a frame to its caller. Only STEP_DONE changes the registers. */
struct step {
	enum step_result result;
	bool from_memory; /* the return address was read from memory, and not from a register */
	/* Sharing a word lets a step be returned in registers. */
	union {
		uint64_t cfa;       /* STEP_DONE: of the frame that was left; 0 if not known */
		const char *reason; /* STEP_FAILED */
	};
};

static inline struct step step_failed(const char *reason)
{
	return (struct step){.result = STEP_FAILED, .reason = reason};
}

/* Turns a frame's registers into its caller's. A register that cannot be had becomes unknown. */
struct step row_apply(struct process *process, const struct row *row, struct registers *registers);
