/* Functions with frames of many shapes, to compare code analysis with the compiler's tables. It needs no header and
 * never runs, so that clang alone builds it for any architecture. */

struct large {
	long words[9];
};

void use(void *, ...);
int get(void);
double get_double(void);
struct large get_large(int);
extern struct large (*large_getter)(int);
_Noreturn void abort(void);
_Noreturn void unheard_of(int);

/* Each size needs other instructions on some architecture. */
#define FRAME(size)                          \
	int frame_##size(int index)          \
	{                                    \
		char bytes[size];            \
		if (!index)                  \
			return 1;            \
		use(bytes);                  \
		return get() + bytes[index]; \
	}

FRAME(600)
FRAME(3000)
FRAME(5000)
FRAME(40004)
FRAME(70000)
FRAME(1100000)

int realigned(int value)
{
	char block[100] __attribute__((aligned(128)));

	use(block);
	return get() + value;
}

int realigned_with_alloca(unsigned size)
{
	char block[100] __attribute__((aligned(64)));

	use(block, __builtin_alloca(size), 1, 2, 3, 4, 5, 6, 7, 8, 9);
	return get() + 1;
}

int arrays_in_a_loop(int count)
{
	for (int i = 1; i < count; i++) {
		char bytes[i];
		use(bytes);
	}
	return get();
}

int fixed_alloca(int wanted)
{
	if (wanted)
		use(__builtin_alloca(64));
	use(0);
	while (get())
		use(__builtin_alloca(32));
	return get();
}

int variadic(int count, ...)
{
	__builtin_va_list arguments;

	__builtin_va_start(arguments, count);
	use(&arguments);
	if (get())
		abort();
	__builtin_va_end(arguments);
	return get();
}

double saves_float_registers(double left, double right)
{
	double first = get_double(), second = get_double();

	use(0);
	return left * right + first * second + get_double();
}

/* On i386 these callees take a word off the stack. */
long returns_structures(int value)
{
	struct large first = get_large(value), second = large_getter(value);

	use(&first, second);
	return value > 3 ? large_getter(2).words[1] : second.words[2];
}

int calls_what_never_returns(int *value)
{
	if (!value)
		return 0;
	if (get())
		unheard_of(*value);
	return get() + *value;
}

int computed_goto(unsigned char *program)
{
	static void *const labels[] = {&&first, &&second, &&last};

	goto *labels[*program++];
first:
	use(program);
	goto *labels[*program++];
second:
	get();
	goto *labels[*program++];
last:
	abort();
}

int jump_table(int choice)
{
	switch (choice) {
	case 0:
		return get() + 1;
	case 1:
		use(&choice);
		return 2;
	case 2:
		return get();
	case 3:
		abort();
	case 4:
		return 7;
	case 5:
		use(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
		unheard_of(1);
	case 6:
		return get() * get();
	default:
		return 0;
	}
}
