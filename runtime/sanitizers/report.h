/* The text that a sanitizer printed, as far as it is still in memory. */
#pragma once

#include "runtime/finding.h"

struct sanitizer_report {
	const char *message; /* "AddressSanitizer: heap-use-after-free on address 0x...", or NULL */
	const char *access;  /* "READ of size 4", or NULL */
};

/* AddressSanitizer keeps a copy of its last report. `module` holds its code. */
struct sanitizer_report sanitizers_address_report(struct process *process, struct module *module);

/* UndefinedBehaviorSanitizer keeps none, but its line may be left on the stack below the frame that failed the check.
 * Returns what follows "runtime error: ", or NULL. */
const char *sanitizers_undefined_report(struct process *process, const struct incident *incident,
					const struct report_frame *checked);
