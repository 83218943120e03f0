#include "report/format/text_fit.h"

#include "base/text.h"
#include "base/vec.h"

enum {
	DOTS = 3,
	ESCAPED_WIDTH = 4, /* \xNN */
	HANGING_INDENT = 4,
};

/* A character beyond U+07FF may take two columns, so its first byte counts for that. */
static size_t byte_width(char byte)
{
	unsigned char code = (unsigned char)byte;

	if (code < ' ' || code == 0x7f)
		return ESCAPED_WIDTH;
	return code >= 0xe0 ? 2 : (code & 0xc0) != 0x80;
}

size_t fit_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += byte_width(*text++);
	return width;
}

/* How many of the first bytes fit. */
static int fitting_length(const char *text, size_t width)
{
	int length = 0;

	for (size_t used = 0; text[length] && (used += byte_width(text[length])) <= width;)
		length++;
	return length;
}

const char *fit_end(struct arena *arena, const char *text, size_t width)
{
	if (fit_width(text) <= width)
		return text;
	return arena_printf(arena, "%.*s...", fitting_length(text, width - (size_t)min_u64(width, DOTS)), text);
}

static bool opens_arguments(const char *name, const char *at)
{
	static const char keyword[] = "operator";
	size_t before = (size_t)(at - name) - (at > name && at[-1] == '<');

	/* Not an operator, nor a name such as <module>, Shop.<init> or <T as Trait>::call. */
	return *at == '<' && at > name && !strchr(". ", at[-1]) &&
	       !(before >= strlen(keyword) && text_begins_with(name + before - strlen(keyword), keyword));
}

const char *fit_templates(struct arena *arena, const char *name)
{
	char *brief = arena_array(arena, strlen(name) * 2 + DOTS + 1, char), *out = brief;
	size_t depth = 0;

	for (const char *at = name; *at; at++) {
		if (depth ? *at == '<' : opens_arguments(name, at) && at[1] != '>') {
			out = depth++ ? out : stpcpy(out, "<...");
		} else if (depth && *at == '>' && at[-1] != '-') {
			out = --depth ? out : stpcpy(out, ">");
		} else if (!depth) {
			*out++ = *at;
		}
	}
	return brief;
}

const char *fit_name(struct arena *arena, const char *name, size_t width)
{
	if (fit_width(name) > width)
		name = fit_templates(arena, name);
	if (fit_width(name) <= width || width < DOTS)
		return name;
	/* The end names the function itself. */
	size_t head = (width - DOTS) / 3, used = 0;
	const char *tail = name + strlen(name);
	while ((used += byte_width(tail[-1])) <= width - DOTS - head)
		tail--;
	while ((*tail & 0xc0) == 0x80)
		tail++;
	return arena_printf(arena, "%.*s...%s", fitting_length(name, head), name, tail);
}

const char *fit_file(const char *path)
{
	static const char *const common[] = {"mod.rs", "__init__.py", "__main__.py", "index.js", "init.lua"};
	const char *name = text_base_name(path);

	for (size_t i = 0; i < COUNT_OF(common) && name > path; i++) {
		if (strcmp(name, common[i]) != 0)
			continue;
		const char *slash = memrchr(path, '/', (size_t)(name - path - 1));
		return slash ? slash + 1 : path;
	}
	return name;
}

/* Where to break what is left of a line, which is escaped but for its colours. */
static size_t find_break(const char *text, size_t length, size_t width)
{
	size_t used = 0, space = 0;

	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\033') {
			while (i + 1 < length && text[i] != 'm')
				i++;
			continue;
		}
		space = text[i] == ' ' && used > width / 2 ? i : space;
		used += byte_width(text[i]);
		if (used > width)
			return space ?: i;
	}
	return length;
}

static void pass_line(struct fitter *fitter)
{
	const char *text = fitter->line, *end = text + fitter->length;
	size_t indent = 0, hanging = 0;

	while (text + hanging < end && text[hanging] == ' ')
		hanging++;
	do {
		size_t length = find_break(text, (size_t)(end - text), fitter->width - indent);
		writer_spaces(fitter->out, indent);
		writer_bytes(fitter->out, text, length);
		writer_char(fitter->out, '\n');
		fitter->lines++;
		for (text += length; text < end && *text == ' ';)
			text++;
		indent = (size_t)min_u64(hanging + HANGING_INDENT, fitter->width / 2);
	} while (text < end);
	fitter->length = 0;
}

static void take(void *context, const char *data, size_t size)
{
	struct fitter *fitter = context;

	for (size_t i = 0; i < size; i++) {
		if (fitter->length == fitter->room)
			fitter->line = arena_resize(fitter->arena, fitter->line,
						    fitter->room = 2 * fitter->room + fitter->width, 1);
		if (data[i] == '\n')
			pass_line(fitter);
		else
			fitter->line[fitter->length++] = data[i];
	}
}

struct fitter *fit_open(struct arena *arena, struct writer *out, size_t width)
{
	struct fitter *fitter = arena_new(arena, struct fitter);

	fitter->out = out;
	fitter->arena = arena;
	fitter->width = width;
	writer_start_sink(&fitter->in, take, fitter);
	return fitter;
}
