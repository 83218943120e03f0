#include "symbolize/sieve.h"

#include "test/support/check.h"

enum {
	SYMBOLS = 300,
	MAX_ADDRESSES = 200,
	BIAS = 0x7000
};

static bool covers_one(struct symbol symbol, const uint64_t *addresses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (uint64_t mode_bit = 0; mode_bit <= 1; mode_bit++)
			if (addresses[i] - (BIAS + (symbol.start & ~mode_bit)) < max_u64(symbol.size, 1))
				return true;
	return false;
}

TEST(every_symbol_that_covers_an_address_passes_and_most_others_do_not)
{
	struct image image = {.header.encoding = {__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, 8}};
	Elf64_Sym entries[SYMBOLS];
	struct symbol_table table = {&image, {(const uint8_t *)entries, sizeof entries}, .count = SYMBOLS};
	uint64_t seed = 1, addresses[MAX_ADDRESSES];
	size_t covering = 0, passed = 0;
	struct sieve sieve;

	for (unsigned round = 0; round < 400; round++) {
		uint64_t span = (uint64_t)16 << round % 24;
		size_t count = 1 + (size_t)(check_random(&seed) % (round % 2 ? MAX_ADDRESSES : 3));
		for (size_t i = 0; i < count; i++)
			addresses[i] = BIAS + span / 4 + check_random(&seed) % (span / 2);
		qsort(addresses, count, sizeof *addresses, compare_keys);
		for (size_t i = 0; i < SYMBOLS; i++)
			entries[i] = (Elf64_Sym){.st_value = check_random(&seed) % span,
						 .st_size = check_random(&seed) % (i % 8 ? 3 : span / 8)};
		sieve_init(&sieve, addresses, count);
		for (size_t i = 0; i < SYMBOLS; i++) {
			bool passes = sieve_next(&sieve, &table, BIAS, i) == i;
			bool covers = covers_one(symbol_table_entry(&table, i), addresses, count);
			CHECK(passes || !covers);
			covering += covers;
			passed += passes;
		}
	}
	CHECK(covering > 1000 && passed < 2 * covering);
}
