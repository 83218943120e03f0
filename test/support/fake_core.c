#include "test/support/fake_core.h"

#include "arch/arch.h"
#include "core/elf_core.h"
#include "elf/image.h"
#include "locate/locate.h"

enum {
	PAGE = 4096
};

static struct blob new_blob(const struct fake_core *fake)
{
	return (struct blob){.arena = fake->arena, .encoding = fake->encoding};
}

struct fake_core *fake_core_new(struct arena *arena, uint16_t elf_machine, struct encoding encoding)
{
	struct fake_core *fake = arena_new(arena, struct fake_core);

	*fake = (struct fake_core){
		.arena = arena, .elf_machine = elf_machine, .encoding = encoding, .warnings.arena = arena};
	fake->notes = new_blob(fake);
	return fake;
}

struct fake_core *fake_core_x86_64(struct arena *arena)
{
	return fake_core_new(arena, EM_X86_64, (struct encoding){.word = 8});
}

static void add_note(struct blob *notes, uint32_t type, struct bytes data)
{
	blob_uint(notes, sizeof "CORE", 4);
	blob_uint(notes, data.size, 4);
	blob_uint(notes, type, 4);
	blob_string(notes, "CORE");
	blob_align(notes, 4);
	blob_add(notes, data.data, data.size);
	blob_align(notes, 4);
}

void fake_core_note(struct fake_core *fake, uint32_t type, struct bytes data)
{
	add_note(&fake->notes, type, data);
}

void fake_core_raw_thread(struct fake_core *fake, int32_t tid, int signal, struct bytes general)
{
	struct blob status = new_blob(fake);
	bool wide = fake->encoding.word == 8;

	blob_set(&status, 12, (uint64_t)signal, 2);
	blob_set(&status, wide ? 32 : 24, (uint32_t)tid, 4);
	blob_pad(&status, wide ? 112 : 72);
	blob_add(&status, general.data, general.size);
	fake_core_note(fake, NT_PRSTATUS, blob_contents(&status));
}

void fake_core_thread(struct fake_core *fake, int32_t tid, int signal, const struct registers *registers)
{
	const struct machine *machine =
		arch_find_machine(&(struct elf_header){.machine = fake->elf_machine, .encoding = fake->encoding});
	struct blob general = new_blob(fake);

	for (const struct register_run *run = machine->notes->runs; run->count; run++) {
		for (int i = 0; i < run->count; i++) {
			uint64_t value = run->number == REGISTER_PC ? registers->pc
					 : run->number == REGISTER_STATUS
						 ? (registers->alternate_mode ? machine->mode_status_bit : 0)
						 : registers->value[run->number + i];
			int offset = run->offset + i * (run->stride ? run->stride : run->size);
			blob_set(&general, (size_t)offset, value, run->size);
		}
	}
	fake_core_raw_thread(fake, tid, signal, blob_contents(&general));
}

struct blob *fake_core_map(struct fake_core *fake, uint64_t address, uint64_t size, uint32_t flags)
{
	struct blob *contents = arena_new(fake->arena, struct blob);

	*contents = new_blob(fake);
	vec_push(fake->arena, &fake->segments, (struct fake_segment){address, size, flags, contents});
	return contents;
}

void fake_core_file(struct fake_core *fake, uint64_t start, uint64_t end, uint64_t offset, const char *path)
{
	vec_push(fake->arena, &fake->files, (struct mapped_file){start, end, offset, path});
}

bool fake_core_load(struct fake_core *fake, const char *path, uint64_t bias)
{
	int fd = files_open_regular(NULL, path);
	const struct image *image = fd < 0 ? NULL : image_from_file(fake->arena, fd, path);

	if (!image)
		return false;
	vec_each (segment, &image->segments) {
		if (segment->type != PT_LOAD)
			continue;
		uint64_t start = bias + segment->address / PAGE * PAGE;
		uint64_t end = bias + (segment->address + segment->file_size + PAGE - 1) / PAGE * PAGE;
		fake_core_map(fake, start, end - start, segment->flags);
		fake_core_file(fake, start, end, segment->offset / PAGE * PAGE, path);
	}
	return true;
}

