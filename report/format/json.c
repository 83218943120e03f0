#include "report/format/json.h"

#include "report/format/format.h"
#include "report/format/json_answers.h"
#include "report/format/json_heap.h"
#include "report/format/json_waits.h"
#include "report/variables.h"

enum {
	SCHEMA_VERSION = 1
};

static struct report_number unless_zero(uint64_t value)
{
	return (struct report_number){value != 0, value};
}

static void write_process(struct json *json, const struct report *report)
{
	json_open(json, "core", '{');
	json_string(json, "path", report->core.path);
	json_string(json, "arch", report->core.arch);
	json_bool(json, "truncated", report->core.truncated);
	json_close(json, '}');

	json_open(json, "process", '{');
	json_number(json, "pid", report->process.pid);
	json_number(json, "uid", report->process.uid);
	json_string(json, "name", report->process.name);
	json_string(json, "command_line", report->process.command_line);
	json_string(json, "executable", report->process.executable);
	if (report->process.cgroup)
		json_string(json, "cgroup", report->process.cgroup);
	json_close(json, '}');
}

static void write_source(struct json *json, const struct report_source *source)
{
	json_open(json, "source", '{');
	json_string(json, "file", source->file);
	json_number(json, "line", report_known(source->line));
	json_number(json, "first_line", report_known(source->first_line));
	json_open(json, "lines", '[');
	vec_each (line, &source->lines)
		json_string(json, NULL, *line);
	json_close(json, ']');
	json_close(json, '}');
}

static void write_origin(struct json *json, const struct report_site *origin)
{
	if (!origin) {
		json_string(json, "origin", NULL);
		return;
	}
	json_open(json, "origin", '{');
	json_string(json, "language", origin->language);
	json_string(json, "function", origin->function);
	json_string(json, "file", origin->file);
	json_number(json, "line", unless_zero(origin->line));
	json_close(json, '}');
}

static void write_crash(struct json *json, const struct report_crash *crash)
{
	json_open(json, "crash", '{');
	json_number(json, "tid", crash->tid);
	json_string(json, "signal", crash->signal);
	json_string(json, "code", crash->code);
	json_address(json, "address", crash->address);
	json_string(json, "kind", crash->kind);
	json_string(json, "reason", crash->reason);
	json_string(json, "summary", crash->summary);
	json_string(json, "function", crash->function);
	json_string(json, "message", crash->message);
	json_string(json, "exception_type", crash->exception_type);
	json_number(json, "sender_pid", crash->sender_pid);
	json_number(json, "sender_uid", crash->sender_uid);
	json_string(json, "original_signal", crash->original_signal);
	json_string(json, "instruction", crash->instruction);
	json_string(json, "access", crash->access);
	json_string(json, "operand", crash->operand);
	json_string(json, "signature", crash->signature);
	json_number(json, "signature_version", report_known(crash->signature_version));
	json_string(json, "fingerprint", crash->fingerprint);
	json_number(json, "fingerprint_version", report_known(crash->fingerprint_version));
	write_origin(json, crash->origin);
	if (crash->source)
		write_source(json, crash->source);
	json_close(json, '}');
}

