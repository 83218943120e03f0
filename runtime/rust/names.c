#include "runtime/rust/names.h"

#include "elf/image.h"

enum {
	MAX_STORAGE_SIZE = 16 << 10,
	MAX_NAME_LENGTH = 256,
	MAX_REFERENCES = 1 << 20,
	COUNTS_WORDS = 2, /* of an Arc, before what it holds */
	INNER_WORDS = 4,  /* a name, an ID, and in some releases a tag: in any order */
};

/* What the Thread in a thread's storage points to. */
struct inner {
	const char *name;
	uint64_t id;
};

static bool has_text(const struct section *section, const char *text)
{
	return section && section->stored.size &&
	       memmem(section->stored.data, section->stored.size, text, strlen(text));
}

uint64_t rust_storage_size(struct process *process)
{
	const struct image *image = process->executable ? module_image(process, process->executable) : NULL;

	for (size_t i = 0; image && i < image->segments.count; i++) {
		const struct segment *segment = &image->segments.at[i];
		/* Distributions strip the compiler's name. Rust's start-up code guards the stack with these. */
		if (segment->type == PT_TLS && (has_text(image_section(image, ".comment"), "rustc") ||
						(has_text(image_section(image, ".dynstr"), "sigaltstack") &&
						 has_text(image_section(image, ".dynstr"), "pthread_getattr_np"))))
			return min_u64(segment->memory_size + segment->alignment, MAX_STORAGE_SIZE);
	}
	return 0;
}

static uint64_t word_at(struct process *process, uint64_t address, uint64_t index)
{
	uint64_t value;

	return memory_word(process, address + index * process->encoding.word, &value) ? value : 0;
}

/* A CString's length counts its NUL. */
static const char *read_name(struct process *process, uint64_t address, uint64_t size)
{
	const char *name = size > 1 && size <= MAX_NAME_LENGTH ? memory_string(process, address, (size_t)size) : NULL;

	return name && strlen(name) + 1 == size ? name : NULL;
}

static bool read_inner(struct process *process, uint64_t arc, struct inner *inner)
{
	uint64_t strong = word_at(process, arc, 0), words[INNER_WORDS];

	if (!strong || strong > MAX_REFERENCES || word_at(process, arc, 1) != 1)
		return false;
	for (size_t i = 0; i < INNER_WORDS; i++)
		words[i] = word_at(process, arc, COUNTS_WORDS + i);
	for (size_t i = 0; i + 1 < INNER_WORDS; i++) {
		inner->name = read_name(process, words[i], words[i + 1]);
		inner->id = i == 0 ? words[2] : words[0];
		if (inner->name)
			return inner->id && inner->id <= UINT32_MAX;
	}
	return false;
}

static bool storage_has(struct process *process, uint64_t start, uint64_t words, uint64_t value)
{
	for (uint64_t i = 0; i < words; i++)
		if (word_at(process, start, i) == value)
			return true;
	return false;
}

/* The storage lies on one side of the thread pointer or on the other, by the architecture. */
const char *rust_thread_name(struct process *process, uint64_t pointer, uint64_t storage_size)
{
	uint64_t word = process->encoding.word;
	uint64_t reach = (storage_size + word - 1) / word + COUNTS_WORDS, start = pointer - reach * word;
	const char *name = NULL;

	for (uint64_t i = 0; pointer && i < 2 * reach; i++) {
		uint64_t value = word_at(process, start, i);
		const struct mapping *mapping = value % word ? NULL : mapping_at(process, value);
		struct inner inner;
		if (!mapping || mapping->path || !(mapping->flags & PF_W))
			continue;
		/* Since Rust 1.83 it points behind the counts, and the ID is stored too. Other threads' handles may be
		 * there. */
		if (read_inner(process, value - COUNTS_WORDS * word, &inner) &&
		    storage_has(process, start, 2 * reach, inner.id))
			return inner.name;
		if (!read_inner(process, value, &inner))
			continue;
		if (name && strcmp(name, inner.name) != 0)
			return NULL;
		name = inner.name;
	}
	return name;
}
