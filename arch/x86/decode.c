/* x86 instructions, through Zydis. No other file uses that library. */
#include "arch/decoder.h"
#include "arch/x86/apx.h"
#include "arch/x86/shapes.h"

#include <Zydis/Zydis.h>

/* The order of the registers in an instruction's encoding. */
enum {
	ID_SP = 4,
	ID_BP = 5,
	ID_COUNT = 16
};

enum {
	OPCODE_LEA = 0x8d
};

struct decoded {
	const struct encoded *code;
	bool wide; /* 64-bit mode */
	unsigned word, sp, bp;
	ZydisDecodedInstruction head;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static const uint8_t wide_numbers[ID_COUNT] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

static unsigned number_of_id(const struct decoded *decoded, unsigned id)
{
	return decoded->wide ? wide_numbers[id % ID_COUNT] : id;
}

/* Zydis 4.0 copies displacements and immediates in the host's byte order. It makes the operands from these fields, so
 * reading them again is all that a big-endian host needs. */
static void reread_numbers(const uint8_t *bytes, ZydisDecodedInstructionRaw *raw)
{
	if (raw->disp.size)
		raw->disp.value =
			sign_extend(decode_uint(bytes + raw->disp.offset, raw->disp.size / 8, false), raw->disp.size);
	for (size_t i = 0; i < ZYAN_ARRAY_LENGTH(raw->imm) && raw->imm[i].size; i++) {
		uint64_t value = decode_uint(bytes + raw->imm[i].offset, raw->imm[i].size / 8, false);
		raw->imm[i].value.u = raw->imm[i].is_signed ? (uint64_t)sign_extend(value, raw->imm[i].size) : value;
	}
}

static bool read_instruction(const struct encoded *code, struct decoded *decoded)
{
	bool wide = code->machine->register_size == 8;
	ZydisDecoder decoder;
	ZydisDecoderContext context;

	decoded->code = code;
	decoded->wide = wide;
	decoded->word = code->machine->register_size;
	decoded->sp = number_of_id(decoded, ID_SP);
	decoded->bp = number_of_id(decoded, ID_BP);
	ZydisDecoderInit(&decoder, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, code->bytes.data, code->bytes.size,
							&decoded->head)))
		return false;
	reread_numbers(code->bytes.data, &decoded->head.raw);
	/* Those that are read without a look at the count. */
	memset(decoded->operands, 0, 2 * sizeof *decoded->operands);
	return ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &decoded->head, decoded->operands,
						       decoded->head.operand_count));
}

/* The general register that `reg` is, or is a part of. */
static unsigned enclosing(const struct decoded *decoded, ZydisRegister reg)
{
	if (reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15)
		return number_of_id(decoded, reg - ZYDIS_REGISTER_RAX);
	if (reg >= ZYDIS_REGISTER_EAX && reg <= ZYDIS_REGISTER_R15D)
		return number_of_id(decoded, reg - ZYDIS_REGISTER_EAX);
	if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_R15W)
		return number_of_id(decoded, reg - ZYDIS_REGISTER_AX);
	if (reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_R15B)
		return number_of_id(decoded, reg - ZYDIS_REGISTER_AH);
	if (reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_BL)
		return number_of_id(decoded, reg - ZYDIS_REGISTER_AL);
	return reg == ZYDIS_REGISTER_NONE ? DECODER_ZERO : DECODER_OTHER;
}

/* The register of an operand that is wide enough for an address. */
static unsigned whole_register(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			       operand->size >= 8 * decoded->code->machine->encoding.word
		       ? enclosing(decoded, operand->reg.value)
		       : DECODER_OTHER;
}

static bool has_segment_base(const ZydisDecodedOperand *operand)
{
	return operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
}

/* The base of a memory operand that has no more than a base and a displacement. */
static unsigned plain_base(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	return operand->mem.index || has_segment_base(operand) ? DECODER_OTHER : enclosing(decoded, operand->mem.base);
}

static uint64_t from_next(const struct decoded *decoded, int64_t distance)
{
	const struct encoded *code = decoded->code;

	return (code->address + decoded->head.length + (uint64_t)distance) & word_mask(code->machine->encoding);
}