static void write_variables(struct json *json, const char *key, struct report_listing listing)
{
	json_open(json, key, '[');
	while (report_next_variable(&listing)) {
		const struct report_variable *variable = &listing.variable;
		json_open(json, NULL, '{');
		json_string(json, "name", variable->name);
		json_string(json, "type", variable->type);
		json_string(json, "value", variable->value);
		json_string(json, "pretty", variable->pretty);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_extra(struct json *json, const struct report_frame *frame)
{
	const struct report_extra *extra = frame->extra;

	if (extra->bsp.known)
		json_address(json, "bsp", extra->bsp);
	if (extra->repeat_count) {
		json_open(json, "repeat", '{');
		json_number(json, "length", report_known(extra->repeat_length));
		json_number(json, "count", report_known(extra->repeat_count));
		json_close(json, '}');
	}
	if (extra->has_args)
		write_variables(json, "args", report_args(frame));
	if (extra->has_locals)
		write_variables(json, "locals", report_locals(frame));
}

static void write_site(struct json *json, const struct report_frame *frame, const struct kept_sites *sites)
{
	const struct report_site *site = frame->site;
	const struct report_module *module = site->module;
	struct kept_site *kept = &sites->at[site->id];
	uint64_t position = writer_position(json->out);

	if (kept->method == frame->method && writer_repeat(json->out, kept->members))
		return;
	json_string(json, "method", frame->method);
	json_string(json, "module", module ? module->name : NULL);
	json_address(json, "module_offset",
		     module && site->pc ? report_known(site->pc - module->start) : unless_zero(0));
	json_string(json, "function", site->function);
	json_string(json, "symbol", site->symbol);
	json_bool(json, "inlined", site->inlined);
	json_string(json, "file", site->file);
	json_number(json, "line", unless_zero(site->line));
	json_number(json, "column", unless_zero(site->column));
	json_string(json, "language", site->language);
	if (!kept->members.text)
		*kept = (struct kept_site){frame->method, writer_keep(json->out, sites->arena, position)};
}

static void write_frame(struct json *json, const struct report_frame *frame, size_t index,
			const struct kept_sites *sites)
{
	json_open(json, NULL, '{');
	json_number(json, "index", report_known(index));
	json_address(json, "pc", (struct report_number){frame->site->pc || !frame->scripted, frame->site->pc});
	json_address(json, "sp", unless_zero(frame->sp));
	write_site(json, frame, sites);
	if (frame->after_gap)
		json_bool(json, "after_gap", true);
	if (frame->extra)
		write_extra(json, frame);
	json_close(json, '}');
}

void json_frames(struct json *json, const struct report_thread *stack, const struct kept_sites *sites)
{
	struct report_counter counter = {.next = stack->skipped};

	json_open(json, "frames", '[');
	vec_each (frame, &stack->frames)
		write_frame(json, frame, report_count(&counter, frame), sites);
	json_close(json, ']');
}

static void write_thread(struct json *json, const struct report_thread *thread, const struct kept_sites *sites)
{
	json_open(json, NULL, '{');
	json_number(json, "tid", report_known((uint32_t)thread->tid));
	if (thread->name)
		json_string(json, "name", thread->name);
	json_bool(json, "crashed", thread->crashed);
	json_bool(json, "complete", thread->complete);
	json_string(json, "end", thread->end);
	json_syscall(json, thread->syscall);
	json_waits_for(json, thread->waits_for);
	json_string_if_known(json, "holds", thread->holds);
	if (thread->skipped)
		json_number(json, "skipped", report_known(thread->skipped));
	if (thread->registers.count) {
		json_open(json, "registers", '{');
		vec_each (entry, &thread->registers)
			json_address(json, entry->name, report_known(entry->value));
		json_close(json, '}');
		json_register_targets(json, thread);
	}
	json_frames(json, thread, sites);
	json_close(json, '}');
}

static void write_deadlock(struct json *json, const struct report_deadlock *deadlock)
{
	json_open(json, NULL, '{');
	json_open(json, "tids", '[');
	vec_each (tid, &deadlock->tids)
		json_number(json, NULL, report_known((uint32_t)*tid));
	json_close(json, ']');
	json_close(json, '}');
}

static void write_module(struct json *json, const struct report_module *module)
{
	json_open(json, NULL, '{');
	json_string(json, "name", module->name);
	json_string(json, "path", module->path);
	json_address(json, "start", report_known(module->start));
	json_address(json, "end", report_known(module->end));
	json_string(json, "build_id", module->build_id);
	json_string(json, "status", module->status);
	json_string(json, "file", module->file);
	json_string(json, "debug_file", module->debug_file);
	json_string(json, "package", module->package);
	json_close(json, '}');
}

static void write_json(struct arena *arena, const struct report *report, const struct format_options *options,
		       struct writer *out)
{
	struct json json = {.out = out};
	struct kept_sites sites = {arena, arena_array(arena, report->site_count, struct kept_site)};

	(void)options;
	json_open(&json, NULL, '{');
	json_number(&json, "schema", report_known(SCHEMA_VERSION));
	write_process(&json, report);
	write_crash(&json, &report->crash);
	json_open(&json, "threads", '[');
	vec_each (thread, &report->threads)
		write_thread(&json, thread, &sites);
	json_close(&json, ']');
	json_tasks(&json, arena, report->tasks, &sites);
	json_open(&json, "deadlocks", '[');
	vec_each (deadlock, &report->deadlocks)
		write_deadlock(&json, deadlock);
	json_close(&json, ']');
	json_heap(&json, report->heap);
	json_answers(&json, report->answers);
	json_open(&json, "modules", '[');
	vec_each (module, &report->modules)
		write_module(&json, *module);
	json_close(&json, ']');
	json_open(&json, "warnings", '[');
	vec_each (warning, &report->warnings)
		json_string(&json, NULL, *warning);
	json_close(&json, ']');
	json_close(&json, '}');
	writer_char(out, '\n');
}

const struct format format_json = {.name = "json", .needs_modules = true, .can_fold = true, .write = write_json};
