/* Faults on a fiber of Boost.Context, in a function whose symbol no demangler can read. */
#include <boost/context/fiber.hpp>

static int *volatile nowhere;

namespace store
{
void open() __asm__("_ZN5store4openIT9unreadable");

__attribute__((noipa)) void open()
{
	*nowhere = 1;
}
} // namespace store

int main()
{
	boost::context::fiber([](boost::context::fiber &&back) {
		store::open();
		return std::move(back);
	}).resume();
}
