/* The first process of a guest. For each line "PROGRAM WAY" of /jobs it runs the program and prints its core:
 * "=core PROGRAM WAY SIZE", a line "=OFFSET:HEX" for each block that is not all zeros, and "=end BLOCKS". */
#include <stdio.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void print_core(const char *program, const char *way)
{
	static const unsigned char empty[32];
	unsigned char block[sizeof empty];
	FILE *core = fopen("/core", "r");
	long blocks = 0;

	if (!core)
		return;
	fseek(core, 0, SEEK_END);
	printf("\n=core %s %s %ld\n", program, way, ftell(core));
	rewind(core);
	for (size_t at = 0, size; (size = fread(block, 1, sizeof block, core)); at += size) {
		if (memcmp(block, empty, size) == 0)
			continue;
		printf("=%zx:", at);
		for (size_t i = 0; i < size; i++)
			printf("%02x", block[i]);
		printf("\n");
		blocks++;
	}
	printf("=end %ld\n", blocks);
	fflush(stdout);
	fclose(core);
	remove("/core");
}

int main(void)
{
	const struct rlimit unlimited = {RLIM_INFINITY, RLIM_INFINITY};
	FILE *jobs = fopen("/jobs", "r");
	char program[64], way[64], *no_variables[] = {NULL};

	setrlimit(RLIMIT_CORE, &unlimited);
	while (jobs && fscanf(jobs, "%63s %63s", program, way) == 2) {
		if (fork() == 0) {
			execle(program, program, way, NULL, no_variables);
			_exit(1);
		}
		wait(NULL);
		print_core(program, way);
	}
	tcdrain(STDOUT_FILENO);
	sleep(1);
	return reboot(RB_AUTOBOOT);
}
