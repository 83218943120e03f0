/* What is known of a process, as plain data. process.h has what can be asked of it. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "elf/elf.h"

struct process;

enum {
	MEMORY_PAGE_SIZE = 4096, /* the unit of reading, whatever the target's pages are */
	MEMORY_CACHED_PAGES = 32,
};

/* Why a read of the crashed process's memory gave nothing. */
enum memory_gap {
	MEMORY_PRESENT,    /* it did not */
	MEMORY_UNMAPPED,   /* the process had nothing there */
	MEMORY_NOT_DUMPED, /* it had, but the core leaves it out and no file holds it */
	MEMORY_TRUNCATED,  /* the core ends before it */
	MEMORY_NOT_KEPT,   /* it went by in a stream */
};

struct mapping {
	uint64_t start, end;
	uint64_t dumped;  /* the source has so many of the first bytes, unless it is truncated */
	uint64_t offset;  /* where it keeps them, which only the source knows the meaning of */
	uint32_t flags;   /* PF_R, PF_W and PF_X */
	bool flags_known; /* false where only NT_FILE lists the mapping, as in gcore's cores */
	const char *path; /* the mapped file as the core names it, or NULL */
	uint64_t file_offset;
	struct module *module; /* or NULL */
};

/* Part or all of one page. */
struct memory_page {
	uint64_t start;
	struct bytes bytes;
	uint8_t *buffer;
};

struct memory {
	VEC(struct mapping) mappings; /* by address, and without overlaps */
	uint32_t hints[256];          /* by page: the index of a mapping that was found there */
	struct memory_page cache[MEMORY_CACHED_PAGES];
	struct memory_page fetched;    /* the last page that came from a large file */
	struct stack_tops *stack_tops; /* see stack_tops.h; or NULL */
	bool is_partial;               /* the process had other mappings too, and a stack's is only the part in use */
	bool recording;
	struct map served; /* while recording: the address of each page that was read from the core, to its mapping */
};

enum module_status {
	MODULE_UNTRIED,
	MODULE_FOUND,
	MODULE_UNVERIFIED, /* the core holds nothing to check the file by */
	MODULE_MISSING,
	MODULE_MISMATCH, /* a file of another build is there, and is not used */
	MODULE_MEMORY,   /* read from the core */
};

struct module {
	uint64_t start, end; /* another module may lie in a gap between them */
	uint64_t bias; /* an address in the process less the same in the file; final once module_image() has run */
	bool bias_known;
	const char *name;     /* the base name of the path, or "[vdso]" */
	const char *path;     /* as the core names it, less " (deleted)"; NULL if there never was a file */
	bool deleted;         /* the file was unlinked while it was mapped, so one at `path` is another */
	bool emptied;         /* the file was cut to nothing while it was mapped */
	bool loose;           /* only its header in memory tells of it, so it has no path */
	uint64_t file_offset; /* where its image begins in the file, which is an archive unless this is 0 */
	uint64_t dynamic;     /* where the dynamic linker's list has the dynamic section, or 0 */

	/* From the image's first page in the core. Without that page there are no segments. */
	struct elf_header header;
	struct segments segments;
	struct bytes build_id, package_note;
	bool id_may_be_short; /* until the file is found: see image_short_id() */

	enum module_status status;
	const char *trouble; /* for a status that deserves a warning: the warning */
	struct image *image; /* also beside MODULE_MISMATCH, if the core holds the code */
	bool debug_tried;
	struct image *debug_image;

	/* What higher layers have worked out, each private to its layer. */
	struct module_cfi *cfi;
	struct module_symbols *symbols;
	struct module_dwarf *dwarf;
};

/* A siginfo_t. */
struct signal_info {
	int32_t number; /* 0 if there was no signal */
	bool detailed;  /* the fields below are known */
	int32_t code;
	uint64_t address;   /* of a fault */
	int32_t sender_pid; /* these two overlay the address */
	uint32_t sender_uid;
	int32_t system_call;      /* that SIGSYS refuses */
	uint32_t call_convention; /* the AUDIT_ARCH that it is numbered by */
};

struct thread {
	int32_t tid;
	const char *name;              /* or NULL */
	struct bytes general;          /* pr_reg, and what follows it in NT_PRSTATUS */
	uint64_t unknown_words;        /* a bit for each word of pr_reg that the source had to make up */
	const char *absence;           /* why there are no registers, if the source knows */
	size_t first_note, note_count; /* for the source's own use */
};

