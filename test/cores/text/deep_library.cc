// Dies below many frames of the standard library, in a function with a long name, while another thread sleeps.
#include <algorithm>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

using ledger = std::map<std::string, std::vector<std::pair<std::string, long>>>;

template <typename Entries> struct auditor {
	static void audit(int year, Entries *entries)
	{
		std::vector<Entries> copies;
		copies.insert(copies.end(), entries, entries + 1); // @audit
		(void)year;
	}
};

static void night_watch()
{
	for (;;)
		pause(); // @night_watch
}

int main()
{
	std::thread(night_watch).detach();
	usleep(200000);
	auditor<ledger>::audit(2031, reinterpret_cast<ledger *>(64));
}
