#include "core/notes.h"

#include "base/limits.h"
#include "process/machines.h"
#include "process/process.h"
#include "process/signals.h"

#include <inttypes.h>

enum {
	NOTE_HEADER_SIZE = 12,
	OWNER_MAX_SIZE = 8,
	PRSTATUS_SIGNAL_AT = 12,
	PRSTATUS_MAX_SIZE = 2048,
	SIGINFO_SIZE = 128,
	AUXV_MAX_SIZE = 4096,
	NAME_SIZE = 16,
	ARGUMENTS_SIZE = 80,
};

/* The part of the core that was read last. One read covers the notes of a thread that matter. */
struct window {
	struct byte_source *source;
	uint64_t offset;
	size_t size;
	uint8_t data[PRSTATUS_MAX_SIZE];
};

static struct bytes window_view(struct window *window, uint64_t offset, size_t size)
{
	size = (size_t)min_u64(size, sizeof window->data);
	if (offset < window->offset || offset - window->offset > window->size ||
	    size > window->size - (offset - window->offset)) {
		window->offset = offset;
		window->size = window->source->read(window->source, offset, window->data, sizeof window->data);
	}
	return bytes_slice((struct bytes){window->data, window->size}, offset - window->offset, size);
}

static void complete_flags(struct process *process, size_t status_size)
{
	const struct machine *machine = process->machine;
	struct elf_header header = process->header;

	if (!machine || !machine->flags_mask || status_size != machine->flagged_status_size)
		return;
	header.flags |= machine->flags_mask;
	process_set_machine(process, &header);
}

static bool read_status(struct core_file *core, struct process *process, struct bytes data)
{
	const struct other_machine *other = machines_other(process);
	bool wide = process->encoding.word == 8;
	size_t saved = other && other->packs_words ? 2 : 0; /* the padding behind pr_cursig */
	struct reader reader = reader_at(data, PRSTATUS_SIGNAL_AT, process->encoding);
	int32_t signal = signals_common_number(process, reader_u16(&reader));

	reader_seek(&reader, (wide ? 32 : 24) - saved);
	struct thread thread = {.tid = (int32_t)reader_u32(&reader), .first_note = core->thread_notes.count};
	if (reader.failed)
		return false;
	if (!process->threads.count)
		complete_flags(process, data.size);
	struct bytes general = bytes_slice(data, (wide ? 112 : 72) - saved, UINT64_MAX);
	thread.general = (struct bytes){arena_copy(process->arena, general.data, general.size), general.size};
	if (!process->threads.count && !process->signal.detailed)
		process->signal.number = signal;
	/* The kernel puts the thread with the signal first. Newer releases of qemu-user leave it in its place. */
	if (process->threads.count && !process->signal.number && signals_dumps_core(signal)) {
		process->signal.number = signal;
		core->signalled = process->threads.count;
	}
	vec_push(process->arena, &process->threads, thread);
	return true;
}

/* The size tells the three layouts apart: 64-bit, and 32-bit with IDs of 16 or of 32 bits. */
static bool read_process(struct process *process, struct bytes data)
{
	size_t id_size = data.size == 124 ? 2 : 4;
	struct reader reader = reader_at(data, (uint64_t)2 * process->encoding.word, process->encoding);
	uint32_t uid = (uint32_t)reader_uint(&reader, id_size);

	reader_skip(&reader, id_size);
	int32_t pid = (int32_t)reader_u32(&reader);
	reader_skip(&reader, 12); /* the parent, the group and the session */
	struct bytes name = reader_bytes(&reader, NAME_SIZE), arguments = reader_bytes(&reader, ARGUMENTS_SIZE);
	if (reader.failed)
		return false;

	char *command_line = arena_string(process->arena, (const char *)arguments.data, arguments.size);
	for (size_t length = strlen(command_line); length && command_line[length - 1] == ' '; length--)
		command_line[length - 1] = '\0';
	process->has_ids = true;
	process->pid = pid;
	process->uid = uid;
	process->name = arena_string(process->arena, (const char *)name.data, name.size);
	process->command_line = command_line;
	return true;
}

/* gcore writes one for each thread, and the first is that of the thread with the signal. */
static bool read_signal(struct process *process, struct bytes data)
{
	struct signal_info signal;

	if (!signals_parse(data, process, &signal))
		return false;
	if (process->threads.count == 1 && signal.number == process->signal.number)
		process->signal = signal;
	return true;
}

