// messages WAY: dies in the C++ library, with something to say.
#include "common.h"

#include <atomic>
#include <new>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static volatile size_t three = 3;

struct Literal : std::runtime_error {
	Literal() : std::runtime_error("the base's text")
	{
	}
	const char *what() const noexcept override
	{
		return "its own text";
	}
};

struct Member : std::exception {
	std::string text = "the text of a member, on the heap";
	const char *what() const noexcept override
	{
		return text.c_str();
	}
};

struct Computed : std::runtime_error {
	Computed() : std::runtime_error("the base's text")
	{
	}
	const char *what() const noexcept override
	{
		return getenv("PATH");
	}
};

struct Shape {
	NOINLINE Shape()
	{
		describe();
		KEEP(0);
	}
	NOINLINE void describe()
	{
		KEEP(sides());
	}
	virtual int sides() = 0;
};

struct Square : Shape {
	int sides() override
	{
		return 4;
	}
};

NOINLINE void literal()
{
	throw Literal();
}
NOINLINE void member()
{
	throw Member();
}
NOINLINE void computed()
{
	throw Computed();
}
NOINLINE void plain()
{
	if (three)
		throw std::logic_error("no stock");
}
NOINLINE void too_much()
{
	KEEP(new char[three << 60]);
}

NOINLINE void rethrown()
{
	try {
		plain();
	} catch (...) {
		throw;
	}
}

NOINLINE void cleans_up()
{
	std::string text(100, 'x');
	plain();
	KEEP(text.data());
}

NOINLINE void promises() noexcept
{
	cleans_up();
	KEEP(0);
}

NOINLINE void broken_promise()
{
	try {
		promises();
	} catch (...) {
		KEEP(0);
	}
}

NOINLINE void out_of_stock()
{
	if (three)
		throw std::runtime_error("no stock"); // @out_of_stock
}

NOINLINE void promises_directly() noexcept
{
	out_of_stock();
	KEEP(0);
}

// The same calls without the promise.
NOINLINE void promises_nothing()
{
	std::string text(100, 'x');
	out_of_stock();
	KEEP(text.data());
}

static inline __attribute__((always_inline)) void inlined_promise() noexcept
{
	out_of_stock();
}

NOINLINE void hosts_promise()
{
	inlined_promise();
	KEEP(0);
}

// The first store to each new frame is the library's.
NOINLINE void sinks()
{
	std::atomic<char> room[3000];
	room[0].store(1, std::memory_order_relaxed);
	if (three)
		sinks();
	KEEP(room);
}

NOINLINE void sinks_in_thread()
{
	std::thread(sinks).join();
}

// The exception that is being handled has nothing to do with it.
NOINLINE void pure_in_handler()
{
	try {
		plain();
	} catch (...) {
		Square();
	}
}

NOINLINE void unjoined()
{
	std::thread thread(pause);
}

NOINLINE void index_past()
{
	std::vector<int> items(2);
	KEEP(items[three]); // @index_past
}

NOINLINE void long_winded()
{
	throw std::runtime_error(std::string(2000, 'x'));
}

int main(int argc, char **argv)
{
#define WAY(function)                               \
	if (strcmp(argv[argc - 1], #function) == 0) \
	function()
	WAY(literal);
	WAY(member);
	WAY(computed);
	WAY(long_winded);
	WAY(too_much);
	WAY(rethrown);
	WAY(broken_promise);
	WAY(promises_directly);
	WAY(promises_nothing);
	WAY(hosts_promise);
	WAY(sinks_in_thread);
	WAY(pure_in_handler);
	WAY(unjoined);
	WAY(index_past);
	return 0;
}
