#include "runtime/known_code.h"

#include "base/text.h"
#include "symbolize/demangle.h"

unsigned known_function_roles(const struct known_function *known, const char *function)
{
	const char *name = function ? demangle_plain_name(function) : NULL;

	for (; name && known->name; known++) {
		bool reserved = *known->name == '_';
		const char *pattern = known->name + reserved;
		if (*pattern != *name)
			continue;
		size_t stem = strcspn(pattern, "*");
		if (strncmp(name, pattern, stem) == 0 && (pattern[stem] || !name[stem]) &&
		    (!reserved || name != function))
			return known->roles;
	}
	return 0;
}

bool known_prefix(const char *const *prefixes, const char *name)
{
	for (; name && *prefixes; prefixes++)
		if (**prefixes == *name && text_begins_with(name, *prefixes))
			return true;
	return false;
}

unsigned known_system_module(const char *const *prefixes, const struct report_site *site)
{
	return site->module && known_prefix(prefixes, site->module->name) ? ROLE_SYSTEM : 0;
}
