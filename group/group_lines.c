#include "group/group_lines.h"

#include "base/text.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <limits.h>
#include <string.h>

/* A report is mostly its frames, whose tree would take many times their size, and nothing that a group needs lies
 * deeper than `crash` and `examples`. So the deeper values are not kept for the parser. */
enum {
	KEPT_DEPTH = 2
};

struct skimmer {
	char *text;
	size_t size; /* may be above the limit, though no more is stored */
	uint64_t depth;
	bool in_string, escaped;
};

static void keep(struct skimmer *skimmer, int character)
{
	if (skimmer->size < GROUP_LIMIT_LINE)
		skimmer->text[skimmer->size] = (char)character;
	skimmer->size += skimmer->size <= GROUP_LIMIT_LINE;
}

/* A deep value becomes 0, and a run of them in an array becomes one. */
static void keep_placeholder(struct skimmer *skimmer)
{
	if (skimmer->size >= 2 && skimmer->size <= GROUP_LIMIT_LINE &&
	    memcmp(skimmer->text + skimmer->size - 2, "0,", 2) == 0)
		skimmer->size--;
	else
		keep(skimmer, '0');
}

static void skim(struct skimmer *skimmer, int character)
{
	bool deep = skimmer->depth > KEPT_DEPTH;

	if (skimmer->in_string) {
		skimmer->in_string = skimmer->escaped || character != '"';
		skimmer->escaped = !skimmer->escaped && character == '\\';
	} else if (character == '"') {
		skimmer->in_string = true;
	} else if (character == '{' || character == '[') {
		if (skimmer->depth++ == KEPT_DEPTH) {
			keep_placeholder(skimmer);
			return;
		}
	} else if ((character == '}' || character == ']') && skimmer->depth) {
		skimmer->depth--;
	}
	if (!deep)
		keep(skimmer, character);
}

static const char *text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

/* The member of what may be no object. */
static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* A row and a report's `crash` name these alike. False without a signature, which may be null. */
static bool read_description(struct json_object *object, bool by_fingerprint, struct group *group)
{
	struct json_object *signature;

	group->by_fingerprint = by_fingerprint && member(object, "fingerprint");
	if (!json_object_object_get_ex(object, group->by_fingerprint ? "fingerprint" : "signature", &signature))
		return false;
	group->signature = text_of(signature);
	group->kind = text_of(member(object, "kind"));
	group->function = text_of(member(object, "function"));
	group->summary = text_of(member(object, "summary"));
	return group->signature || !signature;
}

static const char *read_row(struct json_object *row, bool by_fingerprint, struct group *group)
{
	struct json_object *count = member(row, "count"), *examples = member(row, "examples");

	if (!read_description(row, by_fingerprint, group))
		return !by_fingerprint && member(row, "fingerprint")
			       ? "a group of one fingerprint, which needs --by=fingerprint"
			       : "neither a report nor a group: it has no signature";
	if (!json_object_is_type(count, json_type_int) || json_object_get_int64(count) <= 0)
		return "the count is not a positive integer";
	group->count = json_object_get_uint64(count);
	for (size_t i = 0; i < GROUP_EXAMPLES && json_object_is_type(examples, json_type_array); i++)
		group->examples[i] = text_of(json_object_array_get_idx(examples, i));
	return group->count > INT64_MAX ? "the count is too large" : NULL;
}

/* `place` says where the line is. Returns NULL, or what is wrong. */
static const char *add_parsed(struct group_lines *lines, const char *place, bool by_place)
{
	struct json_object *crash = member(lines->parsed, "crash");
	struct group group = {.count = 1};

	if (crash) {
		const char *core = text_of(member(member(lines->parsed, "core"), "path"));
		if (!read_description(crash, lines->by_fingerprint, &group))
			return "the report has no crash.signature";
		group.examples[0] = by_place || !core || strcmp(core, "-") == 0 ? place : core;
	} else {
		const char *fault = read_row(lines->parsed, lines->by_fingerprint, &group);
		if (fault)
			return fault;
	}
	return groups_add(lines->groups, &group) ? NULL : "the count is too large";
}

static void forget_parsed(struct group_lines *lines)
{
	json_object_put(lines->parsed);
	lines->parsed = NULL;
}

/* Sets lines->parsed unless the line is blank. Returns NULL, or what is wrong. */
static const char *parse(struct group_lines *lines, size_t size)
{
	const char *text = lines->text;

	if (size > GROUP_LIMIT_LINE)
		return "longer than the limit of 1 MiB, without its threads and modules";
	lines->text[size] = '\0';
	if (strlen(text) != size)
		return "not UTF-8 text: it holds a NUL byte";
	text += text_mark_size(text, SIZE_MAX);
	text += strspn(text, " \t\r");
	if (!*text)
		return NULL;
	if (*text != '{')
		return "not a JSON object; each report must be on one line";
	json_tokener_reset(lines->tokener);
	lines->parsed = json_tokener_parse_ex(lines->tokener, text, (int)strlen(text));
	enum json_tokener_error error = json_tokener_get_error(lines->tokener);
	if (error == json_tokener_continue)
		return "the line ends inside its JSON object";
	return lines->parsed ? NULL : "not valid JSON";
}

void group_lines_read(struct group_lines *lines, FILE *file, const char *name, bool by_place)
{
	int character = 0;

	for (uint64_t number = 1; character != EOF; number++) {
		struct skimmer skimmer = {.text = lines->text};
		while ((character = getc_unlocked(file)) != EOF && character != '\n')
			skim(&skimmer, character);
		const char *fault = parse(lines, skimmer.size);
		if (lines->parsed) {
			char place[PATH_MAX + sizeof ":18446744073709551615"];
			snprintf(place, sizeof place, "%s:%" PRIu64, name, number);
			fault = add_parsed(lines, number > 1 ? place : name, by_place);
			forget_parsed(lines);
		}
		if (fault)
			lines->complain(lines->context, name, number, fault);
	}
}

static void release(void *resource)
{
	struct group_lines *lines = resource;

	forget_parsed(lines);
	json_tokener_free(lines->tokener);
}

struct group_lines *group_lines_new(struct groups *groups)
{
	struct group_lines *lines = arena_new(groups->arena, struct group_lines);

	lines->groups = groups;
	lines->text = arena_resize(groups->arena, NULL, GROUP_LIMIT_LINE + 1, 1);
	lines->tokener = json_tokener_new();
	if (!lines->tokener)
		arena_exhausted(groups->arena);
	arena_defer(groups->arena, release, lines);
	json_tokener_set_flags(lines->tokener, JSON_TOKENER_STRICT);
	return lines;
}
