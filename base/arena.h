/* The one owner of memory and of other resources.
 *
 * Only arena_try() returns NULL. When memory runs out, control leaves for the innermost arena_run() of that arena, so
 * whatever else is held across an allocation (a descriptor, a library's handle) must be given to arena_defer().
 * An arena belongs to one thread at a time. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
	ARENA_HUGE_PAGE_SIZE = 2 << 20
};

/* All zeros is an empty arena. */
struct arena {
	struct arena_block *blocks;     /* everything that came from malloc */
	char *next;                     /* the free part of the block that small objects share */
	size_t left;                    /* its size */
	size_t shared_size;             /* of all such blocks */
	uint64_t taken;                 /* from malloc, whether given back or not */
	struct arena_cleanup *cleanups; /* newest first */
	jmp_buf *escape;                /* where to go when memory runs out */
	uintptr_t huge_end;             /* see arena_prepare_heap(): how far the heap has huge pages, or 0 */
};

/* For main(): has the process's heap grow in huge pages along with this arena, which spares page faults. */
void arena_prepare_heap(struct arena *arena);

/* Calls work(data), and returns false if it ran out of memory. Calls may nest. */
bool arena_run(struct arena *arena, void (*work)(void *), void *data);

/* Leaves for arena_run(), for a library that reports a failed allocation of its own. */
_Noreturn void arena_exhausted(struct arena *arena);

/* Runs the cleanups, newest first, frees everything and leaves the arena empty. */
void arena_free(struct arena *arena);

/* For the end of main(): runs the cleanups, and leaves memory and mappings to the exit, which is quicker about them. */
void arena_abandon(struct arena *arena);

/* Zeroed memory for `count` objects. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define arena_new(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define arena_array(arena, count, type) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Memory that is not zeroed, or NULL: for a caller that must let go of something before arena_exhausted(). */
void *arena_try(struct arena *arena, size_t size);

/* Memory that is not zeroed and can be resized or given back early. `buffer` is NULL or an earlier result. */
void *arena_resize(struct arena *arena, void *buffer, size_t count, size_t size) __attribute__((returns_nonnull));
void arena_release(struct arena *arena, void *buffer);

/* Memory of which only the pages that are filled count. It starts where a huge page can, and has room to end one. */
void *arena_reserve(struct arena *arena, size_t size) __attribute__((returns_nonnull));

void *arena_copy(struct arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

/* A copy of the text up to its NUL or to `limit` bytes, whichever comes first. */
char *arena_string(struct arena *arena, const char *text, size_t limit) __attribute__((returns_nonnull));

char *arena_printf(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0), returns_nonnull));

/* Has arena_free() call release(resource). If memory runs out here, it is called at once. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);

/* Has arena_free() close the descriptor. */
void arena_defer_close(struct arena *arena, int fd);

/* Has arena_free() unmap the memory. */
void arena_defer_unmap(struct arena *arena, void *start, size_t size);