static void push(const struct decoded *decoded, unsigned number, struct instruction *instruction)
{
	int size = decoded->head.operand_width / 8;

	emit_transfer(instruction, false, register_bit(number), decoded->sp, -size);
	emit_set(instruction, decoded->sp, decoded->sp, -size);
}

static void pop(const struct decoded *decoded, unsigned number, struct instruction *instruction)
{
	emit_transfer(instruction, true, register_bit(number), decoded->sp, 0);
	if (number != decoded->sp)
		emit_set(instruction, decoded->sp, decoded->sp, decoded->head.operand_width / 8);
}

static void branch(const struct decoded *decoded, enum flow flow, bool conditional, struct instruction *instruction)
{
	const ZydisDecodedOperand *operand = &decoded->operands[0];

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		/* A call of the next instruction only fetches the pc. */
		if (flow == FLOW_CALL && !operand->imm.value.s && !decoded->wide)
			push(decoded, DECODER_OTHER, instruction);
		else
			emit_branch(instruction, flow, from_next(decoded, operand->imm.value.s), conditional);
		return;
	}
	emit_indirect(instruction, flow, whole_register(decoded, operand));
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		instruction->slot = from_next(decoded, operand->mem.disp.value);
	else if (plain_base(decoded, operand) == DECODER_ZERO)
		instruction->slot = (uint32_t)operand->mem.disp.value;
}

