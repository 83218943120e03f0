/* overrun ADDRESS [fault]: overwrites a return address with that one, and then returns or faults.
 * overrun coroutine: faults on a stack whose last return address no call made. */
#include "common.h"

#include <ucontext.h>

static NOINLINE void copy_request(unsigned long address, int fault)
{
	((volatile unsigned long *)__builtin_dwarf_cfa())[-1] = address;
	if (fault)
		*null_pointer = 1;
}

static NOINLINE void parse_request(unsigned long address, int fault)
{
	char buffer[100];

	copy_request(address, fault);
	KEEP(buffer);
}

static NOINLINE void serve(const char *address, int fault)
{
	parse_request(strtoul(address, NULL, 0), fault);
	KEEP(address);
}

static NOINLINE void in_coroutine(void)
{
	*null_pointer = 1;
}

int main(int argc, char **argv)
{
	static char stack[1 << 16];
	static ucontext_t context;

	if (strcmp(argv[1], "coroutine") == 0) {
		getcontext(&context);
		context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
		makecontext(&context, in_coroutine, 0);
		setcontext(&context);
	}
	serve(argv[1], argc > 2);
	return 0;
}
