/* C's operators on C's types. */
#include "ask.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <wchar.h>

void other_ask(void);

enum colour {
	RED,
	GREEN = 5,
	BLUE = -1
};
enum rights {
	READ = 1,
	WRITE = 2,
	RUN = 4
};
struct point {
	int x, y;
};
typedef struct node {
	int weight;
	struct point at;
	union {
		uint32_t whole;
		uint16_t halves[2];
	};
	signed small : 4;
	unsigned flag : 1;
	struct node *next;
	const char *label;
} node;

node third = {30, {5, 6}, {0x50005}, -3, 1, NULL, "third"};
node second = {20, {3, 4}, {0}, 7, 0, &third, "second"};
node first = {10, {1, 2}, {9}, 0, 0, &second, "first"};
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, *cursor = &grid[1][1], long_row[1000];
void *opaque = &second;
static int tally = -17;
unsigned big = 4000000000u;
uint8_t byte = 200;
int64_t wide = INT64_MIN + 5;
float ratio = 0.1F;
double price = 12.75;
bool is_open = true;
char name[12] = "caf\xc3\xa9\n", letter = 'q';
wchar_t wide_name[4] = L"\x3bb\x3bc";
enum colour colour = BLUE;
enum rights rights = READ | RUN;
void (*callback)(void) = other_ask;

static void ask_about_numbers(void)
{
	ASK_SIGNED(tally);
	ASK_SIGNED(tally / 5);
	ASK_SIGNED(tally % 5);
	ASK_SIGNED(tally >> 2);
	ASK_SIGNED(-tally * 3 + 4);
	ASK_SIGNED(2 + 3 * 4 - 10 / 3);
	ASK_SIGNED((2 + 3) * (4 - 10));
	ASK_SIGNED(1 << 4 | (7 & 12) ^ 1);
	ASK_SIGNED(~byte);
	ASK_SIGNED(byte + byte);
	ASK_UNSIGNED(big + big);
	ASK_UNSIGNED(big / 7);
	ASK_UNSIGNED(tally + big);
	ASK_SIGNED(tally + (long long)big);
	ASK_UNSIGNED((unsigned)tally >> 28);
	ASK_SIGNED(wide / 1000);
	ASK_SIGNED((short)big);
	ASK_SIGNED((int8_t)byte);
	ASK_UNSIGNED((unsigned long long)tally);
	ASK_UNSIGNED(0xffffffff + 1);
	ASK_SIGNED(4294967295 + 1);
	ASK_SIGNED(017 + 0x1f + 'a' + '\n');
	ASK_SIGNED((int)price);
	ASK_SIGNED((int)-price);
	ASK_REAL(price * 2);
	ASK_REAL(price / 4 - 1e2);
	ASK_REAL(tally / 2.0);
	ASK_REAL((double)byte / 16);
	ASK_TRUTH(tally < big);
	ASK_TRUTH(tally < 0);
	ASK_TRUTH(price >= 12.75 && !byte);
	ASK_TRUTH(ratio == 0.1);
	ASK_TRUTH(colour == BLUE);
	ASK_TRUTH(is_open);
	ASK_SIGNED(tally > 0 ? 1 : byte ? 2 : 3);
	ASK_SIGNED(GREEN + 1);
}

static void ask_about_objects(void)
{
	ASK_SIGNED(first.next->next->at.y);
	ASK_SIGNED((*first.next).weight);
	ASK_SIGNED(third.small);
	ASK_SIGNED(second.small - 8);
	ASK_SIGNED(third.flag - 2);
	ASK_SIGNED(third.halves[1]);
	ASK_SIGNED(first.whole);
	ASK_SIGNED(((node *)opaque)->at.x);
	ASK_SIGNED(((const struct node *)opaque)[0].weight);
	ASK_SIGNED(((struct point *)grid)[1].y);
	ASK_SIGNED(*(int *)opaque);
	ASK_SIGNED(grid[1][2]);
	ASK_SIGNED(**grid);
	ASK_SIGNED(*(cursor - 2));
	ASK_SIGNED(cursor[-1] + *cursor);
	ASK_SIGNED(cursor - &grid[0][0]);
	ASK_SIGNED((*(int(*)[2])cursor)[1]);
	ASK_SIGNED((long)&((node *)0)->next);
	ASK_SIGNED(+first.label[1]);
	ASK_UNSIGNED(sizeof grid);
	ASK_UNSIGNED(sizeof grid[0] / sizeof(int));
	ASK_UNSIGNED(sizeof(node));
	ASK_UNSIGNED(sizeof(struct point));
	ASK_UNSIGNED(sizeof(*third.next->next));
	ASK_UNSIGNED(sizeof(char *[3]));
	ASK_TRUTH(third.next && third.next->weight);
	ASK_TRUTH(third.next == NULL);
	ASK_TRUTH(&second == opaque);
	ASK_POINTER(" <second>", first.next);
	ASK_POINTER(" <grid+16>", cursor);
	ASK_POINTER(" <other_ask>", callback);
	ASK_POINTER(" \"third\"", third.label);
	ASK_AS("grid", "{{%d, 2, 3}, {4, 5, %d}}", grid[0][0], grid[1][2]);
	ASK_AS("grid[0][2]@2", "{%d, %d}", grid[0][2], grid[1][0]);
	ASK_AS("second.at", "{x = %d, y = %d}", second.at.x, second.at.y);
	ASK_AS("first.label == \"first\"", "true");
	ASK_AS("name", "\"caf\xc3\xa9\\n\"");
	ASK_AS("wide_name", "\"\xce\xbb\xce\xbc\"");
	ASK_AS("letter", "%d '%c'", letter, letter);
	ASK_AS("ratio", "%g", ratio);
	ASK_AS("colour", "BLUE");
	ASK_AS("rights", "(READ | RUN)");
	ASK_AS("(enum colour)5", "GREEN");
}

__attribute__((noinline)) void inspect(int count, node *list)
{
	int row[count];
	struct point corner = {count, -count};

	for (int i = 0; i < count; i++)
		row[i] = i * i;
	ask_about_numbers();
	ask_about_objects();
	other_ask();
	{
		int long_row = count + 1; /* it hides the global */
		ASK_AS("row", "{%d, %d, %d}", row[0], row[1], row[2]);
		ASK_SIGNED(corner.y * corner.x);
		ASK_SIGNED(list->next->weight);
		ASK_SIGNED(long_row);
		ASK_AS("sizeof ::long_row", "4000");
		fflush(stdout);
		KEEP(row);
		KEEP(corner);
		KEEP(tally);
		KEEP(long_row);
		*(volatile int *)third.next = 0;
		__asm__ volatile("" : : "r"(count), "r"(list) : "memory");
		KEEP(row);
		KEEP(long_row);
	}
}

int main(int count, char **arguments)
{
	(void)arguments;
	inspect(count + 2, count ? &first : &second);
	return 1;
}
