// Variables of the kinds that C lacks.
#include "common.h"

struct Base {
	int id;
	static int count;
};

struct Shape : Base {
	long area;
	NOINLINE void draw(const int &scale, Base &&other);
};

enum class Mode : unsigned char {
	Off,
	On = 200
};

void Shape::draw(const int &scale, Base &&other)
{
	Shape copy = *this;
	Mode mode = Mode::On;
	KEEP(&copy);
	KEEP(&mode);
	*null_pointer = scale + other.id;
}

int main()
{
	Shape shape;
	shape.id = 3;
	shape.area = 12;
	shape.draw(5, Base{6});
}
