#include "cfi/program.h"

#include <dwarf.h>

enum {
	MAX_REMEMBERED = 16,
	OPERAND_BITS = 0x3f,
	CFA_SIGN_WITH_PC = 0x2c, /* DW_CFA_AARCH64_negate_ra_state_with_pc */
	WINDOW_FIRST = 16,
	WINDOW_SIZE = 16,
};

struct interpreter {
	const struct fde *fde;
	struct reader code;
	uint64_t location, target;
	uint64_t end; /* of the row that holds the target */
	int64_t offset_before_expression;
	struct row_draft *draft;
	struct row_draft initial; /* as the CIE left it */
	unsigned depth;
	struct row_draft remembered[MAX_REMEMBERED];
};

static void move_to(struct interpreter *self, uint64_t location)
{
	if (location <= self->target) {
		self->location = location;
		return;
	}
	self->end = min_u64(self->end, location);
	reader_skip(&self->code, reader_left(&self->code));
}

static void advance(struct interpreter *self, uint64_t delta)
{
	move_to(self, self->location + delta * self->fde->cie.code_alignment);
}

/* Rules for vector and system registers are read and dropped. */
static void set_rule(struct interpreter *self, uint64_t column, struct rule rule)
{
	if (column < REGISTER_COUNT)
		self->draft->columns[column] = rule;
}

static void restore(struct interpreter *self, uint64_t column)
{
	if (column < REGISTER_COUNT)
		self->draft->columns[column] = self->initial.columns[column];
}

static int64_t read_factored(struct interpreter *self, bool is_signed)
{
	uint64_t value = is_signed ? (uint64_t)reader_sleb(&self->code) : reader_uleb(&self->code);

	return (int64_t)(value * (uint64_t)self->fde->cie.data_alignment);
}

/* A number that we do not track becomes one that is never known. */
static uint8_t read_base(struct interpreter *self)
{
	return (uint8_t)min_u64(reader_uleb(&self->code), REGISTER_COUNT);
}

static void read_expression(struct interpreter *self, enum rule_kind kind, struct rule *rule)
{
	struct bytes code = reader_bytes(&self->code, reader_uleb(&self->code));

	rule->kind = (uint8_t)kind;
	rule->expression = code.data;
	rule->expression_size = (uint32_t)code.size;
}

/* An instruction whose first operand is the column that it gives a rule. */
static void run_column_rule(struct interpreter *self, uint8_t operation)
{
	uint64_t column = reader_uleb(&self->code);
	struct rule rule = {0};

	switch (operation) {
	case DW_CFA_undefined:
		rule.kind = RULE_UNDEFINED;
		break;
	case DW_CFA_same_value:
		rule.kind = RULE_SAME;
		break;
	case DW_CFA_register:
		rule.kind = RULE_REGISTER;
		rule.base = read_base(self);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		read_expression(self, operation == DW_CFA_expression ? RULE_AT_EXPRESSION : RULE_EXPRESSION, &rule);
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		rule.kind = RULE_CFA;
		rule.offset = read_factored(self, operation == DW_CFA_val_offset_sf);
		break;
	default:
		rule.kind = RULE_AT_CFA;
		rule.offset = read_factored(self, operation == DW_CFA_offset_extended_sf);
		if (operation == DW_CFA_GNU_negative_offset_extended)
			rule.offset = (int64_t) - (uint64_t)rule.offset;
	}
	set_rule(self, column, rule);
}

/* Hand-written code names a register again after an expression, and means the offset from before it. libgcc allows
 * that. */
static void run_cfa_rule(struct interpreter *self, uint8_t operation)
{
	struct rule *cfa = &self->draft->row.cfa;

	if (operation == DW_CFA_def_cfa_expression) {
		if (cfa->kind != RULE_EXPRESSION)
			self->offset_before_expression = cfa->offset;
		read_expression(self, RULE_EXPRESSION, cfa);
		return;
	}
	int64_t offset = cfa->kind == RULE_EXPRESSION ? self->offset_before_expression : cfa->offset;
	bool names_register = operation != DW_CFA_def_cfa_offset && operation != DW_CFA_def_cfa_offset_sf;
	uint8_t base = names_register ? read_base(self) : cfa->base;
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
		offset = (int64_t)reader_uleb(&self->code);
	else if (operation != DW_CFA_def_cfa_register)
		offset = read_factored(self, true);

	if (names_register || cfa->kind != RULE_EXPRESSION)
		*cfa = (struct rule){.kind = RULE_REGISTER, .base = base, .offset = offset};
	else
		self->offset_before_expression = offset;
}