static bool decode_flow(const struct decoded *decoded, struct instruction *instruction)
{
	switch (decoded->head.meta.category) {
	case ZYDIS_CATEGORY_CALL:
		branch(decoded, FLOW_CALL, false, instruction);
		return true;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (decoded->head.mnemonic == ZYDIS_MNEMONIC_XABORT || decoded->head.mnemonic == ZYDIS_MNEMONIC_XEND)
			return true;
		branch(decoded, FLOW_JUMP, decoded->head.meta.category == ZYDIS_CATEGORY_COND_BR, instruction);
		return true;
	case ZYDIS_CATEGORY_RET:
		pop(decoded, DECODER_SCRATCH, instruction);
		emit_indirect(instruction, FLOW_RETURN, DECODER_SCRATCH);
		if (decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			instruction->pops = (uint16_t)decoded->operands[0].imm.value.u;
		return true;
	default:
		return false;
	}
}

static bool decode_move(const struct decoded *decoded, struct instruction *instruction)
{
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	bool load = from->type == ZYDIS_OPERAND_TYPE_MEMORY;
	const ZydisDecodedOperand *memory = load ? from : to;
	unsigned number = whole_register(decoded, load || to->type != ZYDIS_OPERAND_TYPE_MEMORY ? to : from);

	if (memory->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		if (memory->size != 8 * decoded->word) {
			instruction->loads_half = load && memory->size == 32;
			return false;
		}
		emit_transfer(instruction, load, register_bit(number), plain_base(decoded, memory),
			      memory->mem.disp.value);
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && to->size >= 32) {
		emit_set(instruction, enclosing(decoded, to->reg.value), DECODER_ZERO, from->imm.value.s);
	} else if (number != DECODER_OTHER) {
		emit_set(instruction, number, whole_register(decoded, from), 0);
		instruction->padding = number == whole_register(decoded, from);
	} else {
		return false;
	}
	return true;
}

static bool decode_arithmetic(const struct decoded *decoded, struct instruction *instruction)
{
	const ZydisDecodedOperand *from = &decoded->operands[1];
	unsigned to = whole_register(decoded, &decoded->operands[0]), other = whole_register(decoded, from);
	bool immediate = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	ZydisMnemonic mnemonic = decoded->head.mnemonic;

	if (to == DECODER_OTHER)
		return false;
	if (mnemonic == ZYDIS_MNEMONIC_LEA) {
		emit_set(instruction, to, plain_base(decoded, from), from->mem.disp.value);
		instruction->padding = to == plain_base(decoded, from) && !from->mem.disp.value;
	} else if (mnemonic == ZYDIS_MNEMONIC_CMP) {
		emit_compare(instruction, to, other);
	} else if (mnemonic == ZYDIS_MNEMONIC_AND) {
		emit_mask(instruction, to, to, immediate ? from->imm.value.u : 0, 0);
		return immediate;
	} else if (immediate) {
		emit_set(instruction, to, to, mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s);
	} else {
		emit_sum(instruction, mnemonic == ZYDIS_MNEMONIC_ADD ? EFFECT_ADD : EFFECT_SUBTRACT, to, to, other);
	}
	return true;
}

static bool decode_stack(const struct decoded *decoded, struct instruction *instruction)
{
	const ZydisDecodedOperand *first = &decoded->operands[0];

	switch (decoded->head.mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFD:
	case ZYDIS_MNEMONIC_PUSHFQ:
		push(decoded, decoded->head.operand_count_visible ? whole_register(decoded, first) : DECODER_OTHER,
		     instruction);
		return true;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFD:
	case ZYDIS_MNEMONIC_POPFQ:
		pop(decoded, decoded->head.operand_count_visible ? whole_register(decoded, first) : DECODER_OTHER,
		    instruction);
		return true;
	case ZYDIS_MNEMONIC_LEAVE:
		emit_set(instruction, decoded->sp, decoded->bp, 0);
		pop(decoded, decoded->bp, instruction);
		return true;
	case ZYDIS_MNEMONIC_ENTER:
		push(decoded, decoded->bp, instruction);
		emit_set(instruction, decoded->bp, decoded->sp, 0);
		emit_set(instruction, decoded->sp, decoded->operands[1].imm.value.u ? DECODER_OTHER : decoded->sp,
			 -(int64_t)(uint16_t)first->imm.value.u);
		return true;
	default:
		return false;
	}
}

static bool decode_effects(const struct decoded *decoded, struct instruction *instruction)
{
	unsigned first = whole_register(decoded, &decoded->operands[0]), second;

	switch (decoded->head.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		return decode_move(decoded, instruction);
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_LEA:
		return decode_arithmetic(decoded, instruction);
	case ZYDIS_MNEMONIC_XCHG:
		second = whole_register(decoded, &decoded->operands[1]);
		emit_set(instruction, DECODER_SCRATCH, first, 0);
		emit_set(instruction, first, second, 0);
		emit_set(instruction, second, DECODER_SCRATCH, 0);
		return first != DECODER_OTHER && second != DECODER_OTHER;
	case ZYDIS_MNEMONIC_INT3: /* linkers fill gaps with it, but a program can also go on behind it */
	case ZYDIS_MNEMONIC_NOP:
		instruction->padding = true;
		return true;
	case ZYDIS_MNEMONIC_SYSENTER: /* the kernel replaces the copy of sp in ebp with the sixth argument */
		emit_clobber(instruction, decoded->bp);
		__attribute__((fallthrough));
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_SYSCALL:
		emit_clobber(instruction, 0);
		return decoded->head.mnemonic != ZYDIS_MNEMONIC_SYSCALL;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		instruction->flow = FLOW_STOP;
		return true;
	default:
		return decode_stack(decoded, instruction) || decode_flow(decoded, instruction);
	}
}

/* Puts a register that is no general one in the place of each that APX added. */
static void hide_new_registers(struct decoded *decoded, unsigned fields)
{
	const ZydisRegister other = ZYDIS_REGISTER_XMM0;

	for (unsigned i = 0; i < decoded->head.operand_count_visible; i++) {
		ZydisDecodedOperand *operand = &decoded->operands[i];
		bool in_reg = operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG;
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			operand->mem.base = fields & APX_NEW_BASE ? other : operand->mem.base;
			operand->mem.index = fields & APX_NEW_INDEX ? other : operand->mem.index;
		} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			   operand->encoding != ZYDIS_OPERAND_ENCODING_NONE &&
			   fields & (in_reg ? APX_NEW_REG : APX_NEW_BASE)) {
			operand->reg.value = other;
		}
	}
}

