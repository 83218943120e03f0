// The standard library's types, each logged through its own iterators and accessors.
#include "ask.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

template <class T> std::string text(const T &value)
{
	if constexpr (std::is_same_v<T, bool>) {
		return value ? "true" : "false";
	} else if constexpr (std::is_arithmetic_v<T>) {
		return std::to_string(static_cast<long long>(value));
	} else if constexpr (std::is_convertible_v<T, std::string_view>) {
		return '"' + std::string(value) + '"';
	} else if constexpr (requires { value.second; }) {
		return '[' + text(value.first) + "] = " + text(value.second);
	} else {
		std::string all;
		for (const typename T::value_type &element : value)
			all += (all.empty() ? "" : ", ") + text(element);
		return '{' + all + '}';
	}
}

#define ASK(...) ASK_AS(#__VA_ARGS__, "%s", text(__VA_ARGS__).c_str())

namespace shop
{
struct Named {
	virtual ~Named() = default;
	int id = 9;
};
struct Priced : virtual Named {
	int price = 12;
};
struct Weighed : virtual Named {
	int weight = 250;
};
struct Book : Priced, Weighed {
	int pages = 99;
};
enum class Size {
	SMALL,
	LARGE
};

std::string empty, small = "EUR", large(40, 'x');
std::string_view view = std::string_view(large).substr(3, 5);
std::u16string utf16 = u"a\U0001F600";
std::vector<int> numbers{3, 1, 4, 1, 5}, none;
std::vector<bool> bits(70);
std::vector<std::string> words{"a", "a word that is too long for the small buffer"};
std::vector<std::vector<short>> rows{{1}, {}, {2, 3}};
std::array<long, 3> three{7, 8, 9};
std::span<int> some(numbers.data() + 1, 3);
std::span<long, 3> fixed(three);
std::deque<long> ring;
std::list<std::string> queue{"x", "y"};
std::forward_list<int> chain{6, 5, 4};
std::map<int, std::string> shelves{{2, "high"}, {1, "low"}};
std::map<std::string, std::vector<int>> stock{{"tea", {1, 2}}, {"jam", {}}};
std::map<short, long double> aligned{{1, 2}, {3, 4}};
std::multimap<int, int> twice{{1, 1}, {1, 2}};
std::set<short> tree;
std::multiset<int> repeats{4, 4, 2};
std::unordered_map<std::string, int> prices{{"tea", 4}, {"jam", 3}, {"egg", 1}};
std::unordered_set<int> ids;
std::stack<int> pile;
std::optional<int> discount = 15, surcharge;
std::optional<std::string> note = "fragile";
std::variant<int, std::string, double> code = std::string("x1"), plain = 6;
std::pair<int, std::string> pair{1, "one"};
std::tuple<int, std::string, bool> tuple{1, "two", true};
std::unique_ptr<int> owned = std::make_unique<int>(31), unowned;
std::shared_ptr<std::string> shared = std::make_shared<std::string>("ours");
std::weak_ptr<int> expired = std::make_shared<int>(1);
std::atomic<int> counter{-8};
std::atomic<bool> ready{true};
std::atomic<int *> latest{&numbers[2]};
std::unique_ptr<Weighed> item = std::make_unique<Book>();
Size size = Size::LARGE;

class Till
{
      public:
	static int opened;
	static constexpr int limit = 500;
	void close(const std::vector<int> &notes);

      private:
	int cash = 64;
	std::string clerk = "Ann";
};
int Till::opened = 2;

static void ask_about_containers()
{
	ASK(empty), ASK(small), ASK(large), ASK(view), ASK(numbers), ASK(none), ASK(bits), ASK(words), ASK(rows);
	ASK(three), ASK(some), ASK(fixed), ASK(ring), ASK(queue), ASK(chain), ASK(shelves), ASK(stock), ASK(aligned);
	ASK(twice), ASK(tree), ASK(repeats), ASK(prices), ASK(ids);
	ASK(numbers[2]), ASK(words[1]), ASK(rows[2][1]), ASK(three[0]), ASK(some[2]), ASK(ring[130]), ASK(shelves[2]);
	ASK(stock["tea"][1]), ASK(prices["jam"] * 2), ASK(shop::small), ASK(::shop::numbers[0]);
	ASK(small == "EUR"), ASK(small < "EUQ"), ASK(+small[1]);
	ASK(*discount), ASK(*note), ASK(*owned), ASK(*shared), ASK(pair.second), ASK(counter + 1), ASK(*latest);
	ASK_AS("bits[65]", "true");
	ASK_AS("queue[1]", "\"%s\"", queue.back().c_str());
	ASK_AS("utf16", "\"a\xf0\x9f\x98\x80\"");
	ASK_AS("pile", "{1, %d}", pile.top());
	ASK_AS("surcharge", "nullopt");
	ASK_AS("code", "\"%s\"", std::get<1>(code).c_str());
	ASK_AS("plain", "%d", std::get<0>(plain));
	ASK_AS("pair", "{first = %d, second = \"one\"}", pair.first);
	ASK_AS("tuple", "{%d, \"two\", true}", std::get<0>(tuple));
	ASK_AS("owned", "%p", static_cast<void *>(owned.get()));
	ASK_AS("unowned", "0x0");
	ASK_AS("expired", "expired");
	ASK_AS("ready", "%s", text(ready.load()).c_str());
}

__attribute__((noinline)) void Till::close(const std::vector<int> &notes)
{
	const Till *self = this;
	const auto *kept = &notes;

	ask_about_containers();
	ASK(cash), ASK(this->clerk), ASK(notes), ASK(notes[1] + cash), ASK(opened), ASK(Till::opened), ASK(limit);
	ASK(item->weight), ASK(item->id), ASK(size == Size::LARGE), ASK(sizeof(Book));
	ASK_AS("item->pages", "%d", static_cast<Book &>(*item).pages);
	ASK_AS("((Book *)item)->price", "%d", static_cast<Book &>(*item).price);
	ASK_AS("*item", "{id = 9, price = 12, weight = 250, pages = 99}");
	fflush(stdout);
	static void (*volatile end)() = abort;
	end();
	KEEP(self);
	KEEP(kept);
}
} // namespace shop

int main()
{
	shop::Till till;

	shop::bits[1] = shop::bits[65] = true;
	for (int i = 0; i < 700; i++)
		shop::ring.push_front(i);
	shop::ring.erase(shop::ring.begin(), shop::ring.begin() + 100);
	shop::ring.resize(150);
	for (int i = 0; i < 100; i++) {
		shop::tree.insert(static_cast<short>(i * 37 % 101));
		shop::ids.insert(i * i);
	}
	shop::pile.push(1);
	shop::pile.push(2);
	KEEP(till);
	till.close(std::vector<int>{10, 20, 50});
	return 1;
}
