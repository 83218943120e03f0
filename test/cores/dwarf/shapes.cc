// Every place where a function can stand: in namespaces, in classes, in another function, in a template.
#include "shapes.h"

namespace outer
{
namespace
{
ALWAYS_INLINE int hidden(int value)
{
	int result = shared(value, poke); /* @outer::(anonymous namespace)::hidden */
	KEEP(result);
	return result;
}
} // namespace

template <typename Call> NOINLINE int apply(Call call, int value)
{
	int result = call(value);
	KEEP(result);
	return result;
}

struct Shape {
	int sides;
	__attribute__((always_inline)) int area(int scale)
	{
		struct Local {
			static NOINLINE int measure(int size)
			{
				return hidden(size) * 7;
			}
		};
		int total = 0;
		for (int i = 0; i < sides; i++)
			total += apply([&](int step) { return Local::measure(step * scale) + total; }, i);
		return total;
	}
};
} // namespace outer

extern "C" int run(int count)
{
	outer::Shape shape = {count};
	return shape.area(count + 2) + 1;
}
