#include "symbolize/sieve.h"

enum {
	SLICES_PER_ADDRESS = 64
};

void sieve_init(struct sieve *sieve, const uint64_t *addresses, size_t count)
{
	uint64_t span = addresses[count - 1] - addresses[0];
	uint64_t most = min_u64(SIEVE_MAX_SLICES, (uint64_t)count * SLICES_PER_ADDRESS);
	size_t slice = 0;

	sieve->addresses = addresses;
	sieve->count = count;
	for (sieve->shift = 0; span >> sieve->shift >= most;)
		sieve->shift++;
	for (size_t i = 0; i < count; i++)
		while (slice <= (addresses[i] - addresses[0]) >> sieve->shift)
			sieve->before[slice++] = (uint32_t)i;
	sieve->slices = slice;
	sieve->before[slice] = (uint32_t)count;
	memset(sieve->is_near, 0, slice + 2);
	for (size_t i = 0; i < count; i++)
		memset(&sieve->is_near[(addresses[i] - addresses[0]) >> sieve->shift], true, 2);
}

/* It takes in a mode bit, and the address at which a symbol without a size stands. */
static inline __attribute__((always_inline)) size_t next_with(const struct sieve *sieve, struct symbol_table table,
							      uint64_t bias, size_t index, struct encoding encoding)
{
	const uint64_t *addresses = sieve->addresses, first = addresses[0], span = addresses[sieve->count - 1] - first;
	const unsigned shift = sieve->shift;
	const uint64_t slices = sieve->slices, origin = first - ((uint64_t)1 << shift);

	for (; index < table.count; index++) {
		struct symbol symbol = symbol_table_decode(table.entries.data, index, encoding);
		uint64_t start = bias + symbol.start, lowest = start & ~(uint64_t)1;
		if (!(sieve->is_near[min_u64((lowest - origin) >> shift, slices + 1)] | (symbol.size | 1) >> shift))
			continue;
		/* A few close addresses have slices that most symbols are larger than. */
		if (first + span - lowest > span && first - lowest - 1 > symbol.size)
			continue;
		size_t next = sieve->before[min_u64((max_u64(lowest, first) - first) >> shift, slices)];
		/* Most slices have one address or none. */
		if (next < sieve->count && addresses[next] < lowest)
			next++;
		if (next < sieve->count && max_u64(addresses[next], start) - start <= symbol.size)
			break;
	}
	return index;
}

size_t sieve_next(const struct sieve *sieve, const struct symbol_table *table, uint64_t bias, size_t index)
{
	if (!table->count)
		return 0;
	struct encoding encoding = table->image->header.encoding;
	/* The loop is compiled twice, since most tables need no decoding. */
	return encoding.word == 8 && !encoding.big_endian
		       ? next_with(sieve, *table, bias, index, (struct encoding){.word = 8})
		       : next_with(sieve, *table, bias, index, encoding);
}
