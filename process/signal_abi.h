/* The signal numbers that most of Linux has in common, and how a machine departs from them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	SIGNAL_QUIT = 3,
	SIGNAL_ILL = 4,
	SIGNAL_TRAP = 5,
	SIGNAL_ABRT = 6,
	SIGNAL_BUS = 7,
	SIGNAL_FPE = 8,
	SIGNAL_USR1 = 10,
	SIGNAL_SEGV = 11,
	SIGNAL_USR2 = 12,
	SIGNAL_STKFLT = 16,
	SIGNAL_CHLD = 17,
	SIGNAL_CONT = 18,
	SIGNAL_STOP = 19,
	SIGNAL_TSTP = 20,
	SIGNAL_TTIN = 21,
	SIGNAL_TTOU = 22,
	SIGNAL_URG = 23,
	SIGNAL_XCPU = 24,
	SIGNAL_XFSZ = 25,
	SIGNAL_VTALRM = 26,
	SIGNAL_PROF = 27,
	SIGNAL_WINCH = 28,
	SIGNAL_IO = 29,
	SIGNAL_PWR = 30,
	SIGNAL_SYS = 31,
	SIGNAL_FIRST_REALTIME = 32,
	SIGNAL_EMT = 255, /* it has no common number, so this one is above every machine's last */
};

/* How a machine departs from the common numbers and from the common siginfo_t. */
struct signal_abi {
	uint8_t common[SIGNAL_FIRST_REALTIME]; /* by the machine's own number; 0 where the two agree */
	bool irix_siginfo; /* si_code comes before si_errno, and SI_ASYNCIO before SI_TIMER and SI_MESGQ */
};
