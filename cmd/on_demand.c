/* Loading a shared library takes a twentieth of a small report's time, and most reports call none of these. So in
 * corewalk each of their functions is a stand-in that loads the library at its first call. The compiler holds the
 * stand-ins to the libraries' headers. A function that is not listed still works, but has its library loaded at every
 * start, which test/bats/on_demand.bats notices.
 *
 * The other programs link the libraries plainly: the hook's sandbox can open no file. */
#include "cmd/program.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <json-c/json.h>
#include <lz4frame.h>
#include <lzma.h>
#include <md5.h>
#include <resolv.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#ifdef WITH_ISAL
#include <isa-l/crc.h>
#include <isa-l/crc64.h>
#include <isa-l/igzip_lib.h>
#endif

/* mk/libraries.mk takes these from the libraries that the linker would. */
extern const char soname_dw[], soname_elf[], soname_isal[], soname_json_c[], soname_lz4[], soname_lzma[], soname_md[],
	soname_resolv[], soname_z[], soname_zstd[];

static void *load(const char *soname, const char *name)
{
	void *library = dlopen(soname, RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;

	if (!function) {
		program_complain("cannot load a library", dlerror() ?: soname);
		_exit(EXIT_NO_REPORT);
	}
	return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define PARAMETERS_0(A) A
#define PARAMETERS_1(A) A a
#define PARAMETERS_2(B, ...) B b, PARAMETERS_1(__VA_ARGS__)
#define PARAMETERS_3(C, ...) C c, PARAMETERS_2(__VA_ARGS__)
#define PARAMETERS_4(D, ...) D d, PARAMETERS_3(__VA_ARGS__)
#define PARAMETERS_5(E, ...) E e, PARAMETERS_4(__VA_ARGS__)
#define PARAMETERS_6(F, ...) F f, PARAMETERS_5(__VA_ARGS__)
#define PARAMETERS_7(G, ...) G g, PARAMETERS_6(__VA_ARGS__)
#define PARAMETERS_8(H, ...) H h, PARAMETERS_7(__VA_ARGS__)
#define PARAMETERS_9(I, ...) I i, PARAMETERS_8(__VA_ARGS__)
#define ARGUMENTS_0
#define ARGUMENTS_1 a
#define ARGUMENTS_2 b, ARGUMENTS_1
#define ARGUMENTS_3 c, ARGUMENTS_2
#define ARGUMENTS_4 d, ARGUMENTS_3
#define ARGUMENTS_5 e, ARGUMENTS_4
#define ARGUMENTS_6 f, ARGUMENTS_5
#define ARGUMENTS_7 g, ARGUMENTS_6
#define ARGUMENTS_8 h, ARGUMENTS_7
#define ARGUMENTS_9 i, ARGUMENTS_8

#define TEXT_OF(name) #name
#define STAND_IN(library, type, returning, name, count, ...)          \
	type name(PARAMETERS_##count(__VA_ARGS__))                    \
	{                                                             \
		static __typeof__(name) *_Atomic real;                \
		if (!real)                                            \
			real = load(soname_##library, TEXT_OF(name)); \
		returning real(ARGUMENTS_##count);                    \
	}

/* The library, the function's type and name, and the number and types of its parameters. */
#define FORWARD(library, type, ...) STAND_IN(library, type, return, __VA_ARGS__)
#define FORWARD_VOID(library, ...) STAND_IN(library, void, , __VA_ARGS__)

FORWARD(dw, int, dwarf_aggregate_size, 2, Dwarf_Die *, Dwarf_Word *)
FORWARD(dw, Dwarf_Attribute *, dwarf_attr, 3, Dwarf_Die *, unsigned, Dwarf_Attribute *)
FORWARD(dw, Dwarf_Attribute *, dwarf_attr_integrate, 3, Dwarf_Die *, unsigned, Dwarf_Attribute *)
FORWARD(dw, Dwarf *, dwarf_begin_elf, 3, Elf *, Dwarf_Cmd, Elf_Scn *)
FORWARD(dw, int, dwarf_bytesize, 1, Dwarf_Die *)
FORWARD(dw, int, dwarf_child, 2, Dwarf_Die *, Dwarf_Die *)
FORWARD(dw, Dwarf *, dwarf_cu_getdwarf, 1, Dwarf_CU *)
FORWARD(dw, int, dwarf_cu_info, 8, Dwarf_CU *, Dwarf_Half *, uint8_t *, Dwarf_Die *, Dwarf_Die *, uint64_t *, uint8_t *,
	uint8_t *)
FORWARD(dw, Dwarf_Off, dwarf_cuoffset, 1, Dwarf_Die *)
FORWARD(dw, int, dwarf_default_lower_bound, 2, int, Dwarf_Sword *)
FORWARD(dw, Dwarf_Die *, dwarf_diecu, 4, Dwarf_Die *, Dwarf_Die *, uint8_t *, uint8_t *)
FORWARD(dw, const char *, dwarf_diename, 1, Dwarf_Die *)
FORWARD(dw, Dwarf_Off, dwarf_dieoffset, 1, Dwarf_Die *)
FORWARD(dw, int, dwarf_end, 1, Dwarf *)
FORWARD(dw, int, dwarf_entrypc, 2, Dwarf_Die *, Dwarf_Addr *)
FORWARD(dw, int, dwarf_formaddr, 2, Dwarf_Attribute *, Dwarf_Addr *)
FORWARD(dw, int, dwarf_formblock, 2, Dwarf_Attribute *, Dwarf_Block *)
FORWARD(dw, int, dwarf_formflag, 2, Dwarf_Attribute *, bool *)
FORWARD(dw, Dwarf_Die *, dwarf_formref_die, 2, Dwarf_Attribute *, Dwarf_Die *)
FORWARD(dw, const char *, dwarf_formstring, 1, Dwarf_Attribute *)
FORWARD(dw, int, dwarf_formudata, 2, Dwarf_Attribute *, Dwarf_Word *)
FORWARD(dw, int, dwarf_get_units, 7, Dwarf *, Dwarf_CU *, Dwarf_CU **, Dwarf_Half *, uint8_t *, Dwarf_Die *,
	Dwarf_Die *)
FORWARD(dw, Elf *, dwarf_getelf, 1, Dwarf *)
FORWARD(dw, int, dwarf_getlocation, 3, Dwarf_Attribute *, Dwarf_Op **, size_t *)
FORWARD(dw, int, dwarf_getlocation_addr, 5, Dwarf_Attribute *, Dwarf_Addr, Dwarf_Op **, size_t *, size_t)
FORWARD(dw, int, dwarf_getlocation_attr, 3, Dwarf_Attribute *, const Dwarf_Op *, Dwarf_Attribute *)
FORWARD(dw, int, dwarf_getlocation_die, 3, Dwarf_Attribute *, const Dwarf_Op *, Dwarf_Die *)
FORWARD(dw, int, dwarf_getlocation_implicit_value, 3, Dwarf_Attribute *, const Dwarf_Op *, Dwarf_Block *)
FORWARD(dw, int, dwarf_getscopes_die, 2, Dwarf_Die *, Dwarf_Die **)
FORWARD(dw, Dwarf_Line *, dwarf_getsrc_die, 2, Dwarf_Die *, Dwarf_Addr)
FORWARD(dw, int, dwarf_hasattr, 2, Dwarf_Die *, unsigned)
FORWARD(dw, int, dwarf_hasattr_integrate, 2, Dwarf_Die *, unsigned)
FORWARD(dw, int, dwarf_haspc, 2, Dwarf_Die *, Dwarf_Addr)
FORWARD(dw, int, dwarf_lineaddr, 2, Dwarf_Line *, Dwarf_Addr *)
FORWARD(dw, Dwarf_OOM, dwarf_new_oom_handler, 2, Dwarf *, Dwarf_OOM)
FORWARD(dw, Dwarf_Die *, dwarf_offdie, 3, Dwarf *, Dwarf_Off, Dwarf_Die *)
FORWARD(dw, int, dwarf_peel_type, 2, Dwarf_Die *, Dwarf_Die *)
FORWARD(dw, ptrdiff_t, dwarf_ranges, 5, Dwarf_Die *, ptrdiff_t, Dwarf_Addr *, Dwarf_Addr *, Dwarf_Addr *)
FORWARD_VOID(dw, dwarf_setalt, 2, Dwarf *, Dwarf *)
FORWARD(dw, int, dwarf_siblingof, 2, Dwarf_Die *, Dwarf_Die *)
FORWARD(dw, int, dwarf_srclang, 1, Dwarf_Die *)
FORWARD(dw, int, dwarf_tag, 1, Dwarf_Die *)

FORWARD(elf, Elf *, elf_begin, 3, int, Elf_Cmd, Elf *)
FORWARD(elf, int, elf_cntl, 2, Elf *, Elf_Cmd)
FORWARD(elf, int, elf_end, 1, Elf *)
FORWARD(elf, Elf_Data *, elf_getdata, 2, Elf_Scn *, Elf_Data *)
FORWARD(elf, Elf_Scn *, elf_getscn, 2, Elf *, size_t)
FORWARD(elf, int, elf_getshdrstrndx, 2, Elf *, size_t *)
FORWARD(elf, Elf *, elf_memory, 2, char *, size_t)
FORWARD(elf, size_t, elf_ndxscn, 1, Elf_Scn *)
FORWARD(elf, Elf_Scn *, elf_nextscn, 2, Elf *, Elf_Scn *)
FORWARD(elf, Elf_Data *, elf_rawdata, 2, Elf_Scn *, Elf_Data *)
FORWARD(elf, char *, elf_strptr, 3, Elf *, size_t, size_t)
FORWARD(elf, unsigned, elf_version, 1, unsigned)
FORWARD(elf, GElf_Shdr *, gelf_getshdr, 2, Elf_Scn *, GElf_Shdr *)
FORWARD(elf, int, gelf_update_shdr, 2, Elf_Scn *, GElf_Shdr *)

#ifdef WITH_ISAL
FORWARD(isal, uint32_t, crc32_gzip_refl, 3, uint32_t, const unsigned char *, uint64_t)
FORWARD(isal, uint64_t, crc64_ecma_refl, 3, uint64_t, const unsigned char *, uint64_t)
FORWARD(isal, int, isal_inflate, 1, struct inflate_state *)
FORWARD_VOID(isal, isal_inflate_init, 1, struct inflate_state *)
#endif

FORWARD(json_c, const char *, json_object_get_string, 1, json_object *)
FORWARD(json_c, json_object *, json_object_object_get, 2, const json_object *, const char *)
FORWARD(json_c, int, json_object_put, 1, json_object *)
FORWARD(json_c, json_object *, json_tokener_parse, 1, const char *)

FORWARD(lz4, LZ4F_errorCode_t, LZ4F_createDecompressionContext, 2, LZ4F_dctx **, unsigned)
FORWARD(lz4, size_t, LZ4F_decompress, 6, LZ4F_dctx *, void *, size_t *, const void *, size_t *,
	const LZ4F_decompressOptions_t *)
FORWARD(lz4, LZ4F_errorCode_t, LZ4F_freeDecompressionContext, 1, LZ4F_dctx *)
FORWARD(lz4, const char *, LZ4F_getErrorName, 1, LZ4F_errorCode_t)
FORWARD(lz4, unsigned, LZ4F_isError, 1, LZ4F_errorCode_t)

FORWARD(lzma, lzma_ret, lzma_code, 2, lzma_stream *, lzma_action)
FORWARD_VOID(lzma, lzma_end, 1, lzma_stream *)
FORWARD(lzma, lzma_ret, lzma_stream_buffer_decode, 9, uint64_t *, uint32_t, const lzma_allocator *, const uint8_t *,
	size_t *, size_t, uint8_t *, size_t *, size_t)
FORWARD(lzma, lzma_ret, lzma_stream_decoder, 3, lzma_stream *, uint64_t, uint32_t)

FORWARD_VOID(md, MD5Final, 2, __typeof__(uint8_t[MD5_DIGEST_LENGTH]), MD5_CTX *)
FORWARD_VOID(md, MD5Init, 1, MD5_CTX *)
FORWARD_VOID(md, MD5Update, 3, MD5_CTX *, const uint8_t *, size_t)

FORWARD(resolv, int, b64_pton, 3, const char *, unsigned char *, size_t)

FORWARD(z, int, gzclose, 1, gzFile)
FORWARD(z, gzFile, gzdopen, 2, int, const char *)
FORWARD(z, const char *, gzerror, 2, gzFile, int *)
FORWARD(z, z_size_t, gzfread, 4, voidp, z_size_t, z_size_t, gzFile)
FORWARD(z, int, inflate, 2, z_streamp, int)
FORWARD(z, int, inflateEnd, 1, z_streamp)
FORWARD(z, int, inflateInit2_, 4, z_streamp, int, const char *, int)
FORWARD(z, int, inflateReset, 1, z_streamp)
FORWARD(z, int, inflateValidate, 2, z_streamp, int)
FORWARD(z, const char *, zError, 1, int)

FORWARD(zstd, size_t, ZSTD_DCtx_setParameter, 3, ZSTD_DCtx *, ZSTD_dParameter, int)
FORWARD(zstd, ZSTD_DCtx *, ZSTD_createDCtx, 0, void)
FORWARD(zstd, size_t, ZSTD_decompress, 4, void *, size_t, const void *, size_t)
FORWARD(zstd, size_t, ZSTD_decompressStream, 3, ZSTD_DStream *, ZSTD_outBuffer *, ZSTD_inBuffer *)
FORWARD(zstd, size_t, ZSTD_freeDCtx, 1, ZSTD_DCtx *)
FORWARD(zstd, ZSTD_ErrorCode, ZSTD_getErrorCode, 1, size_t)
FORWARD(zstd, const char *, ZSTD_getErrorName, 1, size_t)
FORWARD(zstd, unsigned, ZSTD_isError, 1, size_t)
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
