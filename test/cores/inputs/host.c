/* Loads the library that argv[1] names, and crashes in a function that the library calls back.
 * argv[2] may ask for something odd first. */
#include "common.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

enum {
	PAGE = 4096
};

static NOINLINE int called_back(int value)
{
	*null_pointer = value; /* @called_back */
	return value;
}

static const char *copy_to_memfd(const char *path)
{
	static char name[32];
	int fd = memfd_create("plugin", 0);

	sendfile(fd, open(path, O_RDONLY), NULL, 1 << 30);
	snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
	return name;
}

/* Leaves the page where it is, but in no file. */
static void make_anonymous(void *code)
{
	char *page = (char *)((size_t)code / PAGE * PAGE);
	char *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(copy, page, PAGE);
	mprotect(copy, PAGE, PROT_READ | PROT_EXEC);
	mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page);
}

int main(int argc, char **argv)
{
	const char *oddity = argc > 2 ? argv[2] : "";
	void *library = dlopen(strcmp(oddity, "memfd") == 0 ? copy_to_memfd(argv[1]) : argv[1], RTLD_NOW);
	int (*enter)(int (*)(int)) = dlsym(library, "plugin_enter");

	if (strcmp(oddity, "unlink") == 0)
		unlink(argv[1]);
	if (strcmp(oddity, "move") == 0)
		make_anonymous(enter);
	for (int i = 3; i < argc; i++) /* files to map as data */
		KEEP(mmap(NULL, 1 << 16, PROT_READ, MAP_PRIVATE, open(argv[i], O_RDONLY), 0));
	int result = enter(called_back); /* @main */
	KEEP(result);
	return result;
}
