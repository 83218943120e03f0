#include "core/input/decompress.h"

#include <lz4frame.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
	/* What `zstd --long=31` needs. A window takes memory only as it fills. */
	WINDOW_LOG = sizeof(size_t) == 4 ? 30 : 31,
	ZLIB_OR_GZIP = MAX_WBITS + 32,
};

/* One call of a library's decoder. */
struct step {
	struct bytes in; /* none once the input has ended */
	uint8_t *out;
	size_t room;

	size_t used, made;
	bool frame_ended;
	bool past_limit; /* its window is larger than WINDOW_LOG allows */
	const char *fault;
};

struct decoder {
	struct flow flow;
	struct arena *arena;
	const struct codec *codec;
	union {
		ZSTD_DCtx *zstd;
		lzma_stream xz;
		LZ4F_dctx *lz4;
		z_stream zlib;
	};
	bool between_frames;
	struct bytes unused; /* of the buffer */
	uint8_t buffer[FLOW_CHUNK_SIZE];
};

struct codec {
	const char *name;
	bool (*start)(struct decoder *decoder); /* false if memory ran out */
	void (*step)(struct decoder *decoder, struct step *step);
	void (*end)(void *decoder);
};

static bool start_zstd(struct decoder *decoder)
{
	decoder->zstd = ZSTD_createDCtx();
	if (decoder->zstd)
		ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, WINDOW_LOG);
	return decoder->zstd;
}

