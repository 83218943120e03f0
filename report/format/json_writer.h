/* Streams JSON on one line. Each call takes the member's key, which is NULL in an array and at the top. */
#pragma once

#include "report/format/escape.h"
#include "report/report.h"

struct json {
	struct writer *out;
	bool needs_comma;
};

static inline void json_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		writer_char(json->out, ',');
	json->needs_comma = true;
	if (key) {
		writer_char(json->out, '"');
		writer_text(json->out, key);
		writer_text(json->out, "\":");
	}
}

/* `bracket` is '{' or '[', and then '}' or ']'. */
static inline void json_open(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	writer_char(json->out, bracket);
	json->needs_comma = false;
}

static inline void json_close(struct json *json, char bracket)
{
	writer_char(json->out, bracket);
	json->needs_comma = true;
}

/* NULL gives null. */
static inline void json_string(struct json *json, const char *key, const char *text)
{
	json_key(json, key);
	if (text)
		escape_json(json->out, text);
	else
		writer_text(json->out, "null");
}

/* NULL leaves the member out. */
static inline void json_string_if_known(struct json *json, const char *key, const char *text)
{
	if (text)
		json_string(json, key, text);
}

static inline void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	writer_text(json->out, value ? "true" : "false");
}

static inline void json_number(struct json *json, const char *key, struct report_number number)
{
	json_key(json, key);
	if (number.known)
		writer_decimal(json->out, number.value);
	else
		writer_text(json->out, "null");
}

/* A string of hex digits behind "0x". */
static inline void json_address(struct json *json, const char *key, struct report_number address)
{
	json_key(json, key);
	if (!address.known) {
		writer_text(json->out, "null");
		return;
	}
	writer_char(json->out, '"');
	writer_hex(json->out, address.value, 1);
	writer_char(json->out, '"');
}
