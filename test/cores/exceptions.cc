// exceptions MODE: an exception that nothing catches, or a fault below C++ functions of several kinds.
#include "common.h"

#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace bank
{

struct Tagged {
	long tag = 7;
	virtual ~Tagged() = default;
};

struct Overdrawn : Tagged, virtual std::runtime_error {
	Overdrawn() : std::runtime_error("balance below zero")
	{
	}
};

template <typename T> struct Vault {
	NOINLINE T operator[](int index) const
	{
		return T(null_pointer[index]);
	}
};

namespace
{
inline __attribute__((always_inline)) long peek(const Vault<long> &vault)
{
	long value = vault[1];
	KEEP(value);
	return value;
}
} // namespace

NOINLINE void withdraw(const std::string &mode)
{
	if (mode == "fault")
		KEEP(peek(Vault<long>()));
	if (mode == "derived")
		throw Overdrawn();
	if (mode == "number")
		throw 1.5;
	if (mode == "stored")
		std::rethrow_exception(std::make_exception_ptr(std::length_error("kept for later")));
	if (mode == "index")
		KEEP(std::vector<int>(2).at(mode.size()));
	if (mode == "terminate")
		std::terminate();
	throw std::invalid_argument("no such account");
}

NOINLINE void promise_not_to_throw(const std::string &mode) noexcept
{
	withdraw(mode);
	KEEP(0);
}

NOINLINE void on_terminate()
{
	abort();
}

} // namespace bank

int main(int argc, char **argv)
{
	std::string mode = argv[argc - 1];

	try {
		throw std::range_error("handled, and gone before the crash");
	} catch (const std::exception &) {
		if (mode == "nested")
			bank::withdraw(mode);
	}
	if (mode == "handler")
		std::set_terminate(bank::on_terminate);
	if (mode == "noexcept")
		bank::promise_not_to_throw(mode);
	bank::withdraw(mode);
	return 0;
}
