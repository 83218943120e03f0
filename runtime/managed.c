#include "runtime/managed.h"

#include "runtime/generated.h"

enum {
	MAX_SEARCH = 1 << 30,
	HIGH_SURROGATES = 0xd800,
	LOW_SURROGATES = 0xdc00,
	SURROGATE_BITS = 10,
	BEYOND_16_BITS = 0x10000,
	REPLACEMENT = 0xfffd,
};

bool managed_spend(struct process *process, uint64_t *spent, uint64_t bytes)
{
	if (*spent <= MAX_SEARCH && *spent + bytes > MAX_SEARCH)
		warnings_add(process->warnings,
			     "past the limit of %d MiB of code and tables, frames lack lines and inlined calls",
			     MAX_SEARCH >> 20);
	*spent += bytes;
	return *spent <= MAX_SEARCH;
}

bool managed_inlining_fits(struct process *process, uint64_t count)
{
	if (count > MANAGED_MAX_INLINED)
		warnings_add(process->warnings,
			     "a frame lacks its line and its inlined calls, which are past the limit of %d",
			     MANAGED_MAX_INLINED);
	return count <= MANAGED_MAX_INLINED;
}

bool managed_table_fits(struct process *process, uint64_t size)
{
	if (size > MANAGED_MAX_TABLE)
		warnings_add(process->warnings,
			     "a frame may lack its line and its inlined calls, as its code or a table is past the "
			     "limit of %d MiB",
			     MANAGED_MAX_TABLE >> 20);
	return size <= MANAGED_MAX_TABLE;
}

static char *put_utf8(char *out, uint32_t point)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < BEYOND_16_BITS ? 2 : 3;

	*out++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return out;
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
	return (unit - surrogates) >> SURROGATE_BITS == 0;
}

const char *managed_text(struct arena *arena, struct bytes characters, unsigned width)
{
	size_t count = characters.size / width;
	char *text = arena_alloc(arena, count + 1, 3), *out = text;

	for (size_t i = 0; i < count; i++) {
		uint32_t point = (uint32_t)decode_uint(characters.data + i * width, width, false);
		uint32_t next =
			i + 1 < count ? (uint32_t)decode_uint(characters.data + (i + 1) * width, width, false) : 0;
		if (is_among(point, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
			point = BEYOND_16_BITS + ((point - HIGH_SURROGATES) << SURROGATE_BITS) + next - LOW_SURROGATES;
			i++;
		} else if (!point || is_among(point, HIGH_SURROGATES) || is_among(point, LOW_SURROGATES)) {
			point = REPLACEMENT;
		}
		out = put_utf8(out, point);
	}
	return text;
}

void managed_push(struct arena *arena, struct map *locations, managed_frames *frames, struct location location,
		  unsigned roles)
{
	const uint64_t parts[] = {(uintptr_t)location.function, (uintptr_t)location.file, location.line,
				  location.column};
	uint64_t key = map_key(parts, sizeof parts);
	struct location *kept = map_get(locations, key);

	if (!kept || kept->function != location.function || kept->file != location.file ||
	    kept->line != location.line || kept->column != location.column)
		map_put(arena, locations, key, kept = arena_copy(arena, &location, sizeof location));
	vec_push(arena, frames, (struct script_frame){.location = kept, .roles = roles});
}

void managed_mark_inlined(managed_frames *frames, size_t first)
{
	for (size_t i = first; i + 1 < frames->count; i++)
		frames->at[i].inlined = true;
}

void managed_flush(struct process *process, managed_frames *frames, const struct report_frame *host, bool replace,
		   struct frame_sink *out)
{
	struct module *module = frames->count && !host->site->module ? generated_module(process, host->site->pc) : NULL;

	vec_each (frame, frames) {
		frame->replaces_host = replace;
		frame->module = module;
		out->add(out, host, frame);
	}
	frames->count = 0;
}
