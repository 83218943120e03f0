/* ia64_records FILE: prints the records of the one info block in an IA-64 object file, less the padding. Fails unless
 * the encoder makes the same bytes of them. */
#include "elf/image.h"
#include "locate/files.h"
#include "test/support/ia64_encode.h"

#include <inttypes.h>
#include <stdio.h>

static void print_saved(enum ia64_saved saved)
{
	static const char *const specials[] = {"pr",   "psp",  "priunat", "rp",  "bsp", "bspstore",
					       "rnat", "unat", "fpsr",    "pfs", "lc",  "priunat-in-memory"};

	if (saved >= IA64_PR)
		printf(" %s", specials[saved - IA64_PR]);
	else if (saved >= IA64_F2)
		printf(" f%u", saved >= IA64_F16 ? saved - IA64_F16 + 16 : saved - IA64_F2 + 2);
	else
		printf(saved >= IA64_B1 ? " b%u" : " r%u",
		       saved >= IA64_B1 ? saved - IA64_B1 + 1 : saved - IA64_R4 + 4);
}

static void print_place(struct ia64_place place)
{
	if (place.kind == IA64_AT_SP || place.kind == IA64_AT_PSP)
		printf(" [%s%+" PRId64 "]", place.kind == IA64_AT_SP ? "sp" : "psp", (int64_t)place.number);
	else if (place.kind == IA64_ABOVE_SP)
		printf(" %" PRIu64, place.number);
	else if (place.kind != IA64_UNSAVED)
		printf(" to %c%" PRIu64, "rfb"[place.kind - IA64_IN_GR], place.number);
}

static void print_record(const struct ia64_record *record, uint64_t region_length)
{
	static const char *const formats[] = {"R1", "R2",  "R3", "P1", "P2", "P3", "P4", "P5", "P6", "P7", "P8",
					      "P9", "P10", "B1", "B2", "B3", "B4", "X1", "X2", "X3", "X4"};
	static const struct {
		const char *name;
		bool saved, time, number;
	} kinds[] = {
		[IA64_PROLOGUE] = {"prologue", .number = true},
		[IA64_BODY] = {"body", .number = true},
		[IA64_SAVE_WHEN] = {"when", .saved = true, .time = true},
		[IA64_SAVE_WHERE] = {"where", .saved = true},
		[IA64_SAVE_ROW] = {.name = "row"},
		[IA64_SAVE_AREA] = {.name = "area"},
		[IA64_SPILL_BASE] = {.name = "base"},
		[IA64_SPILL_MASK] = {.name = "mask "},
		[IA64_FIXED_FRAME] = {"frame", .time = true},
		[IA64_RETURN_LINK] = {.name = "link"},
		[IA64_ABI] = {"abi", .number = true},
		[IA64_LABEL_STATE] = {"label", .number = true},
		[IA64_COPY_STATE] = {"copy", .number = true},
		[IA64_EPILOGUE] = {"epilogue", .time = true, .number = true},
		[IA64_MOVE] = {"move", .saved = true, .time = true},
	};

	printf("%s %s", formats[record->format], kinds[record->kind].name);
	if (kinds[record->kind].number)
		printf(" %" PRIu64, record->number);
	if (kinds[record->kind].saved)
		print_saved(record->saved);
	for (enum ia64_saved saved = 0; saved < IA64_SAVED_COUNT; saved++)
		if (record->set & IA64_BIT(saved))
			print_saved(saved);
	print_place(record->place);
	for (uint64_t slot = 0; record->mask.size && slot < region_length; slot++)
		putchar("-frb"[record->mask.data[slot / 4] >> (6 - slot % 4 * 2) & 3]);
	if (kinds[record->kind].time)
		printf(" t=%" PRIu64, record->time);
	if (record->predicate)
		printf(" if p%u", record->predicate);
	putchar('\n');
}

static bool print_all(struct arena *arena, const char *path)
{
	static const uint8_t padding[8];
	const struct image *image = image_from_file(arena, files_open_regular(NULL, path), path);
	struct bytes info =
		image ? image_contents(image, image_section(image, ".IA_64.unwind_info")) : (struct bytes){0};
	struct bytes descriptors = bytes_slice(info, 8, info.size ? 8 * decode_uint(info.data, 4, false) : 0);
	struct ia64_decoder decoder = {.reader.bytes = descriptors};
	struct blob again = {.arena = arena};
	struct ia64_record record;

	for (size_t left;
	     (left = reader_left(&decoder.reader)) >= sizeof padding ||
	     !bytes_equal(bytes_slice(descriptors, decoder.reader.offset, left), (struct bytes){padding, left});) {
		if (ia64_decode(&decoder, &record) || !ia64_encode(&again, &record))
			return false;
		print_record(&record, decoder.region_length);
	}
	blob_align(&again, sizeof padding);
	return descriptors.size && bytes_equal(blob_contents(&again), descriptors);
}

int main(int argc, char **argv)
{
	struct arena arena = {0};
	bool good = argc == 2 && print_all(&arena, argv[1]);

	arena_free(&arena);
	return !good;
}
