/* libdebuginfod brings curl and a TLS library, which take longer to load than most reports do. So it is loaded for the
 * first question. */
#include "locate/search.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

enum {
	MAX_BUILD_ID_SIZE = 64
};

struct debuginfod {
	debuginfod_client *client; /* NULL if nothing is to be asked */
	bool unreachable;          /* so only the client's cache is left */
	__typeof__(debuginfod_find_executable) *find_executable, *find_debuginfo;
	__typeof__(debuginfod_find_source) *find_source;
};

static void start_client(struct process *process, struct debuginfod *debuginfod)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);

	if (!urls || !*urls) {
		warnings_add(process->warnings,
			     "--debuginfod has no server to ask: " DEBUGINFOD_URLS_ENV_VAR " is empty");
		return;
	}
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	if (!library) {
		warnings_add(process->warnings, "--debuginfod needs libdebuginfod: %s", dlerror());
		return;
	}
	__typeof__(debuginfod_begin) *begin = dlsym(library, "debuginfod_begin");
	void (*end)(void *) = dlsym(library, "debuginfod_end");
	debuginfod->find_executable = dlsym(library, "debuginfod_find_executable");
	debuginfod->find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	debuginfod->find_source = dlsym(library, "debuginfod_find_source");
	debuginfod->client = begin();
	if (!debuginfod->client)
		arena_exhausted(process->arena);
	arena_defer(process->arena, end, debuginfod->client);
}

static struct debuginfod *debuginfod_of(struct process *process)
{
	struct search_state *state = search_state(process);

	if (!state->debuginfod) {
		state->debuginfod = arena_new(process->arena, struct debuginfod);
		start_client(process, state->debuginfod);
	}
	return state->debuginfod;
}

/* Where debuginfod-client-config(7) puts the cache, or NULL. */
static const char *cache_folder(struct arena *arena)
{
	const char *chosen = getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR), *home = getenv("HOME"),
		   *caches = getenv("XDG_CACHE_HOME");
	const char *old = home ? arena_printf(arena, "%s/.debuginfod_client_cache", home) : NULL;

	if (chosen)
		return chosen;
	if (old && access(old, F_OK) == 0)
		return old;
	if (caches && *caches)
		return arena_printf(arena, "%s/debuginfod_client", caches);
	return home ? arena_printf(arena, "%s/.cache/debuginfod_client", home) : NULL;
}

/* The client cannot be told to look only there. */
static bool search_cache(struct search *search, struct bytes build_id, enum search_kind kind)
{
	struct arena *arena = search->process->arena;
	const char *folder = cache_folder(arena);

	return folder && search_at(search, FILES_HOST, "%s/%s/%s", folder, elf_build_id_text(arena, build_id),
				   kind == SEARCH_BINARY ? "executable" : "debuginfo");
}

/* The client checks nothing, and would give a bad file from its cache for ever. */
static bool take_answer(struct search *search, struct bytes build_id, const char *path)
{
	struct process *process = search->process;

	if (search_at(search, FILES_HOST, "%s", path))
		return true;
	warnings_add(process->warnings, "debuginfod's answer for build ID %s is of no use (%s)%s",
		     elf_build_id_text(process->arena, build_id),
		     search->failure ?: "another build, or a part of the file",
		     unlink(path) == 0 ? ", and was removed from its cache" : "");
	return false;
}

bool search_servers(struct search *search, struct bytes build_id, enum search_kind kind)
{
	struct process *process = search->process;
	char *path = NULL;

	if (!files_of(process)->debuginfod || !build_id.size || build_id.size > MAX_BUILD_ID_SIZE)
		return false;
	struct debuginfod *debuginfod = debuginfod_of(process);
	if (!debuginfod->client)
		return debuginfod->unreachable && search_cache(search, build_id, kind);
	int result = (kind == SEARCH_BINARY ? debuginfod->find_executable : debuginfod->find_debuginfo)(
		debuginfod->client, build_id.data, (int)build_id.size, &path);
	if (result >= 0) {
		close(result);
		arena_defer(process->arena, free, path);
		return take_answer(search, build_id, path);
	}
	if (result != -ENOENT)
		warnings_add(process->warnings, "asking debuginfod failed: %s", strerror(-result));
	/* Each further module would wait as long again. */
	debuginfod->unreachable = result == -ETIME || result == -EHOSTUNREACH || result == -ECONNREFUSED;
	if (debuginfod->unreachable)
		debuginfod->client = NULL;
	return false;
}

const char *search_source(struct process *process, struct bytes build_id, const char *path)
{
	char *copy = NULL;

	if (!files_of(process)->debuginfod || !build_id.size || build_id.size > MAX_BUILD_ID_SIZE || *path != '/')
		return NULL;
	struct debuginfod *debuginfod = debuginfod_of(process);
	int fd = debuginfod->client
			 ? debuginfod->find_source(debuginfod->client, build_id.data, (int)build_id.size, path, &copy)
			 : -1;
	if (fd < 0)
		return NULL;
	close(fd);
	arena_defer(process->arena, free, copy);
	return copy;
}