static bool read_rex2(const struct encoded *code, struct decoded *decoded)
{
	uint8_t bytes[APX_MAX_SIZE];
	struct encoded plain = *code;
	unsigned fields;

	plain.bytes = (struct bytes){bytes, (size_t)min_u64(code->bytes.size, sizeof bytes)};
	bool known = apx_without_rex2(code->bytes, bytes, &fields) && read_instruction(&plain, decoded);
	decoded->code = code;
	if (known)
		hide_new_registers(decoded, fields);
	return known;
}

/* A retpoline calls over a trap for speculation, and then replaces or drops the address that the call pushed. */
static bool decode_retpoline(const struct decoded *decoded, struct instruction *instruction)
{
	static const char trap[] = "\xf3\x90\x0f\xae\xe8"; /* pause; lfence */
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	struct bytes behind = bytes_slice(decoded->code->bytes, decoded->head.length, UINT64_MAX);

	if (decoded->head.mnemonic != ZYDIS_MNEMONIC_CALL || operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	    !bytes_equal(bytes_slice(behind, 0, sizeof trap - 1),
			 (struct bytes){(const uint8_t *)trap, sizeof trap - 1}))
		return false;
	struct bytes opcode = bytes_slice(bytes_slice(behind, operand->imm.value.u, UINT64_MAX), decoded->wide, 1);
	if (opcode.size && *opcode.data == OPCODE_LEA) {
		emit_transfer(instruction, true, register_bit(DECODER_SCRATCH), decoded->sp, 0);
		emit_set(instruction, decoded->sp, decoded->sp, decoded->word);
		emit_indirect(instruction, FLOW_RETURN, DECODER_SCRATCH);
	} else {
		emit_indirect(instruction, FLOW_JUMP, DECODER_OTHER);
	}
	return true;
}

static bool has_fixed_address(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       (operand->mem.base == ZYDIS_REGISTER_RIP || plain_base(decoded, operand) == DECODER_ZERO);
}

/* Whether the displacement and the immediates may decide more than a direct branch's target. */
static bool depends_on_numbers(const struct decoded *decoded, const struct instruction *instruction)
{
	switch (decoded->head.mnemonic) {
	case ZYDIS_MNEMONIC_LEA: /* padding, if it adds nothing */
		return whole_register(decoded, &decoded->operands[0]) == plain_base(decoded, &decoded->operands[1]);
	case ZYDIS_MNEMONIC_CALL:
	case ZYDIS_MNEMONIC_JMP:
		return has_fixed_address(decoded, &decoded->operands[0]) ||
		       (instruction->flow == FLOW_CALL) != (decoded->head.mnemonic == ZYDIS_MNEMONIC_CALL);
	default:
		return decoded->head.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
		       (instruction->flow == FLOW_RETURN && decoded->head.raw.imm->size);
	}
}

static void interpret(const struct decoded *decoded, struct instruction *instruction)
{
	instruction->size = decoded->head.length;
	if (decode_retpoline(decoded, instruction) || decode_effects(decoded, instruction))
		return;
	for (unsigned i = 0; i < decoded->head.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			emit_clobber(instruction, enclosing(decoded, operand->reg.value));
	}
}

static bool decode_afresh(const struct encoded *code, struct instruction *instruction)
{
	struct decoded decoded;
	const ZydisDecodedInstructionRaw *raw = &decoded.head.raw;
	bool is_old = read_instruction(code, &decoded);

	if (!is_old && (!decoded.wide || !read_rex2(code, &decoded)))
		return decoded.wide && apx_decode_evex(code->bytes, wide_numbers, instruction);
	interpret(&decoded, instruction);
	if (code->skim && is_old && !depends_on_numbers(&decoded, instruction))
		shapes_remember(code,
				raw->disp.size   ? raw->disp.offset
				: raw->imm->size ? raw->imm->offset
						 : instruction->size,
				instruction);
	return true;
}

static bool decode(const struct encoded *code, struct instruction *instruction)
{
	return (code->skim && shapes_recall(code, instruction)) || decode_afresh(code, instruction);
}

static bool register_value(const struct decoded *decoded, const struct registers *registers, ZydisRegister reg,
			   uint64_t *value)
{
	unsigned number = enclosing(decoded, reg);

	*value = reg == ZYDIS_REGISTER_RIP ? from_next(decoded, 0) : 0;
	return reg == ZYDIS_REGISTER_RIP || number == DECODER_ZERO ||
	       (number != DECODER_OTHER && registers_get(registers, number, value));
}

