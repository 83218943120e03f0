#include "hook/worker_requests.h"

#include "core/byte_source.h"
#include "hook/channel.h"
#include "hook/held_memory.h"

#include <unistd.h>

static bool is_secure(const struct process *process)
{
	return !process->auxv.size || process_auxv(process, AT_SECURE) ||
	       process_auxv(process, AT_UID) != process_auxv(process, AT_EUID) ||
	       process_auxv(process, AT_GID) != process_auxv(process, AT_EGID);
}

void request_facts(struct worker *worker)
{
	const struct process *process = worker->process;
	struct request request = {
		.type = REQUEST_CLAIM, .secure = is_secure(process), .number = (uint32_t)process->pid};
	int fd = channel_ask(worker->socket, &request, process->auxv);
	off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);

	if (size < 0)
		return;
	arena_defer_close(worker->arena, fd);
	worker->facts =
		byte_source_load(worker->arena, byte_source_of_file(worker->arena, fd, (uint64_t)size), 0, UINT64_MAX);
}

bool request_memory(struct worker *worker)
{
	int fd = channel_ask(worker->socket, &(struct request){.type = REQUEST_MEMORY}, (struct bytes){0});

	if (fd < 0)
		return false;
	arena_defer_close(worker->arena, fd);
	worker->core->spare = held_memory_open(worker->process, fd);
	return true;
}

/* Two modules can have one path, as after an upgrade. The very string then tells which is meant. */
static const struct module *module_with_path(const struct process *process, const char *path)
{
	const struct module *alike = NULL;

	vec_each (module, &process->modules) {
		if ((*module)->path == path)
			return *module;
		if (!alike && (*module)->path && strcmp((*module)->path, path) == 0)
			alike = *module;
	}
	return alike;
}

int request_file(void *context, enum files_origin origin, const char *path)
{
	const struct worker *worker = context;
	const struct module *module = worker->facts.size ? module_with_path(worker->process, path) : NULL;
	struct request request = {.type = REQUEST_MAPPED, .number = module ? module->start : 0};
	int fd = module ? channel_ask(worker->socket, &request, (struct bytes){0}) : -1;

	(void)origin;
	request.type = REQUEST_OPEN;
	return fd >= 0 ? fd
		       : channel_ask(worker->socket, &request, (struct bytes){(const uint8_t *)path, strlen(path) + 1});
}

void request_add_facts(struct worker *worker, struct report *report)
{
	struct reader reader = reader_of(worker->facts, worker->process->encoding);
	const char *command_line = reader_string(&reader), *cgroup = reader_string(&reader);
	struct map names = {0};

	if (*command_line)
		report->process.command_line = command_line;
	if (*cgroup)
		report->process.cgroup = cgroup;
	while (reader_left(&reader)) {
		uint64_t tid = strtoull(reader_string(&reader), NULL, 10);
		map_put(worker->arena, &names, tid, (void *)reader_string(&reader));
	}
	/* A runtime's name for a thread is the one that its programmer knows. */
	vec_each (thread, &report->threads)
		thread->name = thread->name ?: map_get(&names, (uint32_t)thread->tid);
	if (!worker->facts.size && worker->crash->pid)
		vec_push(worker->arena, &report->warnings,
			 "the process was gone, so its files were looked for by their paths on the host");
}
