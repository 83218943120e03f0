#include "test/soak/damage.h"

#include "test/support/check.h"

#include <inttypes.h>

enum {
	CORE_PERCENT = 65,
	CUT_ONE_IN = 100,
	NEAR_START = 256, /* where lengths and counts are */
};

enum way {
	FLIP_BIT,
	ANY_BYTE,
	ODD_TEXT,
	FILL,
	EXTREME,
	SMALL,
	NUDGE,
	SIBLING, /* what the same code read elsewhere, which ties a list into a loop */
	POINTER, /* to something else that was read, or to nearly itself */
	WAY_COUNT,
};

struct chooser {
	const struct sample *sample;
	const struct sample_file *file;
	const struct site *site;
	uint64_t random;
};

static uint64_t below(struct chooser *chooser, uint64_t limit)
{
	return check_random(&chooser->random) % limit;
}

/* A binary counts as much as it is read in different ways. */
static size_t choose_file(struct chooser *chooser)
{
	const struct sample *sample = chooser->sample;
	size_t chosen = 0, sites = 0;

	if (below(chooser, 100) < CORE_PERCENT)
		return 0;
	for (size_t i = 1; i < sample->files.count; i++) {
		size_t count = sample->files.at[i]->sites.count;
		sites += count;
		if (count && below(chooser, sites) < count)
			chosen = i;
	}
	return chosen;
}

static const struct site *any_site(struct chooser *chooser)
{
	return chooser->file->sites.at[below(chooser, chooser->file->sites.count)];
}

static struct spot any_spot(struct chooser *chooser, const struct site *site)
{
	return site->spots[below(chooser, min_u64(site->reads, SITE_SPOTS))];
}

static uint64_t number_at(const struct chooser *chooser, uint64_t offset, size_t size)
{
	struct bytes bytes = bytes_slice((struct bytes){chooser->file->data, chooser->file->size}, offset, size);

	return bytes.size == size ? decode_uint(bytes.data, size, chooser->sample->encoding.big_endian) : 0;
}

static uint64_t choose_number(struct chooser *chooser, enum way way, struct spot spot, const struct edit *edit)
{
	uint64_t old = number_at(chooser, edit->offset, edit->size), sign = UINT64_C(1) << (8 * edit->size - 1);
	const uint64_t extremes[] = {0, 1, UINT64_MAX, UINT64_MAX - 7, sign, sign - 1, sign / 2, sign >> 8};

	switch (way) {
	case FLIP_BIT:
		return old ^ UINT64_C(1) << below(chooser, 8 * edit->size);
	case EXTREME:
		return extremes[below(chooser, COUNT_OF(extremes))];
	case SMALL:
		return below(chooser, 64);
	case NUDGE:
		return old + ((below(chooser, 17) - 8) << below(chooser, 4));
	case SIBLING:
		return number_at(chooser, any_spot(chooser, chooser->site).offset + edit->offset - spot.offset,
				 edit->size);
	case POINTER:
		spot = below(chooser, 2) ? spot : any_spot(chooser, any_site(chooser));
		return spot.address - below(chooser, 4) * edit->size + old % edit->size;
	default:
		return check_random(&chooser->random);
	}
}

static void choose_bytes(struct chooser *chooser, struct edit *edit)
{
	static const char *const texts[] = {"\"",   "\\",           "\n",       "\033[", "</",
					    "%n%s", "\xed\xa0\x80", "\xf0\x9f", "\xc0"};
	struct encoding encoding = chooser->sample->encoding;
	struct spot spot = any_spot(chooser, chooser->site);
	enum way way = (enum way)below(chooser, WAY_COUNT);
	uint64_t into = below(chooser, below(chooser, 2) ? spot.size : min_u64(spot.size, NEAR_START));

	edit->offset = spot.offset + into;
	if (way == ODD_TEXT) {
		const char *text = texts[below(chooser, COUNT_OF(texts))];
		edit->size = strlen(text);
		memcpy(edit->bytes, text, edit->size);
	} else if (way == FILL) {
		edit->size = 1 + (size_t)below(chooser, MAX_EDIT_SIZE);
		memset(edit->bytes, below(chooser, 2) ? 0 : UINT8_MAX, edit->size);
	} else {
		bool is_word = way == POINTER || way == SIBLING || (spot.address && below(chooser, 2));
		edit->size = way == ANY_BYTE ? 1 : is_word ? encoding.word : 1u << below(chooser, 4);
		while (edit->size > spot.size)
			edit->size /= 2;
		edit->offset -= into % edit->size;
		uint64_t number = choose_number(chooser, way, spot, edit);
		for (size_t i = 0; i < edit->size; i++)
			edit->bytes[encoding.big_endian ? edit->size - 1 - i : i] = (uint8_t)(number >> 8 * i);
	}
}