static void step_zstd(struct decoder *decoder, struct step *step)
{
	ZSTD_inBuffer in = {step->in.data, step->in.size, 0};
	ZSTD_outBuffer out = {step->out, step->room, 0};
	size_t result = ZSTD_decompressStream(decoder->zstd, &out, &in);

	step->used = in.pos;
	step->made = out.pos;
	step->frame_ended = result == 0;
	step->past_limit = ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge;
	step->fault = ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static void end_zstd(void *decoder)
{
	ZSTD_freeDCtx(((struct decoder *)decoder)->zstd);
}

static bool start_xz(struct decoder *decoder)
{
	return lzma_stream_decoder(&decoder->xz, (uint64_t)1 << WINDOW_LOG, LZMA_CONCATENATED) == LZMA_OK;
}

static void step_xz(struct decoder *decoder, struct step *step)
{
	lzma_stream *xz = &decoder->xz;

	xz->next_in = step->in.data;
	xz->avail_in = step->in.size;
	xz->next_out = step->out;
	xz->avail_out = step->room;
	lzma_ret result = lzma_code(xz, step->in.size ? LZMA_RUN : LZMA_FINISH);
	step->used = step->in.size - xz->avail_in;
	step->made = step->room - xz->avail_out;
	step->frame_ended = result == LZMA_STREAM_END;
	step->past_limit = result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR;
	if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
		step->fault = "corrupt data";
}

static void end_xz(void *decoder)
{
	lzma_end(&((struct decoder *)decoder)->xz);
}

static bool start_lz4(struct decoder *decoder)
{
	return !LZ4F_isError(LZ4F_createDecompressionContext(&decoder->lz4, LZ4F_VERSION));
}

static void step_lz4(struct decoder *decoder, struct step *step)
{
	step->used = step->in.size;
	step->made = step->room;
	size_t result = LZ4F_decompress(decoder->lz4, step->out, &step->made, step->in.data, &step->used, NULL);
	step->frame_ended = result == 0;
	step->fault = LZ4F_isError(result) ? LZ4F_getErrorName(result) : NULL;
}

static void end_lz4(void *decoder)
{
	LZ4F_freeDecompressionContext(((struct decoder *)decoder)->lz4);
}

static bool start_zlib(struct decoder *decoder)
{
	return inflateInit2(&decoder->zlib, ZLIB_OR_GZIP) == Z_OK;
}

static void step_zlib(struct decoder *decoder, struct step *step)
{
	z_stream *zlib = &decoder->zlib;

	zlib->next_in = step->in.data;
	zlib->avail_in = (uInt)step->in.size;
	zlib->next_out = step->out;
	zlib->avail_out = (uInt)step->room;
	int result = inflate(zlib, Z_NO_FLUSH);
	step->used = step->in.size - zlib->avail_in;
	step->made = step->room - zlib->avail_out;
	step->frame_ended = result == Z_STREAM_END;
	if (step->frame_ended)
		inflateReset(zlib);
	else if (result != Z_OK && result != Z_BUF_ERROR)
		step->fault = zlib->msg ? zlib->msg : zError(result);
}

static void end_zlib(void *decoder)
{
	inflateEnd(&((struct decoder *)decoder)->zlib);
}

static const struct codec *codec_for(struct bytes start)
{
	static const struct codec zstd = {"zstd", start_zstd, step_zstd, end_zstd};
	static const struct codec xz = {"xz", start_xz, step_xz, end_xz};
	static const struct codec lz4 = {"lz4", start_lz4, step_lz4, end_lz4};
	static const struct codec gzip = {"gzip", start_zlib, step_zlib, end_zlib};
	static const struct codec zlib = {"zlib", start_zlib, step_zlib, end_zlib};
	static const struct {
		uint32_t bytes, mask;
		const struct codec *codec;
	} magics[] = {
		{0x28b52ffd, 0xffffffff, &zstd}, {0x502a4d18, 0xf0ffffff, &zstd}, /* a skippable frame, which pzstd puts
										     first */
		{0xfd377a58, 0xffffffff, &xz},   {0x04224d18, 0xffffffff, &lz4},  {0x1f8b0800, 0xffffff00, &gzip},
		{0x789c0000, 0xffff0000, &zlib}, /* in old reports of Apport */
	};
	struct reader reader = reader_of(start, (struct encoding){.big_endian = true});
	uint32_t first = reader_u32(&reader);

	for (size_t i = 0; i < COUNT_OF(magics); i++)
		if ((first & magics[i].mask) == magics[i].bytes)
			return magics[i].codec;
	return NULL;
}

static size_t decode(struct flow *flow, uint8_t *buffer, size_t size)
{
	struct decoder *decoder = (struct decoder *)flow;
	const char *name = decoder->codec->name;

	while (!flow->fault) {
		if (!decoder->unused.size)
			decoder->unused = (struct bytes){
				decoder->buffer, flow_read_some(flow->inner, decoder->buffer, sizeof decoder->buffer)};
		if (!decoder->unused.size && decoder->between_frames)
			break;
		struct step step = {.in = decoder->unused, .room = size};
		step.out = buffer;
		decoder->codec->step(decoder, &step);
		decoder->unused = bytes_slice(step.in, step.used, UINT64_MAX);
		decoder->between_frames = step.frame_ended;
		if (step.past_limit)
			flow->fault = arena_printf(decoder->arena,
						   "the %s data needs a window past the limit of %d GiB, or more than "
						   "there is memory for; unpack it first",
						   name, 1 << (WINDOW_LOG - 30));
		else if (step.fault)
			flow->fault = arena_printf(decoder->arena, "the %s data is damaged (%s)", name, step.fault);
		else if (!step.used && !step.made && !step.frame_ended)
			flow->fault = arena_printf(decoder->arena, "the %s data is cut short", name);
		if (step.made)
			return step.made;
	}
	return 0;
}

struct flow *decompress_open(struct arena *arena, struct flow *packed, struct bytes start)
{
	const struct codec *codec = codec_for(start);

	if (!codec)
		return NULL;
	struct decoder *decoder = arena_new(arena, struct decoder);
	decoder->flow = (struct flow){.produce = decode, .inner = packed};
	decoder->arena = arena;
	decoder->codec = codec;
	if (!codec->start(decoder))
		arena_exhausted(arena);
	arena_defer(arena, codec->end, decoder);
	return &decoder->flow;
}

const char *decompress_refusal(struct bytes start)
{
	static const struct {
		size_t offset;
		const char *magic, *message;
	} forms[] = {
		{0, "BZh", "compressed with bzip2, which is not read; pipe it through bzcat"},
		{0, "\x02\x21\x4c\x18", "in lz4's legacy format, which is not read; pipe it through lz4cat"},
		{0, "PK\x03\x04", "a zip archive; take the core out of it first"},
		{0, "7z\xbc\xaf", "a 7-Zip archive; take the core out of it first"},
		{257, "ustar", "a tar archive; take the core out of it first"},
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct bytes magic = {(const uint8_t *)forms[i].magic, strlen(forms[i].magic)};
		if (bytes_equal(bytes_slice(start, forms[i].offset, magic.size), magic))
			return forms[i].message;
	}
	return NULL;
}
