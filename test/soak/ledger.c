#include "test/soak/ledger.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>

enum {
	NANOSECONDS_PER_MILLISECOND = 1000000
};

static void read_line(struct ledger *ledger, char *line)
{
	char *rest = strchr(line, ' ');

	if (!rest)
		return;
	*rest++ = '\0';
	for (struct account *account = ledger->accounts; account < ledger->accounts + ledger->count; account++) {
		if (strcmp(account->name, line) != 0)
			continue;
		ledger->inputs += account->inputs = strtoull(rest, &rest, 10);
		ledger->findings += account->findings = strtoull(rest, &rest, 10);
		account->nanoseconds = strtoull(rest, &rest, 10) * NANOSECONDS_PER_MILLISECOND;
	}
}

struct ledger *ledger_open(const char *inputs, const char *path)
{
	struct ledger *ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct dirent **entries;
	char line[2 * MAX_SAMPLE_NAME];
	int count = ledger == MAP_FAILED ? -1 : scandir(inputs, &entries, NULL, alphasort);

	if (count < 0)
		return NULL;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		if (*name != '.' && strlen(name) < MAX_SAMPLE_NAME && ledger->count < MAX_SAMPLES)
			memcpy(ledger->accounts[ledger->count++].name, name, strlen(name) + 1);
		free(entries[i]);
	}
	free(entries);
	FILE *file = fopen(path, "re");
	while (file && fgets(line, sizeof line, file))
		read_line(ledger, line);
	if (file)
		fclose(file);
	return ledger->count ? ledger : NULL;
}

bool ledger_save(const struct ledger *ledger, const char *path)
{
	char draft[PATH_MAX];

	snprintf(draft, sizeof draft, "%s.new", path);
	FILE *file = fopen(draft, "we");
	if (!file)
		return false;
	for (const struct account *account = ledger->accounts; account < ledger->accounts + ledger->count; account++)
		fprintf(file, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", account->name, account->inputs,
			account->findings, account->nanoseconds / NANOSECONDS_PER_MILLISECOND);
	return fclose(file) == 0 && rename(draft, path) == 0;
}

struct account *ledger_next(struct ledger *ledger)
{
	struct account *next = NULL;

	for (struct account *account = ledger->accounts; account < ledger->accounts + ledger->count; account++)
		if (!account->broken && (!next || account->nanoseconds < next->nanoseconds))
			next = account;
	return next;
}
