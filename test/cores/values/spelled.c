/* Dies with its arguments pointing at two words that spell a text. Only the first is an address. */
#include <stdint.h>
#include <sys/mman.h>

uint64_t address = 0x414141414141, text = 0x424242424242;

__attribute__((noinline)) void die(const uint64_t *first, const uint64_t *second)
{
	__asm__ volatile("ud2" : : "D"(first), "S"(second));
}

int main(void)
{
	if (mmap((void *)0x414141414000, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
		die(&address, &text);
}