void damage_choose(const struct sample *sample, uint64_t seed, struct damage *damage)
{
	struct chooser chooser = {.sample = sample, .random = seed};
	size_t file = choose_file(&chooser), count = 1 + (size_t)below(&chooser, 1 + below(&chooser, MAX_EDITS));

	*damage = (struct damage){.variant = 1 + (unsigned)below(&chooser, 100), .count = count};
	chooser.file = sample->files.at[file];
	for (struct edit *edit = damage->edits; edit < damage->edits + count; edit++) {
		if (!chooser.site || below(&chooser, 4))
			chooser.site = any_site(&chooser);
		choose_bytes(&chooser, edit);
		edit->file = file;
		edit->offset = min_u64(edit->offset, chooser.file->size - 1);
		edit->size = below(&chooser, CUT_ONE_IN)
				     ? (size_t)min_u64(edit->size, chooser.file->size - edit->offset)
				     : 0;
	}
	/* No input is to count that is not damaged. */
	struct edit *last = &damage->edits[count - 1];
	if (last->size && memcmp(last->bytes, chooser.file->data + last->offset, last->size) == 0)
		last->bytes[below(&chooser, last->size)] ^= (uint8_t)(1u << below(&chooser, 8));
}

bool damage_run(struct sample *sample, const struct damage *damage)
{
	uint8_t saved[MAX_EDITS][MAX_EDIT_SIZE];

	for (size_t i = 0; i < damage->count; i++) {
		const struct edit *edit = &damage->edits[i];
		struct sample_file *file = sample->files.at[edit->file];
		memcpy(saved[i], file->data + edit->offset, edit->size);
		memcpy(file->data + edit->offset, edit->bytes, edit->size);
		file->damaged = true;
		if (!edit->size)
			file->size = (size_t)min_u64(file->size, edit->offset);
	}
	bool reported = sample_run(sample, damage->variant);
	for (size_t i = damage->count; i--;) {
		const struct edit *edit = &damage->edits[i];
		struct sample_file *file = sample->files.at[edit->file];
		memcpy(file->data + edit->offset, saved[i], edit->size);
		file->damaged = false;
		file->size = (size_t)file->status.st_size;
	}
	return reported;
}

void damage_write(const struct damage *damage, FILE *file)
{
	fprintf(file, "variant %x\n", damage->variant);
	for (const struct edit *edit = damage->edits; edit < damage->edits + damage->count; edit++) {
		fprintf(file, "%s %zx %" PRIx64, edit->size ? "set" : "cut", edit->file, edit->offset);
		for (size_t i = 0; i < edit->size; i++)
			fprintf(file, " %02x", edit->bytes[i]);
		fputc('\n', file);
	}
}

bool damage_read(const struct sample *sample, FILE *file, struct damage *damage)
{
	char line[64 + 3 * MAX_EDIT_SIZE];

	if (!fgets(line, sizeof line, file) || !strchr(line, ' '))
		return false;
	*damage = (struct damage){.variant = (unsigned)strtoul(strchr(line, ' '), NULL, 16)};
	while (damage->count < MAX_EDITS && fgets(line, sizeof line, file)) {
		struct edit *edit = &damage->edits[damage->count++];
		char *rest = line + strcspn(line, " ");
		edit->file = strtoul(rest, &rest, 16);
		edit->offset = strtoull(rest, &rest, 16);
		while (*rest == ' ' && edit->size < MAX_EDIT_SIZE)
			edit->bytes[edit->size++] = (uint8_t)strtoul(rest, &rest, 16);
		if (edit->file >= sample->files.count || edit->offset >= sample->files.at[edit->file]->size ||
		    edit->size > sample->files.at[edit->file]->size - edit->offset)
			return false;
	}
	return true;
}