/* Where a process is read from: a core, a live process. To add one, see core/sources.c. */
struct process_source {
	/* Says all that is known at once: it calls process_set_machine(), and fills in the group below that and the
	 * mappings, of which at least one thread is required. Damage that leaves anything to report is a warning. */
	bool (*describe)(struct process_source *self, struct process *process, struct error *error);

	/* Optional: adds to the modules what the source has its own list of. */
	void (*add_modules)(struct process_source *self, struct process *process);

	/* Reads from the dumped part of a mapping, and returns how many bytes were there without a gap. */
	size_t (*read)(struct process_source *self, const struct mapping *mapping, uint64_t address, void *buffer,
		       size_t size);
	/* Optional: the same, for a second thread. It may be set by `describe`. */
	size_t (*read_apart)(struct process_source *self, const struct mapping *mapping, uint64_t address, void *buffer,
			     size_t size);
	/* Why that gave nothing at the address. */
	enum memory_gap (*explain)(struct process_source *self, const struct mapping *mapping, uint64_t address);

	/* Reads the start of a thread's further registers, laid out as in the core's note of this type. */
	size_t (*read_note)(struct process_source *self, const struct thread *thread, uint32_t type, void *buffer,
			    size_t size);

	/* Optional: prepares to serve the pages that it could not serve well so far. If it returns true, the process
	 * is opened and asked anew. It returns false after a few rounds. */
	bool (*fetch)(struct process_source *self);
	/* Optional: nothing more will be read. */
	void (*release)(struct process_source *self);

	bool is_scattered; /* the dumped part of a mapping has holes, and what lies between them is not aligned */
	const char *const *library_folders; /* optional: where a module may be that it names without a folder */
	uint64_t size;                      /* of all that it can give, at most */
	const char
		*root; /* the folder that the process's paths lie under, if not this host's root; set by `describe` */
};

/* Finds the files of modules; locate/ provides it. */
struct locator {
	/* Called once the threads and mappings are known, and before any module is. */
	void (*prepare)(struct process *process);
	/* Sets the module's status, image and trouble, and its bias if that was not known. */
	void (*find_binary)(struct process *process, struct module *module);
	struct image *(*find_debug_file)(struct process *process, struct module *module);
	const char *given_executable; /* by the user, or NULL */
};

/* The descriptor for an architecture, or NULL if there is none. */
typedef const struct machine *machine_finder(const struct elf_header *header);

#define PROCESS_NO_UID UINT32_MAX

struct process {
	struct arena *arena; /* owns everything that is read or worked out */
	struct warnings *warnings;
	struct process_source *source;
	struct locator *locator; /* NULL to find no file */
	machine_finder *find_machine;

	struct elf_header header; /* for the machine, the encoding and the flags */
	struct encoding encoding;
	const struct machine *machine; /* NULL for an architecture that we do not know */
	uint64_t code_mask;            /* the bits of a code address that say where the code is */

	/* From the source. */
	VEC(struct thread) threads; /* the one that took the signal comes first */
	struct signal_info signal;
	bool signal_lost; /* the source is cut off before it tells whether there was one */
	bool has_ids;     /* the next four are known */
	int32_t pid;
	uint32_t uid; /* or PROCESS_NO_UID */
	const char *name, *command_line;
	struct bytes auxv;
	bool lists_files;                /* mappings have the paths of their files */
	const char *recorded_executable; /* its path as a crash handler recorded it, or NULL */
	uint64_t missing_size;           /* how many bytes a truncated core lacks */

	struct memory memory;
	VEC(struct module *) modules; /* by address */
	struct module *executable;    /* NULL if the source does not tell */

	struct stacks *stacks;                   /* private to stacks.c */
	struct cache *cache;                     /* private to symbolize/; NULL for none */
	struct qualified_names *qualified_names; /* private to value/ */
	struct map waiting_functions;            /* see runtime/futex.c */
};

/* An entry of the auxiliary vector, or 0. */
static inline uint64_t process_auxv(const struct process *process, uint64_t type)
{
	/* The vector has the shape of a dynamic section: pairs of words that end with a zero tag. */
	return elf_dynamic_value(reader_of(process->auxv, process->encoding), type);
}
