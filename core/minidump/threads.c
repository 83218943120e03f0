#include "core/minidump/minidump.h"

#include "base/limits.h"
#include "process/signals.h"

enum {
	THREAD_SIZE = 48,
	THREAD_POINTER_AT = 16,
	THREAD_NAME_SIZE = 12,
	EXCEPTION_CODE_AT = 8,
	EXCEPTION_ADDRESS_AT = 24,
	EXCEPTION_CONTEXT_AT = 160,
	LAST_SIGNAL = 64, /* a dump that was asked for has -1 */
};

static struct bytes read_context(struct minidump *dump, struct reader *reader)
{
	struct minidump_place place = container_place(&dump->container, reader);

	place.size = min_u64(place.size, CONTEXT_MAX_SIZE);
	return container_load(&dump->container, place);
}

/* Breakpad long wrote 0 for every si_code, so there it does not prove that a process sent the signal. The sender's IDs
 * overlay the address, unless the writer has left that 0. */
static void read_signal(struct minidump *dump, struct process *process, struct reader *exception)
{
	reader_seek(exception, EXCEPTION_CODE_AT);
	uint32_t number = reader_u32(exception);
	int32_t code = (int32_t)reader_u32(exception);
	reader_seek(exception, EXCEPTION_ADDRESS_AT);
	uint64_t address = reader_u64(exception);

	process->signal_lost = exception->failed;
	if (exception->failed || number > LAST_SIGNAL)
		return;
	process->signal = (struct signal_info){.number = (int32_t)number};
	if (number && (code > 0 || (address && (code || container_find(&dump->container, STREAM_CRASHPAD).size))))
		process->signal = (struct signal_info){.number = (int32_t)number,
						       .detailed = true,
						       .code = code,
						       .address = address,
						       .sender_pid = (int32_t)address,
						       .sender_uid = (uint32_t)(address >> 32),
						       .system_call = -1};
}

static void set_registers(struct minidump *dump, struct process *process, struct thread *thread, struct bytes context,
			  uint64_t pointer)
{
	const struct context_layout *layout = machines_layout(context);

	if (layout && !dump->layout) {
		struct elf_header header = machines_header(layout);
		dump->layout = layout;
		process_set_machine(process, &header);
	}
	thread->first_note = dump->contexts.count;
	vec_push(process->arena, &dump->contexts, layout && layout == dump->layout ? context : (struct bytes){0});
	if (layout && layout == dump->layout)
		machines_set_general(process, layout, context, pointer, thread);
	else
		thread->absence = "the minidump's registers for this thread are cut off or damaged";
}

static void add_names(struct minidump *dump, struct process *process)
{
	struct container_list names = container_list(&dump->container, STREAM_THREAD_NAMES, THREAD_NAME_SIZE);
	struct map by_id = {0};

	vec_each (thread, &process->threads)
		map_put(process->arena, &by_id, (uint32_t)thread->tid, thread);
	for (size_t i = 0; i < min_u64(names.count, process->threads.count); i++) {
		struct reader entry = container_entry(&names, i);
		struct thread *thread = map_get(&by_id, reader_u32(&entry));
		if (thread)
			thread->name = container_string(&dump->container, reader_u64(&entry));
	}
}

bool minidump_add_threads(struct minidump *dump, struct process *process, struct error *error)
{
	struct container_list list = container_list(&dump->container, STREAM_THREADS, THREAD_SIZE);
	struct reader exception = container_read(&dump->container, STREAM_EXCEPTION);
	int32_t crashed = (int32_t)reader_u32(&exception);

	if (list.count > LIMIT_THREADS)
		return error_set(error, "the minidump has more threads than the limit of %d", LIMIT_THREADS);
	if (container_find(&dump->container, STREAM_EXCEPTION).size)
		read_signal(dump, process, &exception);
	/* The list may have the crashed thread as it stood in its handler. The exception has it at the fault. */
	reader_seek(&exception, EXCEPTION_CONTEXT_AT);
	struct bytes at_fault = read_context(dump, &exception);
	bool found = false;
	for (size_t i = 0; i < list.count; i++) {
		struct reader entry = container_entry(&list, i);
		struct thread thread = {.tid = (int32_t)reader_u32(&entry)};
		reader_seek(&entry, THREAD_POINTER_AT);
		uint64_t pointer = reader_u64(&entry), stack = reader_u64(&entry);
		minidump_add_range(dump, stack, container_place(&dump->container, &entry), PF_W);
		struct bytes context = read_context(dump, &entry);
		bool leads = thread.tid == crashed && !found;
		set_registers(dump, process, &thread, leads && machines_layout(at_fault) ? at_fault : context, pointer);
		vec_push(process->arena, &process->threads, thread);
		if (leads) {
			memmove(process->threads.at + 1, process->threads.at, i * sizeof thread);
			process->threads.at[0] = thread;
			found = true;
		}
	}
	if (!found && process->signal.number) {
		struct thread thread = {.tid = crashed};
		set_registers(dump, process, &thread, at_fault, 0);
		vec_push(process->arena, &process->threads, thread);
		memmove(process->threads.at + 1, process->threads.at, list.count * sizeof thread);
		process->threads.at[0] = thread;
	}
	if (!dump->layout)
		return error_set(
			error,
			dump->container.promised > dump->container.bytes->size
				? "the minidump is truncated before its first thread's registers"
				: "the minidump has no registers of a processor that corewalk reads minidumps for");
	add_names(dump, process);
	return true;
}
