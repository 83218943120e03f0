#include "arch/ia64/store.h"

enum {
	GROUP_REGISTERS = 63,
	GROUP_SIZE = 64 * 8,
	COLLECTION_BITS = GROUP_SIZE - 8, /* all set in the address of a collection */
	MAX_MOVES = 16,                   /* of one register from store to store */
};

/* The register's number, if all memory were one store. A collection counts as the register after it. */
static uint64_t ordinal_of(uint64_t address)
{
	return address / 8 - address / GROUP_SIZE;
}

uint64_t ia64_store_skip(uint64_t address, int64_t count)
{
	uint64_t ordinal = ordinal_of(address) + (uint64_t)count;

	return (ordinal + ordinal / GROUP_REGISTERS) * 8;
}

int64_t ia64_store_count(uint64_t start, uint64_t end)
{
	return (int64_t)(ordinal_of(end) - ordinal_of(start));
}

struct ia64_value ia64_store_read(struct process *process, const struct ia64_store *store, uint64_t address)
{
	for (unsigned moves = 0; store->next && address >= store->top && address < store->end; moves++) {
		if (moves == MAX_MOVES)
			return (struct ia64_value){.status = IA64_LOST};
		address = ia64_store_skip(store->end_in_next, -ia64_store_count(address, store->end));
		store = store->next;
	}
	uint64_t collection = address | COLLECTION_BITS;
	bool written = collection != (store->top | COLLECTION_BITS);

	return ia64_with_nat(ia64_load(process, address), written ? ia64_load(process, collection) : store->rnat,
			     address / 8);
}
