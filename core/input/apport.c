#include "core/input/apport.h"

#include "base/text.h"
#include "base/vec.h"

#include <ctype.h>
#include <limits.h>
#include <resolv.h>

enum {
	MAX_LINE_LENGTH = PATH_MAX + 32, /* the rest of a longer line is of no interest */
	MAX_TEXT_SIZE = 256 << 20,       /* before the core */
	GROUP_DIGITS = 4,
	GROUP_BYTES = 3,
	BATCH_GROUPS = 1024,
};

struct apport {
	struct flow flow;
	uint64_t taken;    /* how much of the text has been buffered */
	struct bytes text; /* the unread part of the buffer */
	bool in_line;      /* within a line of the core, behind its leading space */
	bool core_ended;
	struct bytes decoded; /* the unread part of the batch */
	uint8_t batch[BATCH_GROUPS * GROUP_BYTES + 1];
	uint8_t buffer[FLOW_CHUNK_SIZE];
};

static int next_character(struct apport *apport)
{
	if (!apport->text.size) {
		apport->text = (struct bytes){
			apport->buffer, flow_read_some(apport->flow.inner, apport->buffer, sizeof apport->buffer)};
		apport->taken += apport->text.size;
		if (!apport->text.size)
			return EOF;
	}
	apport->text.size--;
	return *apport->text.data++;
}

/* False at the end of the text. */
static bool read_line(struct apport *apport, char line[MAX_LINE_LENGTH])
{
	size_t length = 0;
	int character;

	while ((character = next_character(apport)) != '\n' && character != EOF && apport->taken <= MAX_TEXT_SIZE)
		if (character != '\r' && length < MAX_LINE_LENGTH - 1)
			line[length++] = (char)character;
	line[length] = '\0';
	return character == '\n';
}

/* The next digit of the core, or EOF. */
static int next_digit(struct apport *apport)
{
	while (!apport->core_ended) {
		int character = next_character(apport);
		if (character == '\n' || character == '\r')
			apport->in_line = false;
		else if (character == ' ')
			apport->in_line = true;
		else if (character != EOF && apport->in_line)
			return character;
		else
			apport->core_ended = true;
	}
	return EOF;
}

/* Each line is padded by itself, and the decoder takes nothing behind padding. So a batch ends there. */
static void decode_batch(struct apport *apport)
{
	char digits[BATCH_GROUPS * GROUP_DIGITS + 1];
	size_t count = 0;

	for (int digit; count < sizeof digits - 1 && (digit = next_digit(apport)) != EOF;) {
		digits[count++] = (char)(digit ? digit : '?');
		if (digit == '=' && count % GROUP_DIGITS == 0)
			break;
	}
	digits[count - count % GROUP_DIGITS] = '\0';
	int size = b64_pton(digits, apport->batch, sizeof apport->batch);
	if (size < 0)
		apport->flow.fault = "the Apport report's CoreDump field is not valid base64";
	else
		apport->decoded = (struct bytes){apport->batch, (size_t)size};
}

static size_t read_core(struct flow *flow, uint8_t *buffer, size_t size)
{
	struct apport *apport = (struct apport *)flow;

	if (!apport->decoded.size && !flow->fault)
		decode_batch(apport);
	return flow_take(&apport->decoded, buffer, size);
}

/* The value if the line is that field's, or NULL. */
static const char *value_of(const char *line, const char *key)
{
	size_t length = strlen(key);

	return strncmp(line, key, length) == 0 && line[length] == ':' ? line + length + 1 + (line[length + 1] == ' ')
								      : NULL;
}

/* Reads up to the core's first line. Returns a fault, or NULL. */
static const char *find_core(struct arena *arena, struct apport *apport, const char **executable)
{
	char line[MAX_LINE_LENGTH] = "", path[MAX_LINE_LENGTH] = "";
	bool interpreted = false;

	while (read_line(apport, line)) {
		const char *process = value_of(line, "CoreDump"), *interpreter = value_of(line, "InterpreterPath");
		if (process && strncmp(process, "base64", strlen("base64")) == 0) {
			*executable = *path ? arena_string(arena, path, sizeof path) : NULL;
			return NULL;
		}
		/* Beside an interpreter, ExecutablePath names the script. */
		const char *program = interpreter || interpreted ? interpreter : value_of(line, "ExecutablePath");
		interpreted |= interpreter != NULL;
		if (program)
			memcpy(path, program, strlen(program) + 1);
	}
	if (apport->taken > MAX_TEXT_SIZE)
		return arena_printf(arena, "the Apport report has more than the limit of %d MiB before its core",
				    MAX_TEXT_SIZE >> 20);
	return "not an ELF file, nor an Apport report with a CoreDump field";
}

static bool begins_with_field(struct bytes start)
{
	size_t length = 0;

	start = bytes_slice(start, text_mark_size((const char *)start.data, start.size), UINT64_MAX);
	while (length < start.size && isalnum(start.data[length]))
		length++;
	return length && length < start.size && start.data[length] == ':';
}

struct flow *apport_open(struct arena *arena, struct flow *text, struct bytes start, const char **executable)
{
	if (!begins_with_field(start))
		return NULL;
	struct apport *apport = arena_new(arena, struct apport);
	apport->flow = (struct flow){.produce = read_core, .inner = text};
	apport->flow.fault = find_core(arena, apport, executable);
	return &apport->flow;
}