static struct blob all_notes(const struct fake_core *fake)
{
	struct blob notes = new_blob(fake), files = new_blob(fake);

	blob_add(&notes, fake->notes.bytes.at, fake->notes.bytes.count);
	blob_word(&files, fake->files.count);
	blob_word(&files, PAGE);
	vec_each (file, &fake->files) {
		blob_word(&files, file->start);
		blob_word(&files, file->end);
		blob_word(&files, file->offset / PAGE);
	}
	vec_each (file, &fake->files)
		blob_string(&files, file->path);
	if (fake->files.count)
		add_note(&notes, NT_FILE, blob_contents(&files));
	return notes;
}

static void add_program_header(struct blob *file, const struct segment *segment)
{
	blob_uint(file, segment->type, 4);
	if (file->encoding.word == 8)
		blob_uint(file, segment->flags, 4);
	blob_word(file, segment->offset);
	blob_word(file, segment->address);
	blob_word(file, 0);
	blob_word(file, segment->file_size);
	blob_word(file, segment->memory_size);
	if (file->encoding.word == 4)
		blob_uint(file, segment->flags, 4);
	blob_word(file, 1);
}

struct bytes fake_core_bytes(struct fake_core *fake)
{
	struct blob file = new_blob(fake), notes = all_notes(fake);
	bool wide = fake->encoding.word == 8;
	size_t header_size = wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), count = fake->segments.count + 1;
	uint64_t offset = header_size + count * elf_segment_size(fake->encoding);

	BLOB_BYTES(&file, 0x7f, 'E', 'L', 'F', wide ? ELFCLASS64 : ELFCLASS32,
		   fake->encoding.big_endian ? ELFDATA2MSB : ELFDATA2LSB, 1);
	blob_set(&file, EI_NIDENT, ET_CORE, 2);
	blob_uint(&file, fake->elf_machine, 2);
	blob_uint(&file, EV_CURRENT, 4);
	blob_word(&file, 0);
	blob_word(&file, header_size);
	size_t sections_field = file.bytes.count;
	blob_word(&file, 0);
	blob_uint(&file, 0, 4);
	blob_uint(&file, header_size, 2);
	blob_uint(&file, elf_segment_size(fake->encoding), 2);
	blob_uint(&file, min_u64(count, PN_XNUM), 2);
	blob_pad(&file, header_size);

	add_program_header(&file, &(struct segment){.type = PT_NOTE, .offset = offset, .file_size = notes.bytes.count});
	offset += notes.bytes.count;
	vec_each (segment, &fake->segments) {
		size_t dumped = segment->contents->bytes.count;
		add_program_header(&file, &(struct segment){PT_LOAD, segment->flags, offset, segment->address, dumped,
							    segment->size, 1});
		offset += dumped;
	}
	blob_add(&file, notes.bytes.at, notes.bytes.count);
	vec_each (segment, &fake->segments)
		blob_add(&file, segment->contents->bytes.at, segment->contents->bytes.count);
	if (count >= PN_XNUM) {
		size_t section = file.bytes.count;
		blob_set(&file, sections_field, section, fake->encoding.word);
		blob_pad(&file, section + (wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)));
		blob_set(&file, section + (wide ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info)), count,
			 4);
	}
	return blob_contents(&file);
}

struct process *fake_core_open_bytes(struct fake_core *fake, struct bytes bytes)
{
	return process_open(fake->arena, elf_core_source(fake->arena, byte_source_of_bytes(fake->arena, bytes)),
			    &(struct process_options){.find_machine = arch_find_machine,
						      .locator = locate_start(fake->arena, &(struct files){0})},
			    &fake->warnings, &fake->error);
}

struct process *fake_core_open(struct fake_core *fake)
{
	return fake_core_open_bytes(fake, fake_core_bytes(fake));
}
