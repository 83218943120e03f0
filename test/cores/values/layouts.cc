/* Faults in types that take more than an outline to describe. The argument chooses one. */
#include <cstring>

#define NOINLINE __attribute__((noinline))

struct Cell {
	unsigned dirty : 1, age : 9;
	int weight;
	short grid[3][5];
};
struct Root {
	long shared;
};
struct Leaf : virtual Root {
	long own;
};

struct Shelf {
	static Cell *top;
};

Cell *Shelf::top;
namespace store
{
Cell *current;
}
Leaf *volatile no_leaf;
Leaf some_leaf;

NOINLINE long flagged(Cell *cell)
{
	return cell->weight;
}

NOINLINE long table(Cell *cell)
{
	return cell->grid[1][2];
}

NOINLINE long derived(Leaf *leaf)
{
	return leaf->own;
}

NOINLINE long scoped()
{
	return store::current->weight;
}

NOINLINE long member()
{
	return Shelf::top->weight;
}

int main(int count, char **arguments)
{
	const char *way = arguments[count - 1];

	if (count > 2)
		Shelf::top = new Cell;
	if (std::strcmp(way, "member") == 0)
		return (int)member();
	if (std::strcmp(way, "flagged") == 0)
		return (int)flagged(store::current);
	if (std::strcmp(way, "table") == 0)
		return (int)table(store::current);
	return (int)(std::strcmp(way, "derived") == 0 ? derived(no_leaf) : scoped());
}