static bool read_files(struct core_file *core, struct process *process, struct bytes data)
{
	struct reader ranges = reader_of(data, process->encoding);
	uint64_t count = reader_word(&ranges), unit = reader_word(&ranges);
	uint64_t entry_size = (uint64_t)3 * process->encoding.word;

	if (ranges.failed || count > reader_left(&ranges) / entry_size)
		return false;
	struct reader names = reader_at(data, ranges.offset + count * entry_size, process->encoding);
	for (uint64_t i = 0; i < count; i++) {
		struct mapped_file file;
		file.start = reader_word(&ranges);
		file.end = reader_word(&ranges);
		file.offset = reader_word(&ranges) * unit;
		file.path = reader_string(&names);
		if (names.failed)
			return false;
		if (file.start < file.end)
			vec_push(process->arena, &core->files, file);
	}
	return true;
}

/* Returns false if the note is malformed. */
static bool read_note(struct core_file *core, struct process *process, struct window *window, struct note note)
{
	switch (note.type) {
	case NT_PRSTATUS:
		return read_status(core, process, window_view(window, note.offset, note.size));
	case NT_PRPSINFO:
		return read_process(process, window_view(window, note.offset, note.size));
	case NT_SIGINFO:
		return read_signal(process, window_view(window, note.offset, (size_t)min_u64(note.size, SIGINFO_SIZE)));
	case NT_AUXV:
		if (!process->auxv.size)
			process->auxv = byte_source_load(process->arena, core->bytes, note.offset,
							 min_u64(note.size, AUXV_MAX_SIZE));
		return true;
	case NT_FILE:
		return core->files.count ||
		       (note.size <= LIMIT_NOTE_SIZE &&
			read_files(core, process,
				   byte_source_load(process->arena, core->bytes, note.offset, note.size)));
	default:
		if (process->threads.count) {
			vec_push(process->arena, &core->thread_notes, note);
			vec_last(&process->threads)->note_count++;
		}
		return true;
	}
}

static bool is_kernels(struct bytes owner)
{
	return bytes_equal(owner, (struct bytes){(const uint8_t *)"CORE", 5}) ||
	       bytes_equal(owner, (struct bytes){(const uint8_t *)"LINUX", 6});
}

static uint64_t padded(uint32_t size)
{
	return ((uint64_t)size + 3) & ~(uint64_t)3;
}

static bool read_segment(struct core_file *core, struct process *process, struct window *window,
			 const struct segment *segment, struct error *error)
{
	for (uint64_t at = 0; at + NOTE_HEADER_SIZE <= segment->file_size;) {
		uint64_t offset = segment->offset + at;
		struct reader reader =
			reader_of(window_view(window, offset, NOTE_HEADER_SIZE + OWNER_MAX_SIZE), process->encoding);
		uint32_t owner_size = reader_u32(&reader);
		struct note note = {.size = reader_u32(&reader)};
		note.type = reader_u32(&reader);
		note.offset = offset + NOTE_HEADER_SIZE + padded(owner_size);
		if (reader.failed || (!owner_size && !note.size))
			break; /* truncation has a warning of its own, and zeros are padding */
		if (note.offset - segment->offset + note.size > segment->file_size) {
			warnings_add(process->warnings,
				     "the note at offset 0x%" PRIx64 " is damaged, and those behind it are lost",
				     offset);
			break;
		}
		if (is_kernels(reader_bytes(&reader, owner_size)) && !read_note(core, process, window, note))
			warnings_add(process->warnings,
				     "the note of type 0x%" PRIx32 " at offset 0x%" PRIx64 " is damaged or cut short",
				     note.type, offset);
		if (process->threads.count > LIMIT_THREADS)
			return error_set(error, "the core has more threads than the limit of %d", LIMIT_THREADS);
		at = note.offset - segment->offset + padded(note.size);
	}
	return true;
}

bool notes_read(struct core_file *core, struct process *process, struct error *error)
{
	struct window window = {.source = core->bytes};
	uint64_t read_up_to = 0;

	vec_each (segment, &core->segments) {
		/* Segments that name the same notes again would multiply the work. */
		if (segment->type != PT_NOTE || segment->offset < read_up_to || segment->offset >= core->bytes->size)
			continue;
		if (!read_segment(core, process, &window, segment, error))
			return false;
		read_up_to = segment->offset + min_u64(segment->file_size, core->bytes->size);
	}
	if (core->signalled && core->signalled < process->threads.count) {
		struct thread first = process->threads.at[0];
		process->threads.at[0] = process->threads.at[core->signalled];
		process->threads.at[core->signalled] = first;
	}
	return true;
}
