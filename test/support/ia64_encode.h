/* Encodes IA-64 unwind descriptors. It shares the record's struct with the decoder, but no table. */
#pragma once

#include "arch/ia64/record.h"
#include "test/support/blob.h"

/* Adds the record in the format that it names. False, with nothing added, if that format cannot hold it. */
bool ia64_encode(struct blob *blob, const struct ia64_record *record);

bool ia64_records_equal(const struct ia64_record *left, const struct ia64_record *right);

/* Records for tests, each in a format that takes any of its values. A place is {KIND, number}. */
#define PROLOGUE(length)                                          \
	{                                                         \
		IA64_FORMAT_R3, IA64_PROLOGUE, .number = (length) \
	}
#define PROLOGUE_GR(length, which, gr)                                                                           \
	{                                                                                                        \
		IA64_FORMAT_R2, IA64_PROLOGUE, .number = (length), .set = (which), .place = { IA64_IN_GR, (gr) } \
	}
#define BODY(length)                                          \
	{                                                     \
		IA64_FORMAT_R3, IA64_BODY, .number = (length) \
	}
#define WHEN(format, which, slot)                                             \
	{                                                                     \
		IA64_FORMAT_##format, IA64_SAVE_WHEN, (which), .time = (slot) \
	}
#define WHERE(format, which, kind, at)                                                             \
	{                                                                                          \
		IA64_FORMAT_##format, IA64_SAVE_WHERE, (which), .place = {(kind), (uint64_t)(at) } \
	}
#define FIXED_FRAME(slot, size)                                                                      \
	{                                                                                            \
		IA64_FORMAT_P7, IA64_FIXED_FRAME, .time = (slot), .place = { IA64_ABOVE_SP, (size) } \
	}
#define UNWABI(abi, context)                                                \
	{                                                                   \
		IA64_FORMAT_P10, IA64_ABI, .number = (abi) << 8 | (context) \
	}
#define LABEL_STATE(label)                                          \
	{                                                           \
		IA64_FORMAT_B4, IA64_LABEL_STATE, .number = (label) \
	}
#define COPY_STATE(label)                                          \
	{                                                          \
		IA64_FORMAT_B4, IA64_COPY_STATE, .number = (label) \
	}
#define EPILOGUE(before_last, more)                                                    \
	{                                                                              \
		IA64_FORMAT_B3, IA64_EPILOGUE, .time = (before_last), .number = (more) \
	}
#define MOVE(format, qp, which, slot, kind, at)                                                                    \
	{                                                                                                          \
		IA64_FORMAT_##format, IA64_MOVE, (which), (qp), .time = (slot), .place = {(kind), (uint64_t)(at) } \
	}

/* The bytes of a list of records. Aborts on one that cannot be encoded. */
struct bytes ia64_encode_all(struct arena *arena, const struct ia64_record *records, size_t count);
#define DESCRIPTORS(arena, ...)                                           \
	ia64_encode_all(arena, (const struct ia64_record[]){__VA_ARGS__}, \
			COUNT_OF(((const struct ia64_record[]){__VA_ARGS__})))
