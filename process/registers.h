/* The registers of one frame, by DWARF number, and which of them are known. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	REGISTER_COUNT = 96, /* no walk depends on a higher DWARF number */
	/* Numbers that only a register_run uses. */
	REGISTER_PC = REGISTER_COUNT,
	REGISTER_STATUS, /* the word that holds machine.mode_status_bit */
};

struct register_set {
	uint64_t bits[2];
};

/* For initializers: the bits of the numbers `first` to `last`, both within one word of the set. */
#define REGISTER_BITS(first, last) ((UINT64_MAX >> (63 - (last) % 64)) & (UINT64_MAX << (first) % 64))
#define REGISTER_BIT(number) REGISTER_BITS(number, number)

struct registers {
	uint64_t pc;         /* without mode or authentication bits */
	bool interrupted;    /* pc is the next instruction to run, and not a return address */
	bool alternate_mode; /* the code at pc is in the second instruction set: Thumb */
	struct register_set known;
	uint64_t value[REGISTER_COUNT];
};

static inline bool register_set_has(const struct register_set *set, uint64_t number)
{
	return number < REGISTER_COUNT && set->bits[number / 64] >> number % 64 & 1;
}

static inline bool registers_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
	if (!register_set_has(&registers->known, number))
		return false;
	*value = registers->value[number];
	return true;
}

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->value[number] = value;
	registers->known.bits[number / 64] |= (uint64_t)1 << number % 64;
}

static inline void registers_forget(struct registers *registers, unsigned number)
{
	registers->known.bits[number / 64] &= ~((uint64_t)1 << number % 64);
}

/* An address in the instruction that the frame stands at. A return address may lie in the next function. */
static inline uint64_t registers_lookup_address(const struct registers *registers)
{
	return registers->pc - !registers->interrupted;
}
