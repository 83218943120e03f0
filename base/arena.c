#include "base/arena.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Objects up to this size share a block. Sanitized builds set it to 0, so that each object has its own bounds. */
#ifndef ARENA_SHARED_SIZE
#define ARENA_SHARED_SIZE (64 << 10)
#endif

enum {
	BLOCK_SIZE = 128 << 10,
	HEAP_STEP = 32 << 20,
	LARGE_BLOCK_SIZE = 8 * ARENA_HUGE_PAGE_SIZE,
	/* A huge page costs as much as some fifty small ones. A report that inflates nothing may well need none. */
	SMALL_HEAP = 768 << 10,
	SMALL_SHARED_SIZE = 2 * BLOCK_SIZE,
};

struct arena_block {
	struct arena_block *newer, *older;
	alignas(max_align_t) char data[];
};

struct arena_cleanup {
	struct arena_cleanup *older;
	void (*release)(void *); /* NULL for a mapping */
	void *resource;
	size_t mapped_size;
};

static void clean_up(const struct arena_cleanup *cleanup)
{
	if (cleanup->release)
		cleanup->release(cleanup->resource);
	else
		munmap(cleanup->resource, cleanup->mapped_size);
}

/* If memory runs out, it is carried out at once. */
static bool try_defer(struct arena *arena, struct arena_cleanup cleanup)
{
	struct arena_cleanup *kept = malloc(sizeof *kept);

	if (!kept) {
		clean_up(&cleanup);
		return false;
	}
	*kept = cleanup;
	kept->older = arena->cleanups;
	arena->cleanups = kept;
	return true;
}

void arena_prepare_heap(struct arena *arena)
{
	static bool is_aligned;

	/* The small pages end where a huge one can begin. */
	if (!is_aligned)
		sbrk((intptr_t)(-((uintptr_t)sbrk(0) + SMALL_HEAP) % ARENA_HUGE_PAGE_SIZE));
	is_aligned = true;
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_ARENA_MAX, 1); /* other threads use this heap too */
	arena->huge_end = (uintptr_t)sbrk(0) + SMALL_HEAP;
}

static void advise_huge(uintptr_t start, uintptr_t end)
{
	start -= start % (uintptr_t)getpagesize();
	madvise((void *)start, end - start, MADV_HUGEPAGE);
}

/* Covers what the heap has grown by. Advice wakes a thread of the kernel's, so a small report gives none. */
static bool cover_heap(struct arena *arena)
{
	uintptr_t end = arena->huge_end && arena->taken > SMALL_HEAP / 2 ? (uintptr_t)sbrk(0) : 0;

	if (end <= arena->huge_end)
		return false;
	advise_huge(arena->huge_end, end);
	arena->huge_end = end;
	return true;
}

/* realloc(), in huge pages if the heap has been prepared. */
static void *take(struct arena *arena, void *old, size_t size)
{
	arena->taken += size;
	cover_heap(arena);
	void *block = realloc(old, size);
	/* Unless the heap has grown, a large block may have been mapped apart from it. */
	if (block && !cover_heap(arena) && arena->huge_end && size >= ARENA_HUGE_PAGE_SIZE)
		advise_huge((uintptr_t)block, (uintptr_t)block + size);
	return block;
}

bool arena_run(struct arena *arena, void (*work)(void *), void *data)
{
	jmp_buf escape;
	jmp_buf *outer = arena->escape;

	if (setjmp(escape)) {
		arena->escape = outer;
		return false;
	}
	arena->escape = &escape;
	work(data);
	arena->escape = outer;
	return true;
}

void arena_exhausted(struct arena *arena)
{
	if (!arena->escape)
		abort();
	longjmp(*arena->escape, 1);
}

void arena_free(struct arena *arena)
{
	/* What is released may still look at any memory. */
	arena_abandon(arena);
	for (struct arena_cleanup *cleanup = arena->cleanups, *older; cleanup; cleanup = older) {
		older = cleanup->older;
		if (!cleanup->release)
			clean_up(cleanup);
		free(cleanup);
	}
	for (struct arena_block *block = arena->blocks, *older; block; block = older) {
		older = block->older;
		free(block);
	}
	*arena = (struct arena){.escape = arena->escape};
}

void arena_abandon(struct arena *arena)
{
	for (const struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->older)
		if (cleanup->release)
			cleanup->release(cleanup->resource);
}

static size_t total_size(struct arena *arena, size_t count, size_t size)
{
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX - sizeof(struct arena_block))
		arena_exhausted(arena);
	return total;
}

