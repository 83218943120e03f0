/* A search offers ELF files, place by place, until one is accepted. Every search_ function that returns bool says
 * whether one was, so an order of places is a chain of `||`. */
#pragma once

#include "elf/image.h"
#include "locate/files.h"
#include "process/process.h"

#define SEARCH_DEBUG_ROOT "/usr/lib/debug"

struct file_path {
	enum files_origin origin;
	const char *path;
};

/* What all searches for one core share. */
struct search_state {
	struct map places; /* from an image to where it was opened */
	bool indexed;
	struct map index; /* from the map_key() of a build ID to the files in the user's folders that have it */
	struct debuginfod *debuginfod;
	struct given_file *given;
	size_t own_paths_tried;
	struct read_ahead *read_ahead;
	uint64_t rebuilt_size; /* of all images from memory */
};

/* The first member of a struct with whatever `accept` needs. */
struct search {
	struct process *process;
	bool (*accept)(struct search *search, struct image *image);
	const char *failure; /* why the last place had no ELF file, or NULL if it had */
};

enum search_kind {
	SEARCH_BINARY,
	SEARCH_DEBUG_FILE,
};

struct search_state *search_state(struct process *process);

/* Where an image was opened. The path is NULL for NULL, and for an image that is no file. */
struct file_path search_path_of(struct process *process, const struct image *image);

/* The ELF file at the place, or NULL with the reason in `failure`. */
struct image *search_open(struct process *process, struct file_path place, const char **failure);

/* Offers a file that is open already. */
bool search_offer(struct search *search, struct file_path place, struct image *image);

/* Whether it is a debug file, whose sections of code are empty. */
bool search_lacks_code(const struct image *image);

bool search_at(struct search *search, enum files_origin origin, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* `name`, relative to the image's folder. The image may be NULL. */
bool search_beside(struct search *search, const struct image *image, const char *name);

/* `name`, relative to each --debug-dir; then, if `standard`, to the crashed machine's SEARCH_DEBUG_ROOT. */
bool search_debug_folders(struct search *search, const char *name, bool standard);

/* The .build-id trees, then whatever file in the user's folders has the ID. */
bool search_by_build_id(struct search *search, struct bytes build_id, enum search_kind kind);

/* Asks the debuginfod servers, if the user allows it. */
bool search_servers(struct search *search, struct bytes build_id, enum search_kind kind);

/* Asks them for a source file of the build. Returns where its copy is on this host, or NULL. */
const char *search_source(struct process *process, struct bytes build_id, const char *path);
