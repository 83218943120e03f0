#include "group/group_lines.h"

#include "base/text.h"
#include "group/records.h"
#include "group/sample.h"
#include "group/seen.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <limits.h>
#include <string.h>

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

static void read_sample(struct group_lines *lines, struct skimmer *thread, struct group *group)
{
	if (!thread->size || thread->size > SKIMMER_LIMIT)
		return;
	json_tokener_reset(lines->tokener);
	struct json_object *parsed = json_tokener_parse_ex(lines->tokener, thread->text, (int)thread->size);
	group->stack = sample_text(parsed, lines->sample);
	json_object_put(parsed);
}

/* `place` says where the record is. Returns NULL, or what is wrong. */
static const char *add_parsed(struct group_lines *lines, struct records *records, const char *name, const char *place,
			      bool by_place)
{
	struct json_object *crash = member(lines->parsed, "crash");
	struct group group = {.count = 1};

	if (crash) {
		const char *core = text_of(member(member(lines->parsed, "core"), "path"));
		if (!read_description(crash, lines->by_fingerprint, &group))
			return "the report has no crash.signature";
		group.examples[0] = by_place || !core || strcmp(core, "-") == 0 ? place : core;
		if (lines->sample) {
			const char *suffix = strrchr(name, '.');
			bool is_alone = suffix && strcmp(suffix, ".json") == 0 && !records->in_array && place == name;
			group.first_seen = group.last_seen = seen_at(is_alone ? name : NULL, core);
			read_sample(lines, &records->thread, &group);
		}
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

	if (size > SKIMMER_LIMIT)
		return "longer than the limit of 1 MiB, without its threads and modules";
	lines->text[size] = '\0';
	if (strlen(text) != size)
		return "not UTF-8 text: it holds a NUL byte";
	text += text_mark_size(text, SIZE_MAX);
	text += strspn(text, " \t\r");
	if (!*text)
		return NULL;
	if (*text != '{')
		return "not a JSON object";
	json_tokener_reset(lines->tokener);
	lines->parsed = json_tokener_parse_ex(lines->tokener, text, (int)strlen(text));
	enum json_tokener_error error = json_tokener_get_error(lines->tokener);
	if (error == json_tokener_continue)
		return "the JSON object is cut off";
	return lines->parsed ? NULL : "not valid JSON";
}

void group_lines_read(struct group_lines *lines, FILE *file, const char *name, bool by_place)
{
	struct records records = {.file = file, .text = lines->text, .thread_text = lines->thread_text};

	while (records_next(&records)) {
		uint64_t number = records.first_line;
		const char *fault = parse(lines, records.top.size);
		if (lines->parsed) {
			char place[PATH_MAX + sizeof ":18446744073709551615"];
			snprintf(place, sizeof place, "%s:%" PRIu64, name, number);
			fault = add_parsed(lines, &records, name, number > 1 ? place : name, by_place);
			forget_parsed(lines);
		}
		if (fault)
			lines->complain(lines->context, name, number, fault);
	}
	if (records.in_array)
		lines->complain(lines->context, name, records.first_line, "the JSON array is cut off");
}

static void release(void *resource)
{
	struct group_lines *lines = resource;

	forget_parsed(lines);
	json_tokener_free(lines->tokener);
}

struct group_lines *group_lines_new(struct groups *groups, bool with_samples)
{
	struct group_lines *lines = arena_new(groups->arena, struct group_lines);

	lines->groups = groups;
	lines->text = arena_resize(groups->arena, NULL, SKIMMER_LIMIT + 1, 1);
	if (with_samples) {
		lines->thread_text = arena_resize(groups->arena, NULL, SKIMMER_LIMIT + 1, 1);
		lines->sample = arena_array(groups->arena, SAMPLE_SIZE, char);
	}
	lines->tokener = json_tokener_new();
	if (!lines->tokener)
		arena_exhausted(groups->arena);
	arena_defer(groups->arena, release, lines);
	json_tokener_set_flags(lines->tokener, JSON_TOKENER_STRICT);
	return lines;
}