static struct arena_block *block_of(void *buffer)
{
	return (struct arena_block *)((char *)buffer - offsetof(struct arena_block, data));
}

/* Makes the block's neighbours point at it. */
static void *link_block(struct arena *arena, struct arena_block *block)
{
	*(block->newer ? &block->newer->older : &arena->blocks) = block;
	if (block->older)
		block->older->newer = block;
	return block->data;
}

static void *adopt_block(struct arena *arena, struct arena_block *block)
{
	if (!block)
		arena_exhausted(arena);
	block->newer = NULL;
	block->older = arena->blocks;
	return link_block(arena, block);
}

void *arena_resize(struct arena *arena, void *buffer, size_t count, size_t size)
{
	size_t total = sizeof(struct arena_block) + total_size(arena, count, size);

	if (!buffer)
		return adopt_block(arena, take(arena, NULL, total));
	struct arena_block *block = take(arena, block_of(buffer), total);
	if (!block)
		arena_exhausted(arena);
	return link_block(arena, block);
}

void arena_release(struct arena *arena, void *buffer)
{
	if (!buffer)
		return;
	struct arena_block *block = block_of(buffer);
	*(block->newer ? &block->newer->older : &arena->blocks) = block->older;
	if (block->older)
		block->older->newer = block->newer;
	free(block);
}

static void *try_block(struct arena *arena, size_t size)
{
	size_t total = sizeof(struct arena_block) + size;
	struct arena_block *block = take(arena, NULL, total);

	return block ? adopt_block(arena, block) : NULL;
}

static void *try_reserve(struct arena *arena, size_t size)
{
	size_t mapped_size = size + 2 * (size_t)ARENA_HUGE_PAGE_SIZE;
	char *start =
		mmap(NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED ||
	    !try_defer(arena, (struct arena_cleanup){.resource = start, .mapped_size = mapped_size}))
		return NULL;
	return start + -(uintptr_t)start % ARENA_HUGE_PAGE_SIZE;
}

void *arena_reserve(struct arena *arena, size_t size)
{
	void *start = try_reserve(arena, total_size(arena, 1, size));

	if (!start)
		arena_exhausted(arena);
	return start;
}

/* malloc() would touch them, and so wait for their zeroing, under a lock that other threads need. */
static void *try_huge_pages(struct arena *arena, size_t size)
{
	void *start = try_reserve(arena, size);

	if (start)
		madvise(start, size, MADV_HUGEPAGE);
	return start;
}

void *arena_try(struct arena *arena, size_t size)
{
	if (size == 0 || size > ARENA_SHARED_SIZE)
		return size <= PTRDIFF_MAX ? try_block(arena, size) : NULL;
	size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if (size > arena->left) {
		bool is_small = arena->shared_size < SMALL_SHARED_SIZE;
		size_t block_size = is_small ? BLOCK_SIZE : LARGE_BLOCK_SIZE;
		char *block = (is_small ? try_block : try_huge_pages)(arena, block_size);
		if (!block)
			return NULL;
		arena->next = block;
		arena->left = block_size;
		arena->shared_size += block_size;
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	size_t total = total_size(arena, count, size);

	if (total > ARENA_SHARED_SIZE)
		return adopt_block(arena, calloc(1, sizeof(struct arena_block) + total));
	void *object = arena_try(arena, total);
	if (!object)
		arena_exhausted(arena);
	return memset(object, 0, total);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, 1, size);

	return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(struct arena *arena, const char *text, size_t limit)
{
	size_t length = strnlen(text, limit);

	return memcpy(arena_alloc(arena, 1, length + 1), text, length);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	char brief[256];
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(brief, sizeof brief, format, again);
	va_end(again);
	if (length < 0)
		arena_exhausted(arena);
	size_t size = (size_t)length + 1;
	if (size <= sizeof brief)
		return arena_copy(arena, brief, size);
	char *text = arena_alloc(arena, 1, size);
	vsnprintf(text, size, format, arguments);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	return text;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
	if (!try_defer(arena, (struct arena_cleanup){.release = release, .resource = resource}))
		arena_exhausted(arena);
}

void arena_defer_unmap(struct arena *arena, void *start, size_t size)
{
	if (!try_defer(arena, (struct arena_cleanup){.resource = start, .mapped_size = size}))
		arena_exhausted(arena);
}

static void close_descriptor(void *fd)
{
	close((int)(intptr_t)fd);
}

void arena_defer_close(struct arena *arena, int fd)
{
	arena_defer(arena, close_descriptor, (void *)(intptr_t)fd);
}
