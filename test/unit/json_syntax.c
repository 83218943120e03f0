/* The check that the soak judges reports by. */
#include "test/support/json_syntax.h"

#include "test/support/check.h"

static bool is_valid(const char *text)
{
	return json_syntax_is_valid((struct bytes){(const uint8_t *)text, strlen(text)});
}

TEST(json_passes)
{
	CHECK(is_valid(
		"{\"a\": [0, -1.5e+3, true, false, null, {}, []], \"\\u00e9\\n\": \"\xc3\xa9\xf0\x9f\x98\x80\"}\n"));
}

TEST(what_is_nearly_json_does_not)
{
	static const char *const texts[] = {"",
					    "{",
					    "[1,]",
					    "{\"a\"}",
					    "{\"a\":1,}",
					    "{1:2}",
					    "[1 2]",
					    "{}{}",
					    "01",
					    "1.",
					    "-",
					    "nan",
					    "tru",
					    "\"a",
					    "\"\n\"",
					    "\"\\x41\"",
					    "\"\\u12\"",
					    "\"\x80\"",
					    "\"\xc0\xaf\"",
					    "\"\xe2\x82\"",
					    "\"\xed\xa0\x80\"",
					    "\"\xf4\x90\x80\x80\""};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (is_valid(texts[i]))
			check_fail(__FILE__, __LINE__, "%s passes", texts[i]);
}
