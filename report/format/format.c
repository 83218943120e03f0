#include "report/format/format.h"

const struct format *format_named(const char *name)
{
	static const struct format *const formats[] = {&format_text, &format_json,   &format_html,
						       &format_gdb,  &format_sentry, &format_abrt};

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}
