/* soak INPUTS RUN SEED COUNT SECONDS: damages the samples in the folder INPUTS until the run has had COUNT inputs, or
 * for SECONDS more if that is not 0. SEED is any word. The folder RUN keeps the counts, and a file for each finding.
 * soak INPUTS FINDING: runs that one again, in this process.
 *
 * A worker runs one input after another. This process watches its time and memory, and replaces it when it dies. */
#include "test/soak/ledger.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)
#define TIME_LIMIT (10 * SECOND) /* of the processor, for one input */
#define IDLE_LIMIT (600 * SECOND)
#define MEMORY_LIMIT (UINT64_C(2) << 30)
#define TURN (SECOND / 10) /* that one sample has at a time */
#define GLANCE (SECOND / 20)
#define SAVE_EVERY (5 * SECOND)

enum {
	EXIT_TROUBLE = 2,
	KEPT_HEAP = 32 << 20,
};

struct soak {
	struct arena arena;
	const char *inputs, *folder, *counts, *log;
	uint64_t seed, count, end;
	struct ledger *ledger;
};

static struct soak soak;

static uint64_t now(clockid_t clock)
{
	struct timespec time = {0};

	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static struct sample *open_sample(const char *name)
{
	struct sample *sample = sample_open(&soak.arena, arena_printf(&soak.arena, "%s/%s", soak.inputs, name));

	if (!sample)
		errx(EXIT_TROUBLE, "%s gives no good report even without damage", name);
	return sample;
}

static bool is_over(void)
{
	return soak.ledger->stopping || soak.ledger->inputs >= soak.count || !ledger_next(soak.ledger);
}

static void take_turn(struct account *account, struct sample *sample)
{
	struct ledger *ledger = soak.ledger;
	uint64_t start = now(CLOCK_PROCESS_CPUTIME_ID), earlier = account->nanoseconds;
	uint64_t seed = map_key(account->name, strlen(account->name)) ^ soak.seed;

	while (account->nanoseconds - earlier < TURN && !ledger->stopping && ledger->inputs < soak.count) {
		damage_choose(sample, seed + account->inputs++, &ledger->damage);
		ledger->inputs++;
		ledger->runs++;
		damage_run(sample, &ledger->damage);
		if (sample->flaw)
			errx(EXIT_FAILURE, "%s", sample->flaw);
		account->nanoseconds = earlier + now(CLOCK_PROCESS_CPUTIME_ID) - start;
	}
}

static _Noreturn void work(void)
{
	static struct sample *samples[MAX_SAMPLES];
	struct ledger *ledger = soak.ledger;
	int log = open(soak.log, O_WRONLY | O_CREAT | O_TRUNC, 0666);

	if (log < 0 || dup2(log, STDERR_FILENO) < 0)
		err(EXIT_TROUBLE, "%s", soak.log);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Fresh pages would be most of a run. */
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP);
	mallopt(M_TRIM_THRESHOLD, 4 * KEPT_HEAP);
	while (!is_over()) {
		struct account *account = ledger->current = ledger_next(ledger);
		struct sample **sample = &samples[account - ledger->accounts];
		ledger->damage.count = 0;
		ledger->runs++;
		if (!*sample)
			*sample = open_sample(account->name);
		take_turn(account, *sample);
	}
	ledger->current = NULL;
	exit(EXIT_SUCCESS); /* where LeakSanitizer looks */
}

/* What the process has in memory that no file backs. */
static uint64_t memory_of(pid_t pid)
{
	char text[256] = "", *rest;

	snprintf(text, sizeof text, "/proc/%d/statm", pid);
	int fd = open(text, O_RDONLY);
	ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof text - 1);
	if (fd >= 0)
		close(fd);
	text[size > 0 ? size : 0] = '\0';
	uint64_t resident = strtoull(text + strcspn(text, " "), &rest, 10);
	uint64_t shared = strtoull(rest, NULL, 10);
	return (resident - shared) * (uint64_t)getpagesize();
}

static void save_counts(void)
{
	if (!ledger_save(soak.ledger, soak.counts))
		err(EXIT_TROUBLE, "%s", soak.counts);
}

