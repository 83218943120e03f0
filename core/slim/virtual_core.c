#include "core/slim/virtual_core.h"

#include "process/signals.h"

enum {
	MAX_NOTE_SIZE = 4096,
	SIGINFO_SIZE = 128,
	NAME_SIZE = 16,
	ARGUMENTS_SIZE = 80,
};

/* The notes come first, and then each mapping as a segment. */
struct virtual_core {
	struct byte_source bytes;
	struct core_file file;
	struct process *process;
	VEC(uint8_t) notes;
	uint64_t *offsets; /* of the mappings */
};

/* Appends zeros, and returns them. They move with the next call. */
static uint8_t *extend(struct virtual_core *core, size_t size)
{
	for (size_t i = 0; i < size; i++)
		vec_push(core->process->arena, &core->notes, 0);
	return core->notes.at + core->notes.count - size;
}

static void put(const struct virtual_core *core, uint8_t *data, size_t size, uint64_t value)
{
	encode_uint(data, size, core->process->encoding.big_endian, value);
}

static uint8_t *add_note(struct virtual_core *core, uint32_t type, size_t size)
{
	/* The kernel calls its own all that System V did not have, but for these two. */
	const char *owner = type <= NT_AUXV || type == NT_SIGINFO || type == NT_FILE ? "CORE" : "LINUX";
	uint8_t *header = extend(core, sizeof(Elf32_Nhdr) + 8);

	put(core, header, 4, strlen(owner) + 1);
	put(core, header + 4, 4, size);
	put(core, header + 8, 4, type);
	memcpy(header + sizeof(Elf32_Nhdr), owner, strlen(owner) + 1);
	return extend(core, (size + 3) & ~(size_t)3);
}

static void add_copy(struct virtual_core *core, uint32_t type, struct bytes data)
{
	if (data.size)
		memcpy(add_note(core, type, data.size), data.data, data.size);
}

static void add_signal(struct virtual_core *core)
{
	const struct process *process = core->process;
	const struct signal_info *signal = &process->signal;
	uint8_t *note = add_note(core, NT_SIGINFO, SIGINFO_SIZE), *details = note + 8 + process->encoding.word;

	put(core, note, 4, (uint32_t)signals_own_number(process, signal->number));
	put(core, note + signals_code_at(process), 4, (uint32_t)signals_own_code(process, signal->code));
	if (signal->code > 0) {
		put(core, details, process->encoding.word, signal->address);
	} else {
		put(core, details, 4, (uint32_t)signal->sender_pid);
		put(core, details + 4, 4, signal->sender_uid);
	}
}

static void add_thread(struct virtual_core *core, const struct thread *thread)
{
	const struct process *process = core->process;
	bool wide = process->encoding.word == 8;
	size_t registers_at = wide ? 112 : 72;
	uint8_t *status = add_note(core, NT_PRSTATUS, registers_at + thread->general.size), buffer[MAX_NOTE_SIZE];

	put(core, status + 12, 2, (uint32_t)signals_own_number(process, process->signal.number));
	put(core, status + (wide ? 32 : 24), 4, (uint32_t)thread->tid);
	if (thread->general.size)
		memcpy(status + registers_at, thread->general.data, thread->general.size);
	if (thread == process->threads.at && process->signal.detailed)
		add_signal(core);
	for (const struct register_note *note = process->machine->notes; note->type; note++)
		if (note->type != NT_PRSTATUS)
			add_copy(core, note->type, thread_note(process, thread, note->type, buffer, sizeof buffer));
}

static void add_ids(struct virtual_core *core)
{
	const struct process *process = core->process;
	size_t ids_at = (size_t)2 * process->encoding.word, name_at = ids_at + 24;
	uint8_t *note = add_note(core, NT_PRPSINFO, name_at + NAME_SIZE + ARGUMENTS_SIZE);

	put(core, note + ids_at, 4, process->uid);
	put(core, note + ids_at + 8, 4, (uint32_t)process->pid);
	strncpy((char *)note + name_at, process->name ?: "", NAME_SIZE - 1);
	strncpy((char *)note + name_at + NAME_SIZE, process->command_line ?: "", ARGUMENTS_SIZE - 1);
}

static void add_files(struct virtual_core *core)
{
	const struct process *process = core->process;
	size_t word = process->encoding.word, count = 0, names_size = 0;

	vec_each (mapping, &process->memory.mappings) {
		count += mapping->path != NULL;
		names_size += mapping->path ? strlen(mapping->path) + 1 : 0;
	}
	uint8_t *entry = add_note(core, NT_FILE, (2 + 3 * count) * word + names_size);
	char *name = (char *)entry + (2 + 3 * count) * word;
	put(core, entry, word, count);
	put(core, entry + word, word, MEMORY_PAGE_SIZE);
	entry += 2 * word;
	vec_each (mapping, &process->memory.mappings) {
		if (!mapping->path)
			continue;
		put(core, entry, word, mapping->start);
		put(core, entry + word, word, mapping->end);
		put(core, entry + 2 * word, word, mapping->file_offset / MEMORY_PAGE_SIZE);
		entry += 3 * word;
		name = stpcpy(name, mapping->path) + 1;
	}
}

/* No read spans two segments. */
static size_t read_virtual(struct byte_source *bytes, uint64_t offset, void *buffer, size_t size)
{
	const struct virtual_core *core = (struct virtual_core *)bytes;
	struct process *process = core->process;
	size_t below = count_up_to(core->offsets, process->memory.mappings.count, sizeof *core->offsets, offset);

	if (!below) {
		struct bytes part = bytes_slice((struct bytes){core->notes.at, core->notes.count}, offset, size);
		if (part.size)
			memcpy(buffer, part.data, part.size);
		return part.size;
	}
	const struct mapping *mapping = &process->memory.mappings.at[below - 1];
	uint64_t into = offset - core->offsets[below - 1];
	if (into >= mapping->dumped)
		return 0;
	return process->source->read(process->source, mapping, mapping->start + into, buffer,
				     (size_t)min_u64(size, mapping->dumped - into));
}

const struct core_file *virtual_core_of(struct process *process)
{
	struct virtual_core *core = arena_new(process->arena, struct virtual_core);
	size_t count = process->memory.mappings.count;
	struct segment *segments = arena_array(process->arena, count + 1, struct segment);

	core->process = process;
	vec_each (thread, &process->threads)
		add_thread(core, thread);
	if (process->has_ids)
		add_ids(core);
	add_copy(core, NT_AUXV, process->auxv);
	if (process->lists_files)
		add_files(core);

	core->bytes = (struct byte_source){.read = read_virtual, .size = core->notes.count};
	core->offsets = arena_array(process->arena, count, uint64_t);
	segments[0] = (struct segment){.type = PT_NOTE, .file_size = core->notes.count};
	for (size_t i = 0; i < count; i++) {
		const struct mapping *mapping = &process->memory.mappings.at[i];
		core->offsets[i] = core->bytes.size;
		segments[i + 1] = (struct segment){PT_LOAD,
						   mapping->flags,
						   core->bytes.size,
						   mapping->start,
						   mapping->dumped,
						   mapping->end - mapping->start,
						   1};
		core->bytes.size += mapping->dumped;
	}
	core->file = (struct core_file){.bytes = &core->bytes, .segments = {segments, count + 1}};
	return &core->file;
}

uint64_t virtual_core_offset(const struct core_file *core, const struct process *process, const struct mapping *mapping)
{
	return core->segments.at[1 + (mapping - process->memory.mappings.at)].offset;
}
