#include "hook/packer.h"

#include "base/writer.h"

#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

enum {
	LEVEL = 1 /* the crashed service cannot restart before a full core has gone through */
};

struct packer {
	struct arena *arena;
	struct packer_limits limits;
	ZSTD_CCtx *context;
	uint64_t taken;
	const char *failure;
	struct writer out;
	uint8_t block[128 * 1024];
};

static void free_context(void *context)
{
	ZSTD_freeCCtx(context);
}

static bool make_empty(int fd)
{
	return ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0;
}

struct packer *packer_open(struct arena *arena, int fd, struct packer_limits limits)
{
	struct packer *packer = arena_new(arena, struct packer);

	packer->arena = arena;
	packer->limits = limits;
	packer->context = ZSTD_createCCtx();
	if (!packer->context)
		arena_exhausted(arena);
	arena_defer(arena, free_context, packer->context);
	ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setParameter(packer->context, ZSTD_c_checksumFlag, 1);
	writer_start(&packer->out, fd);
	if (!make_empty(fd))
		packer->failure = "there is no file for it";
	return packer;
}

/* What was written goes at once, since the rest of the core may take minutes to pass. */
static void fail(struct packer *packer, const char *reason)
{
	packer->failure = reason;
	make_empty(packer->out.fd);
}

static void compress(struct packer *packer, ZSTD_inBuffer input, ZSTD_EndDirective directive)
{
	for (size_t left = 1; !packer->failure && (directive == ZSTD_e_end ? left : input.pos < input.size);) {
		ZSTD_outBuffer output = {packer->block, sizeof packer->block, 0};
		left = ZSTD_compressStream2(packer->context, &output, &input, directive);
		if (ZSTD_isError(left))
			arena_exhausted(packer->arena);
		if (writer_position(&packer->out) + output.pos > packer->limits.file_size) {
			fail(packer, "there is no room for it within the quota and the free space");
			return;
		}
		writer_bytes(&packer->out, packer->block, output.pos);
		if (!writer_flush(&packer->out))
			fail(packer, strerror(packer->out.failure));
	}
}

void packer_put(void *context, const void *data, size_t size)
{
	struct packer *packer = context;

	packer->taken += size;
	if (!packer->failure && packer->taken > packer->limits.core_size)
		fail(packer, arena_printf(packer->arena,
					  "it is larger than the core size limit of %" PRIu64 " bytes (ulimit -c)",
					  packer->limits.core_size));
	compress(packer, (ZSTD_inBuffer){data, size, 0}, ZSTD_e_continue);
}

const char *packer_finish(struct packer *packer)
{
	compress(packer, (ZSTD_inBuffer){0}, ZSTD_e_end);
	return packer->failure;
}
