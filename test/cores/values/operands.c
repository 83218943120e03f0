/* Faults through pointers of every kind. The argument chooses one. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct address {
	char city[16];
	int zip;
	struct {
		short floor, rooms[4];
	} flat;
	union {
		int code;
		float weight;
	};
};
struct customer {
	long id;
	struct address *home, *work;
};
struct order {
	int id;
	struct customer *customer;
	long *prices;
};

struct address office;
struct customer known = {1, NULL, &office};
struct order the_order = {1, &known, NULL}, *current = &the_order, *absent;
volatile int yes = 1;

NOINLINE long chain(struct order *order)
{
	return order->customer->home->zip;
}

NOINLINE long store(struct order *order)
{
	order->customer->home->flat.rooms[2] = 4;
	return 0;
}

NOINLINE long argument(struct order *order)
{
	return order->id;
}

NOINLINE long global(struct order *order)
{
	(void)order;
	return absent->id;
}

NOINLINE long element(struct order *order)
{
	return order->prices[3];
}

NOINLINE long overlaid(struct order *order)
{
	return order->customer->home->code;
}

/* Two ways lead to the access, and the one that lies just before it is not the one that was taken. */
long joined(struct order *order);
#ifdef __x86_64__
__attribute__((naked)) long joined(struct order *order)
{
	__asm__("mov 8(%rdi), %rax; mov 8(%rax), %rax; jmp 1f; 2: mov 8(%rdi), %rax; mov 16(%rax), %rax;"
		"1: mov 16(%rax), %eax; ret");
}
#endif

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		long (*run)(struct order *);
	} ways[] = {{"chain", chain},     {"store", store},       {"argument", argument}, {"global", global},
		    {"element", element}, {"overlaid", overlaid}, {"text", chain},        {"poison", chain},
#ifdef __x86_64__
		    {"joined", joined}
#endif
	};
	const char *way = arguments[count - 1];

	if (strcmp(way, "text") == 0)
		memcpy(&known.home, "Overflow", sizeof known.home);
	if (strcmp(way, "poison") == 0)
		memset(&known.home, 0xfe, sizeof known.home);
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (strcmp(way, ways[i].name) == 0)
			return (int)ways[i].run(strcmp(way, "argument") == 0 && yes ? absent : current);
	return 0;
}
