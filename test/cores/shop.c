/* A shop whose cashier is handed a cart with a hole in it, while four clerks wait for work. `make demo` runs it. */
#include "asleep.h"

enum {
	CLERKS = 4
};

struct item {
	long id, weight, price;
};

static volatile int clerk_ids[CLERKS], main_id;

ALWAYS_INLINE long item_price(const struct item *item)
{
	return ((const volatile struct item *)item)->price; /* @item_price */
}

static NOINLINE long cart_total(const struct item **cart, int count)
{
	long total = 0;

	for (int i = 0; i < count; i++)
		total += item_price(cart[i]); /* @cart_total */
	return total;
}

static NOINLINE void *cashier(void *unused)
{
	static const struct item tea = {1, 250, 399};
	const struct item *cart[] = {&tea, NULL};

	await_sleep(&main_id);
	printf("total %ld\n", cart_total(cart, 2)); /* @cashier */
	return unused;
}

static NOINLINE void *clerk(void *id)
{
	*(volatile int *)id = gettid();
	pause();
	return NULL;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < CLERKS; i++) {
		pthread_create(&thread, NULL, clerk, (void *)&clerk_ids[i]);
		await_sleep(&clerk_ids[i]);
		dprintf(STDOUT_FILENO, "clerk %d\n", clerk_ids[i]);
	}
	pthread_create(&thread, NULL, cashier, NULL);
	main_id = gettid();
	pause();
	return 0;
}
