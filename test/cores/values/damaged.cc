// Containers that a wild write has hit, and one that is huge.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <forward_list>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <vector>

std::forward_list<int> cyclic{1, 2, 3};
std::list<int> unlinked{1, 2, 3};
std::map<int, int> wild{{1, 1}, {2, 2}, {3, 3}};
std::vector<int> reversed{1, 2, 3}, billion, sound{4, 5};
std::string endless = "text";

template <class T> static uintptr_t *words(T &object)
{
	return reinterpret_cast<uintptr_t *>(&object);
}

int main()
{
	const size_t size = sizeof(int) * 1000000000;
	void *room = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	// A node's links stand right before its element.
	words(*std::next(cyclic.begin(), 2))[-1] = reinterpret_cast<uintptr_t>(words(cyclic.front()) - 1);
	words(unlinked.back())[-1] = 0;
	words(const_cast<int &>(wild.find(2)->first))[-1] = 0x1000;
	words(reversed)[1] = words(reversed)[0] - sizeof(int);
	words(endless)[1] = UINTPTR_MAX / 2;
	madvise(room, size, MADV_DONTDUMP);
	words(billion)[0] = reinterpret_cast<uintptr_t>(room);
	words(billion)[1] = words(billion)[2] = words(billion)[0] + size;
	abort();
}
