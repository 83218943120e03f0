/* One ELF file that is not a core: a program, a library, a debug file, or an object in the process's memory.
 * Addresses here are the file's own, before relocation. */
#pragma once

#include "base/error.h"
#include "elf/elf.h"

struct section {
	const char *name; /* GNU's older .zdebug_NAME goes by .debug_NAME, with SHF_COMPRESSED set */
	uint32_t type, link, info;
	uint64_t flags, address, size, entry_size;
	struct bytes stored; /* as in the file, perhaps compressed; none for SHT_NOBITS or a section that is cut off */
	struct bytes inflated; /* see image_contents() */
};

/* What tells a file from another, and from its own earlier contents. All zeros for an image that is no file. */
struct image_stamp {
	uint64_t inode, size, changed_seconds, changed_nanoseconds;
};

struct image {
	struct arena *arena;
	const char *path; /* where it was found */
	struct bytes file;
	bool is_mapped;
	struct image_stamp stamp;
	/* If set, opens the file again and returns a descriptor, or -1. The file may have been replaced by then. */
	int (*reopen)(const struct image *image, void *context);
	void *reopen_context;
	struct fetcher *fetcher; /* see fetch.h */
	struct elf_header header;
	struct segments segments;
	struct {
		struct section *at; /* by section index */
		size_t count;
	} sections;
	uint64_t dynamic_bias; /* what the dynamic linker added to the addresses in a copy of a loaded image */

	/* What nearly every image is asked for is found at once, while its headers are in the processor's cache. */
	struct section *symtab, *dynsym;     /* or NULL; the link to their names is valid */
	struct section *descriptors;         /* .opd, or NULL */
	struct bytes build_id, package_note; /* or none */
};

/* Maps or reads the file, and closes the descriptor. NULL if it is no ELF file. */
struct image *image_from_file(struct arena *arena, int fd, const char *path);

/* The same for an image that begins at an offset in the file. */
struct image *image_from_part(struct arena *arena, int fd, uint64_t offset, const char *path);

/* A new descriptor of the very file that the image was read from, or -1. */
int image_reopen(const struct image *image);

/* The bytes must live as long as the arena. NULL if they are no ELF file. */
struct image *image_from_bytes(struct arena *arena, struct bytes bytes, const char *path);

/* The first section with the name that has contents in this file, or NULL. */
struct section *image_section(const struct image *image, const char *name);

/* A section's contents, inflated on first use. None for NULL, and for a section that cannot be inflated. */
struct bytes image_contents(const struct image *image, struct section *section);

/* The PT_LOAD that holds the address, or NULL. */
const struct segment *image_segment_at(const struct image *image, uint64_t address);

/* The file's bytes from the address to the end of its segment. */
struct bytes image_at(const struct image *image, uint64_t address);

/* The file's bytes of a segment. */
struct bytes image_segment_bytes(const struct image *image, const struct segment *segment);

/* The value of an entry of the dynamic section, or 0; and the bytes at the address that it holds. */
uint64_t image_dynamic(const struct image *image, uint64_t tag);
struct bytes image_dynamic_table(const struct image *image, uint64_t tag);

/* The data of the first note with this owner and type, or none. */
struct bytes image_note(const struct image *image, const char *owner, uint32_t type);

enum {
	ELF_SHORT_ID_SIZE = 16
};

/* The ID that Breakpad and Sentry know a file by: its build ID, cut or padded, or else a hash of its first code.
 * False if it has neither. */
bool image_short_id(const struct image *image, uint8_t id[ELF_SHORT_ID_SIZE]);

/* Says that a part of the file will hardly be read again, so that it need not stay resident. Any thread may. */
void image_forget(const struct image *image, struct bytes part);
