#include "report/format/escape.h"

/* The length of the well-formed character of several bytes at `text`, or 0. */
static size_t decode_utf8(const unsigned char *text, uint32_t *character)
{
	static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;

	if (*text < 0xc0 || *text > 0xf4)
		return 0;
	*character = *text & 0x7fu >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (text[i] & 0x3fu);
	}
	bool surrogate = *character >= 0xd800 && *character <= 0xdfff;
	return *character < least[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x61c ||
	       character == 0x200e || character == 0x200f || (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

static void escape(struct writer *out, const char *string, bool json)
{
	const unsigned char *text = (const unsigned char *)string;

	for (;;) {
		size_t plain = 0;
		while (text[plain] >= 0x20 && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\')
			plain++;
		writer_bytes(out, text, plain);
		text += plain;
		if (!*text)
			return;

		uint32_t character = *text;
		size_t length = character < 0x80 ? 1 : decode_utf8(text, &character);
		if (length && !is_control(character)) {
			if (json && length == 1)
				writer_char(out, '\\');
			writer_bytes(out, text, length);
		} else if (json) {
			writer_printf(out, "\\u%04x", length ? character : 0xfffdu);
		} else {
			writer_printf(out, "\\x%02x", *text);
			length = 1;
		}
		text += length ? length : 1;
	}
}

void escape_text(struct writer *out, const char *text)
{
	escape(out, text, false);
}

void escape_json(struct writer *out, const char *text)
{
	writer_char(out, '"');
	escape(out, text, true);
	writer_char(out, '"');
}
