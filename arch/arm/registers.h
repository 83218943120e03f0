/* The DWARF numbers of 32-bit ARM. */
#pragma once

enum {
	R0 = 0,
	R4 = 4,
	R7 = 7,
	R11 = 11,
	SP = 13,
	LR = 14,
	PC = 15,
	S0 = 64,
	S16 = 80,
	S31 = 95
};
