// Objects of known classes, and blocks that only look like them.
#include <cstdlib>

namespace shop
{
struct Item {
	virtual ~Item() = default;
};
template <typename Unit> struct Crate : Item {
	Unit units[30];
};
} // namespace shop

static void *volatile kept;

int main()
{
	for (int i = 0; i < 3000; i++) {
		shop::Item *item = new shop::Crate<long>;
		kept = item;
		if (i % 3 == 0)
			delete item;
		kept = new shop::Item;
		kept = new const char *("a pointer into the program");
	}
	abort();
}
