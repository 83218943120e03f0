#include "report/build/source.h"

#include "base/text.h"
#include "locate/files.h"
#include "locate/search.h"

#include <errno.h>
#include <limits.h>
#include <md5.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	CONTEXT_LINES = 5, /* on each side */
	MAX_FILE_SIZE = 64 << 20,
	MAX_LINE_LENGTH = 400,
	MAX_TRAILING_PARTS = 32,
	TAB_WIDTH = 8,
	MAX_TRIED_FRAMES = 32,
};

struct source_search {
	struct builder *builder;
	const struct report_site *site;
	const uint8_t *md5;  /* of the file that was compiled, or NULL */
	const char *trouble; /* with the first file that was there */
};

static bool refuse(struct source_search *search, const char *path, const char *reason)
{
	if (!search->trouble)
		search->trouble = arena_printf(search->builder->arena, "%s: %s", path, reason);
	return false;
}

/* The contents with a NUL behind them, or NULL. */
static char *read_file(struct source_search *search, enum files_origin origin, const char *path, size_t *size)
{
	struct arena *arena = search->builder->arena;
	int fd = files_open(files_of(search->builder->process), origin, path);
	struct stat status;

	if (fd < 0) {
		if (errno != ENOENT && errno != ENOTDIR)
			refuse(search, path, files_reason(errno));
		return NULL;
	}
	arena_defer_close(arena, fd);
	if (fstat(fd, &status) != 0 || status.st_size > MAX_FILE_SIZE) {
		refuse(search, path, arena_printf(arena, "it is larger than the limit of %d MiB", MAX_FILE_SIZE >> 20));
		return NULL;
	}
	*size = (size_t)status.st_size;
	char *text = arena_resize(arena, NULL, *size + 1, 1);
	text[*size] = '\0';
	if (read(fd, text, *size) == status.st_size)
		return text;
	refuse(search, path, "it cannot be read to its end");
	return NULL;
}

static bool has_md5(const struct source_search *search, const char *text, size_t size)
{
	uint8_t digest[MD5_DIGEST_LENGTH];
	MD5_CTX context;

	if (!search->md5)
		return true;
	MD5Init(&context);
	MD5Update(&context, (const uint8_t *)text, size);
	MD5Final(digest, &context);
	return memcmp(digest, search->md5, sizeof digest) == 0;
}

/* Drops a byte order mark, and ends with LF what compilers take for a line: also one that ends with CRLF or CR. */
static void normalize(char *text)
{
	for (const char *from = text + text_mark_size(text, SIZE_MAX); *from; from++)
		if (from[0] != '\r')
			*text++ = *from;
		else if (from[1] != '\n')
			*text++ = '\n';
	*text = '\0';
}

/* A line with its tabs as spaces. */
static const char *copy_line(struct arena *arena, const char *text)
{
	char line[MAX_LINE_LENGTH + TAB_WIDTH];
	unsigned length = 0, column = 0;

	for (; *text && *text != '\n' && length < MAX_LINE_LENGTH; text++) {
		bool continues_character = (*text & 0xc0) == 0x80;
		unsigned count = *text == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
		memset(line + length, *text == '\t' ? ' ' : *text, count);
		length += count;
		column += continues_character ? 0 : count;
	}
	return arena_printf(arena, "%.*s%s", (int)length, line, *text && *text != '\n' ? "..." : "");
}

static bool take_lines(struct source_search *search, const char *path, const char *text)
{
	struct arena *arena = search->builder->arena;
	struct report_source *source = arena_new(arena, struct report_source);
	uint32_t line = search->site->line, count = 0;

	*source = (struct report_source){path, line, line > CONTEXT_LINES ? line - CONTEXT_LINES : 1, {0}};
	for (; *text && count < (uint64_t)line + CONTEXT_LINES; text += *text == '\n') {
		if (++count >= source->first_line)
			vec_push(arena, &source->lines, copy_line(arena, text));
		text += strcspn(text, "\n");
	}
	if (count < line)
		return refuse(
			search, path,
			arena_printf(arena, "it is not the file that was compiled, since it has no line %u", line));
	search->builder->report->crash.source = source;
	return true;
}

static bool try_file(struct source_search *search, enum files_origin origin, const char *path)
{
	size_t size;
	char *text = read_file(search, origin, path, &size);
	bool is_taken;

	if (!text)
		return false;
	bool is_text = strlen(text) == size, is_same = has_md5(search, text, size);
	normalize(text);
	if (!is_text)
		is_taken = refuse(search, path, "it has NUL bytes, so it is UTF-16 or no text at all");
	else if (!is_same && !has_md5(search, text, strlen(text))) /* a checkout may have changed the line ends */
		is_taken = refuse(search, path, "it is not the file that was compiled, since its MD5 differs");
	else
		is_taken = take_lines(search, path, text);
	arena_release(search->builder->arena, text);
	return is_taken;
}