/* The caller's local and incoming registers lie from the CFA on. */
static void save_window(struct interpreter *self)
{
	for (unsigned i = 0; i < WINDOW_SIZE; i++)
		set_rule(self, WINDOW_FIRST + i,
			 (struct rule){.kind = RULE_AT_CFA, .offset = (int64_t)i * self->fde->cie.address_size});
}

static void run_extended(struct interpreter *self, uint8_t operation)
{
	const struct fde *fde = self->fde;

	switch (operation) {
	case DW_CFA_nop:
		break;
	case DW_CFA_set_loc:
		move_to(self, cfi_read_pointer(fde->section, &self->code, fde->cie.pointer_encoding, fde->start));
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		advance(self, reader_uint(&self->code, (size_t)1 << (operation - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_MIPS_advance_loc8:
		advance(self, reader_u64(&self->code));
		break;
	case DW_CFA_restore_extended:
		restore(self, reader_uleb(&self->code));
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_undefined ... DW_CFA_register:
	case DW_CFA_expression ... DW_CFA_offset_extended_sf:
	case DW_CFA_val_offset ... DW_CFA_val_expression:
	case DW_CFA_GNU_negative_offset_extended:
		run_column_rule(self, operation);
		break;
	case DW_CFA_def_cfa ... DW_CFA_def_cfa_expression:
	case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
		run_cfa_rule(self, operation);
		break;
	case DW_CFA_remember_state:
		if (self->depth == MAX_REMEMBERED)
			reader_fail(&self->code);
		else
			self->remembered[self->depth++] = *self->draft;
		break;
	case DW_CFA_restore_state:
		if (self->depth == 0)
			reader_fail(&self->code);
		else
			*self->draft = self->remembered[--self->depth];
		break;
	case DW_CFA_GNU_args_size:
		reader_uleb(&self->code); /* matters only to a landing pad */
		break;
	case DW_CFA_GNU_window_save: /* without windows, DW_CFA_AARCH64_negate_ra_state */
		if (fde->section->has_windows)
			save_window(self);
		break;
	case CFA_SIGN_WITH_PC:
		/* Whether the return address is signed makes no difference: process.code_mask clears the signature's
		 * bits, and they are zero in an address without one. */
		break;
	default:
		reader_fail(&self->code);
	}
}

static bool run(struct interpreter *self, struct bytes instructions)
{
	self->code = reader_of(instructions,
			       (struct encoding){self->fde->section->encoding.big_endian, self->fde->cie.address_size});
	while (reader_left(&self->code)) {
		uint8_t operation = reader_u8(&self->code), operand = operation & OPERAND_BITS;
		switch (operation - operand) {
		case DW_CFA_advance_loc:
			advance(self, operand);
			break;
		case DW_CFA_offset:
			set_rule(self, operand,
				 (struct rule){.kind = RULE_AT_CFA, .offset = read_factored(self, false)});
			break;
		case DW_CFA_restore:
			restore(self, operand);
			break;
		default:
			run_extended(self, operation);
		}
	}
	return !self->code.failed;
}

bool cfi_run(const struct fde *fde, uint64_t address, struct row_draft *draft, uint64_t *end)
{
	struct interpreter self; /* too large to clear as a whole for every row */

	if (fde->cie.return_column >= REGISTER_COUNT)
		return false;
	*draft = (struct row_draft){.row = {
					    .return_column = (uint8_t)fde->cie.return_column,
					    .signal_frame = fde->cie.signal_frame,
					    .bias = fde->section->bias,
				    }};
	self.fde = fde;
	self.location = fde->start;
	self.target = address;
	self.end = fde->end;
	self.offset_before_expression = 0;
	self.draft = draft;
	self.initial = *draft;
	self.depth = 0;
	if (!run(&self, fde->cie.instructions))
		return false;
	self.initial = *draft;
	if (!run(&self, fde->instructions))
		return false;
	if (end)
		*end = self.end;
	return true;
}

const struct row *cfi_row(struct arena *arena, const struct fde *fde, uint64_t address)
{
	struct row_draft draft;

	return cfi_run(fde, address, &draft, NULL) ? row_finish(arena, &draft) : NULL;
}
