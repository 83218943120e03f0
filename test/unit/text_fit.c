#include "report/format/text_fit.h"

#include "test/support/check.h"

TEST(a_name_loses_its_template_arguments_first_and_its_middle_then)
{
	CHECK_TEXT(fit_name(arena, "map<int, set<int>>::at", 22), "map<int, set<int>>::at");
	CHECK_TEXT(fit_name(arena, "map<int, set<int>>::at", 21), "map<...>::at");
	CHECK_TEXT(fit_name(arena, "box<long long int>::operator<<", 25), "box<...>::operator<<");
	CHECK_TEXT(fit_name(arena, "<Shop<u32, usize> as Till>::ring", 30), "<Shop<...> as Till>::ring");
	CHECK_TEXT(fit_name(arena, "outer::middle::inner::ring", 12), "out...::ring");
}

TEST(a_cut_leaves_whole_characters)
{
	CHECK_TEXT(fit_end(arena, "待機待機待機", 8), "待機...");
	CHECK_TEXT(fit_name(arena, "待機待機待機待機", 9), "待...待機");
}

TEST(a_file_keeps_its_folder_only_where_its_name_says_little)
{
	CHECK_TEXT(fit_file("/src/parser/mod.rs"), "parser/mod.rs");
	CHECK_TEXT(fit_file("json/__init__.py"), "json/__init__.py");
	CHECK_TEXT(fit_file("/src/parser/lexer.rs"), "lexer.rs");
}
