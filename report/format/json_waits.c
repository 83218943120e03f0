#include "report/format/json_waits.h"

void json_syscall(struct json *json, const struct report_syscall *call)
{
	if (!call) {
		json_string(json, "syscall", NULL);
		return;
	}
	json_open(json, "syscall", '{');
	json_string(json, "name", call->name);
	json_number(json, "number", report_known(call->number));
	json_open(json, "args", '[');
	for (unsigned i = 0; i < call->count; i++)
		json_address(json, NULL, (struct report_number){call->known >> i & 1, call->args[i]});
	json_close(json, ']');
	json_close(json, '}');
}

void json_waits_for(struct json *json, const struct wait *wait)
{
	if (!wait) {
		json_string(json, "waits_for", NULL);
		return;
	}
	json_open(json, "waits_for", '{');
	json_string(json, "kind", wait->kind);
	json_address(json, "address", (struct report_number){wait->address != 0, wait->address});
	json_string(json, "name", wait->name);
	json_number(json, "owner", (struct report_number){wait->owner != 0, (uint32_t)wait->owner});
	json_bool(json, "owner_exited", wait->owner_exited);
	json_bool(json, "timed", wait->timed);
	json_string_if_known(json, "remark", wait->remark);
	json_close(json, '}');
}
