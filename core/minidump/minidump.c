/* A minidump of a Linux process as a source. Breakpad's has copies of files in /proc. Crashpad's has none. */
#include "core/minidump/minidump.h"

#include "base/text.h"
#include "core/magic.h"
#include "core/source_kind.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	PLATFORM_AT = 20,
	LAST_WINDOWS = 3,
	MACOS = 0x8101,
	IOS = 0x8102,
	LINUX = 0x8201,
	ANDROID = 0x8203,
	MISC_HAS_PID = 1,
};

static bool check_platform(struct container *container, struct error *error)
{
	struct reader system = container_read(container, STREAM_SYSTEM);

	reader_seek(&system, PLATFORM_AT);
	uint32_t platform = reader_u32(&system);
	if (system.failed)
		return container_find(container, STREAM_LINUX_MAPS).size ||
		       container_find(container, STREAM_LINUX_STATUS).size ||
		       error_set(error, "the minidump is truncated or damaged before it names its system");
	if (platform == LINUX || platform == ANDROID)
		return true;
	return error_set(error, "a minidump of a process on %s; corewalk reads only those of Linux",
			 platform <= LAST_WINDOWS ? "Windows"
			 : platform == MACOS      ? "macOS"
			 : platform == IOS        ? "iOS"
						  : "another system");
}

/* What follows the key in the copy of /proc/PID/status, if its line is whole. */
static const char *status_field(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line && strchr(line + 1, '\n') ? line + strlen(key) : NULL;
}

static void add_ids(struct container *container, struct process *process)
{
	const char *status = (const char *)container_read(container, STREAM_LINUX_STATUS).bytes.data;
	const char *name = status_field(status, "Name:\t"), *pid = status_field(status, "\nPid:\t"),
		   *uid = status_field(status, "\nUid:\t");
	struct reader misc = container_read(container, STREAM_MISC);

	reader_skip(&misc, 4);
	bool misc_has_pid = reader_u32(&misc) & MISC_HAS_PID;
	process->pid = (int32_t)(misc_has_pid ? reader_u32(&misc) : pid ? strtoul(pid, NULL, 10) : 0);
	process->has_ids = process->pid > 0;
	process->uid = uid ? (uint32_t)strtoul(uid, NULL, 10) : PROCESS_NO_UID;
	process->name = name ? arena_string(process->arena, name, strcspn(name, "\n")) : NULL;
	vec_each (thread, &process->threads)
		if (thread->tid == process->pid && !process->name)
			process->name = thread->name;

	struct bytes arguments = container_read(container, STREAM_LINUX_COMMAND_LINE).bytes;
	char *line = (char *)arguments.data;
	while (arguments.size && !line[arguments.size - 1])
		arguments.size--;
	for (size_t i = 0; i < arguments.size; i++)
		if (!line[i])
			line[i] = ' ';
	process->command_line = arguments.size ? line : NULL;
}

static bool describe(struct process_source *source, struct process *process, struct error *error)
{
	struct minidump *dump = (struct minidump *)source;
	struct container *container = &dump->container;

	*dump = (struct minidump){.source = *source, .container = {process->arena, container->bytes}};
	if (!container_open(container, error) || !check_platform(container, error) ||
	    !minidump_add_threads(dump, process, error))
		return false;
	add_ids(container, process);
	process->auxv = container_read(container, STREAM_LINUX_AUXV).bytes;
	minidump_add_mappings(dump, process);
	process->lists_files = true;
	source->size = container->bytes->size;
	source->library_folders = machines_library_folders(dump->layout);
	process->missing_size = container->promised - min_u64(container->promised, source->size);
	if (process->missing_size)
		warnings_add(process->warnings,
			     "the minidump is truncated: at least %" PRIu64 " of %" PRIu64 " bytes are missing",
			     process->missing_size, container->promised);
	return true;
}

static size_t read_note(struct process_source *source, const struct thread *thread, uint32_t type, void *buffer,
			size_t size)
{
	const struct minidump *dump = (struct minidump *)source;
	struct bytes note =
		bytes_slice(machines_note(dump->layout, dump->contexts.at[thread->first_note], type), 0, size);

	if (note.size)
		memcpy(buffer, note.data, note.size);
	return note.size;
}

static struct process_source *open_minidump(struct arena *arena, const struct source_request *request)
{
	uint8_t start[MAGIC_SIZE];

	if (!request->bytes ||
	    !magic_is_minidump((struct bytes){start, request->bytes->read(request->bytes, 0, start, sizeof start)}))
		return NULL;
	struct minidump *dump = arena_new(arena, struct minidump);
	dump->source = (struct process_source){.describe = describe,
					       .add_modules = minidump_add_modules,
					       .read = minidump_read,
					       .explain = minidump_explain,
					       .read_note = read_note,
					       .is_scattered = true};
	dump->container.bytes = request->bytes;
	return &dump->source;
}

const struct source_kind source_minidump = {open_minidump};