static bool operand_address(const struct decoded *decoded, const ZydisDecodedOperand *operand,
			    const struct registers *registers, uint64_t *address)
{
	uint64_t base, index;

	if (has_segment_base(operand) || !register_value(decoded, registers, operand->mem.base, &base) ||
	    !register_value(decoded, registers, operand->mem.index, &index))
		return false;
	*address = base + index * operand->mem.scale + (uint64_t)operand->mem.disp.value;
	/* What a push or a call writes lies below sp. */
	if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	    enclosing(decoded, operand->mem.base) == decoded->sp && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		*address -= operand->size / 8;
	if (decoded->head.address_width == 32)
		*address = (uint32_t)*address;
	return true;
}

/* With a scale of 1, the index may as well be the pointer. */
static bool has_null_base(const struct decoded *decoded, const ZydisDecodedOperand *operand,
			  const struct registers *registers)
{
	uint64_t base;

	return operand->mem.base != ZYDIS_REGISTER_NONE && operand->mem.scale != 1 &&
	       register_value(decoded, registers, operand->mem.base, &base) && base == 0;
}

static struct memory_access access_of(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	bool from_pc = operand->mem.base == ZYDIS_REGISTER_RIP;
	int64_t offset = operand->mem.disp.value;

	if (has_segment_base(operand) || operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
		return (struct memory_access){0};
	return (struct memory_access){(uint8_t)(from_pc ? DECODER_ZERO : enclosing(decoded, operand->mem.base)),
				      (uint8_t)enclosing(decoded, operand->mem.index), operand->mem.scale,
				      (uint8_t)(operand->size / 8),
				      from_pc ? (int64_t)from_next(decoded, offset) : offset};
}

static bool describe(const struct encoded *code, const struct registers *registers, struct instruction_details *details)
{
	struct decoded decoded;
	ZydisFormatter formatter;
	const ZydisDecodedOperand *chosen = NULL;

	if (!read_instruction(code, &decoded))
		return false;
	for (unsigned i = 0; i < decoded.head.operand_count && decoded.head.mnemonic != ZYDIS_MNEMONIC_NOP; i++) {
		const ZydisDecodedOperand *operand = &decoded.operands[i];
		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
			continue;
		/* Of `call *(%rax)` and `push (%rax)`, the operand that the text shows. */
		if (chosen && chosen->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
			break;
		details->reads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
		details->writes |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
		if (!chosen || operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			chosen = operand;
	}
	details->address_known = chosen && operand_address(&decoded, chosen, registers, &details->address);
	details->null_base = details->address_known && has_null_base(&decoded, chosen, registers);
	if (chosen)
		details->access = access_of(&decoded, chosen);
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
	if (!ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded.head, decoded.operands,
							  decoded.head.operand_count_visible, details->text,
							  sizeof details->text - 1, code->address, NULL)))
		return false;
	/* Zydis leaves out the star with which AT&T's syntax marks an indirect branch. */
	char *operand = strrchr(details->text, ' ');
	while (operand && operand > details->text && operand[-1] == ',')
		operand = memrchr(details->text, ' ', (size_t)(operand - details->text));
	if (operand && operand[1] != '*' &&
	    (decoded.head.mnemonic == ZYDIS_MNEMONIC_CALL || decoded.head.mnemonic == ZYDIS_MNEMONIC_JMP) &&
	    decoded.operands->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		memmove(operand + 2, operand + 1, strlen(operand));
		operand[1] = '*';
	}
	return true;
}

#define X86_DECODER                                                                               \
	.decode = decode, .describe = describe, .alignment = 1, .call_sizes = {5, 6, 2, 3, 7, 4}, \
	.call_alignment = 16, .plt_header_size = 16

const struct decoder decoder_x86_64 = {X86_DECODER, .frame_registers = {6}};
const struct decoder decoder_i386 = {X86_DECODER, .frame_registers = {5}, .callees_pop = true};