/* Tries the trailing parts of the path in the folder that holds `neighbour`, or in the one above. */
static bool try_beside(struct source_search *search, enum files_origin origin, const char *neighbour, const char *up,
		       const char *parts)
{
	return neighbour &&
	       try_file(search, origin,
			arena_printf(search->builder->arena, "%.*s%s%.*s", (int)(text_base_name(neighbour) - neighbour),
				     neighbour, up, PATH_MAX, parts));
}

static bool try_parts(struct source_search *search, const char *parts)
{
	const struct process *process = search->builder->process;
	const char *executable = files_of(process)->executable;
	enum files_origin origin = executable ? FILES_HOST : FILES_TARGET;

	if (!executable && process->executable)
		executable = process->executable->path;
	/* Programs are often built in a folder beside their sources. That way up could lead out of a sysroot. */
	return try_beside(search, origin, executable, "", parts) ||
	       try_beside(search, FILES_HOST, search->builder->options->core_path, "", parts) ||
	       try_beside(search, FILES_HOST, "", "", parts) ||
	       (strchr(parts, '/') && !files_of(process)->sysroot &&
		try_beside(search, origin, executable, "../", parts));
}

/* The longest trailing parts come first. None of them has "..", so none leaves the folder that it is tried in. */
static bool try_moved(struct source_search *search)
{
	const char *path = search->site->file, *starts[MAX_TRAILING_PARTS];
	size_t count = 0;

	for (size_t i = strlen(path); i-- > 0 && count < MAX_TRAILING_PARTS;) {
		const char *part = path + i;
		if (*part == '/' || (part > path && part[-1] != '/'))
			continue;
		if (strncmp(part, "../", 3) == 0)
			break;
		starts[count++] = part;
	}
	while (count)
		if (try_parts(search, starts[--count]))
			return true;
	return false;
}

static const uint8_t *md5_of_site(struct builder *builder, const struct report_frame *blamed)
{
	if (blamed->scripted)
		return NULL;
	const struct frame *frame = &builder->culprit->stack.frames.at[blamed->walked];
	struct place place = {.address = frame_lookup_address(frame)};

	symbolize_places(builder->process, &builder->options->symbolize, &place, 1);
	for (const struct location *location = place.locations; location < place.locations + place.count; location++)
		if (location->file && strcmp(location->file, blamed->site->file) == 0)
			return location->md5;
	return NULL;
}

static bool try_servers(struct source_search *search, const struct report_frame *frame)
{
	struct process *process = search->builder->process;
	const struct module *module = frame && !frame->scripted ? module_at(process, frame->site->pc) : NULL;
	const char *copy = module ? search_source(process, module->build_id, search->site->file) : NULL;

	return copy && try_file(search, FILES_HOST, copy);
}

/* `frame` is the site's, or NULL. Leaves the first trouble in `trouble`. */
static bool find_source(struct builder *builder, const struct report_site *site, const struct report_frame *frame,
			const char **trouble)
{
	if (!site->file || !site->line)
		return false;
	struct source_search search = {builder, site, frame ? md5_of_site(builder, frame) : NULL, NULL};
	if (try_file(&search, FILES_TARGET, site->file) || try_moved(&search) || try_servers(&search, frame))
		return true;
	if (!*trouble)
		*trouble = search.trouble
				   ?: arena_printf(builder->arena, "%s is missing; run corewalk at the top of its tree",
						   site->file);
	return false;
}

static bool find_origins(struct builder *builder, const char **trouble)
{
	const struct report_site *origin = builder->report->crash.origin;

	vec_each (frame, &builder->culprit->report.frames)
		if (frame->site == origin)
			return find_source(builder, origin, frame, trouble);
	return origin && find_source(builder, origin, NULL, trouble);
}

void source_add_origin(struct builder *builder)
{
	const char *trouble = NULL;

	find_origins(builder, &trouble);
}

void source_add(struct builder *builder)
{
	const struct report_crash *crash = &builder->report->crash;
	const char *trouble = NULL;
	size_t tried = 0;

	if ((crash->blamed && find_source(builder, crash->blamed->site, crash->blamed, &trouble)) ||
	    (crash->origin && (!crash->blamed || crash->origin != crash->blamed->site) &&
	     find_origins(builder, &trouble)))
		return;
	vec_each (frame, &builder->culprit->report.frames)
		if (crash->blamed && frame->walked > crash->blamed->walked && frame->site->line &&
		    tried++ < MAX_TRIED_FRAMES && find_source(builder, frame->site, frame, &trouble))
			return;
	warnings_add(builder->process->warnings, "no source is shown: %s",
		     trouble
			     ?: crash->blamed ? "the blamed frame has no file and line"
					      : "no frame is to blame");
}
