#include "symbolize/demangle.h"
#include "test/support/check.h"

TEST(names_keep_their_namespaces_and_lose_the_rest)
{
	static const char *const cases[][2] = {
		{"_ZN4shop4Cart5totalEic.cold", "shop::Cart::total"},
		{"_ZN6ledger5books4post17h0123456789abcdefE", "ledger::books::post"},
		{"_RNvNtCs1234_6ledger5books4post", "ledger::books::post"},
		{"_D4shop5totalFiZi", "shop.total(int)"},
		{"parse.constprop.0.isra.0", "parse"},
		{"memcpy@@GLIBC_2.14", "memcpy"},
		{"_ZdlPv@plt", "operator delete@plt"},
		{"_Znonsense", "_Znonsense"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		CHECK_TEXT(demangle_function(arena, cases[i][0]), cases[i][1]);
}

TEST(a_symbol_that_stands_for_gigabytes_stays_as_it_is)
{
	const char *symbol = "_Z1fI1aIiiE";

	/* Each argument is a<X, X> of the one before. */
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTU"; *digit; digit++)
		symbol = arena_printf(arena, "%sS0_IS%c_S%c_E", symbol, *digit, *digit);
	symbol = arena_printf(arena, "%sEvv", symbol);
	CHECK_TEXT(demangle_function(arena, symbol), symbol);
	CHECK_TEXT(demangle_function(arena, "_Z1fI1aIiiES0_IS1_S1_EEvv"),
		   "f<a<int, int>, a<a<int, int>, a<int, int> > >");
}
