/* A thread-local variable of a function, which only its location can find. */
int main(int count, char **arguments)
{
	static __thread volatile int calls = 40;

	calls += count;
	return *(volatile int *)arguments[count] + calls;
}
