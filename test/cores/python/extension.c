/* What an extension module might do. It declares the few functions that it needs, to build without Python's headers. */
#include <stddef.h>

void Py_FatalError(const char *message);
void *Py_NewInterpreter(void);
int PyRun_SimpleStringFlags(const char *source, void *flags);

void give_up(void)
{
	Py_FatalError("the till is shut");
}

void run_in_subinterpreter(const char *source)
{
	Py_NewInterpreter();
	PyRun_SimpleStringFlags(source, NULL);
}

/* Wipes out its own return address and more, as an overrun would. */
void lose_the_way(volatile int *null)
{
	volatile char *frame = __builtin_frame_address(0);

	for (size_t i = 0; i < 2 * sizeof frame; i++)
		frame[i] = 0x41;
	*null = 0;
}