/* Waits for the worker's end, and says what was wrong with it, or NULL. */
static const char *supervise(pid_t worker)
{
	uint64_t runs = UINT64_MAX, began = 0, began_on_wall = 0, saved = now(CLOCK_MONOTONIC);
	const char *excess = NULL;
	clockid_t clock = CLOCK_MONOTONIC;
	int status = 0;

	clock_getcpuclockid(worker, &clock);
	while (waitpid(worker, &status, WNOHANG) == 0) {
		uint64_t wall = now(CLOCK_MONOTONIC), used = now(clock);
		if (runs != soak.ledger->runs) {
			runs = soak.ledger->runs;
			began = used;
			began_on_wall = wall;
		}
		if (used > began + TIME_LIMIT || wall > began_on_wall + IDLE_LIMIT)
			excess = "time-out";
		else if (memory_of(worker) > MEMORY_LIMIT)
			excess = "too much memory";
		if (excess)
			kill(worker, SIGABRT); /* a sanitizer says where it was */
		if (soak.end && wall > soak.end)
			soak.ledger->stopping = true;
		if (wall > saved + SAVE_EVERY) {
			save_counts();
			saved = wall;
		}
		nanosleep(&(struct timespec){.tv_nsec = GLANCE}, NULL);
	}
	if (excess || !status)
		return excess;
	return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failure";
}

static void save_finding(const char *what)
{
	struct ledger *ledger = soak.ledger;
	struct account *account = ledger->current;

	if (!account)
		errx(EXIT_FAILURE, "%s at the worker's end; see %s", what, soak.log);
	const char *path = arena_printf(&soak.arena, "%s/%s.%" PRIu64, soak.folder, account->name, account->inputs);
	FILE *file = fopen(path, "we");
	if (!file)
		err(EXIT_TROUBLE, "%s", path);
	fprintf(file, "%s\n", account->name);
	damage_write(&ledger->damage, file);
	fclose(file);
	rename(soak.log, arena_printf(&soak.arena, "%s.log", path));
	printf("%s: %s\n", path, what);
	fflush(stdout);
	account->broken = !ledger->damage.count;
	account->nanoseconds += TURN; /* so that a common fault does not hold up the other samples */
	account->findings++;
	ledger->findings++;
}

static int replay(const char *path)
{
	char name[MAX_SAMPLE_NAME + 1];
	struct damage damage;
	FILE *file = fopen(path, "re");

	if (!file || !fgets(name, sizeof name, file))
		err(EXIT_TROUBLE, "%s", path);
	name[strcspn(name, "\n")] = '\0';
	struct sample *sample = open_sample(name);
	if (!damage_read(sample, file, &damage))
		errx(EXIT_TROUBLE, "%s does not fit the files of %s", path, name);
	fclose(file);
	for (const struct edit *edit = damage.edits; edit < damage.edits + damage.count; edit++)
		printf("%s: %s at %#" PRIx64 "\n", sample->files.at[edit->file]->path, edit->size ? "changed" : "cut",
		       edit->offset);
	fflush(stdout);
	bool reported = damage_run(sample, &damage);
	puts(sample->flaw ? sample->flaw : reported ? "a good report" : "refused");
	return sample->flaw ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void stop(int number)
{
	(void)number;
	soak.ledger->stopping = true;
}

/* Every file of every sample stays open, and a sanitized process would leave a huge core. */
static void set_limits(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 6)
		errx(EXIT_TROUBLE, "usage: soak INPUTS RUN SEED COUNT SECONDS, or soak INPUTS FINDING");
	set_limits();
	soak.inputs = argv[1];
	if (argc == 3)
		return replay(argv[2]);

	uint64_t seconds = strtoull(argv[5], NULL, 10);
	soak.folder = argv[2];
	soak.seed = map_key(argv[3], strlen(argv[3]));
	soak.count = strtoull(argv[4], NULL, 10);
	soak.end = seconds ? now(CLOCK_MONOTONIC) + seconds * SECOND : 0;
	soak.counts = arena_printf(&soak.arena, "%s/counts", soak.folder);
	soak.log = arena_printf(&soak.arena, "%s/log", soak.folder);
	soak.ledger = ledger_open(soak.inputs, soak.counts);
	if (!soak.ledger)
		errx(EXIT_TROUBLE, "%s has no samples", soak.inputs);
	mkdir(soak.folder, 0777);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);

	uint64_t earlier_findings = soak.ledger->findings;
	while (!is_over()) {
		soak.ledger->current = NULL;
		pid_t worker = fork();
		if (worker < 0)
			err(EXIT_TROUBLE, "fork");
		if (!worker)
			work();
		const char *finding = supervise(worker);
		save_counts();
		if (finding)
			save_finding(finding);
	}
	save_counts();
	printf("%" PRIu64 " inputs from %zu samples, %" PRIu64 " findings\n", soak.ledger->inputs, soak.ledger->count,
	       soak.ledger->findings);
	return soak.ledger->findings > earlier_findings;
}
