/* A Sentry event of the native platform. What is not known is left out. */
#include "base/text.h"
#include "report/format/budget.h"
#include "report/format/format.h"
#include "report/format/json_writer.h"
#include "report/format/machines.h"

#include <time.h>

enum {
	UUID_SIZE = 16,
	MAX_EVENT_SIZE = 1000000, /* Relay refuses more than 1 MiB */
	OUTER_SHARE = 5,          /* of the frames that a cut stack keeps, one in so many is from its outer end */
};

struct event {
	struct arena *arena;
	const struct report *report;
	struct json json;
	const struct allowance *allowance;
};

static void write_text(struct event *event, const char *key, const char *text)
{
	json_string_if_known(&event->json, key, budget_text(event->arena, event->allowance, text));
}

/* A version 4 UUID without its dashes. */
static void write_event_id(struct json *json)
{
	uint8_t uuid[UUID_SIZE];

	arc4random_buf(uuid, sizeof uuid);
	uuid[6] = (uuid[6] & 0x0f) | 0x40;
	uuid[8] = (uuid[8] & 0x3f) | 0x80;
	json_key(json, "event_id");
	writer_char(json->out, '"');
	for (size_t i = 0; i < sizeof uuid; i++)
		writer_printf(json->out, "%02x", uuid[i]);
	writer_char(json->out, '"');
}

/* Sentry's word for how a frame was found, or NULL if it has none. */
static const char *trust_of(const struct report_frame *frame)
{
	if (strcmp(frame->method, "registers") == 0 || strcmp(frame->method, "signal") == 0)
		return "context";
	if (strcmp(frame->method, "frame-pointer") == 0)
		return "fp";
	if (strcmp(frame->method, "scan") == 0)
		return "scan";
	return frame->guessed ? NULL : "cfi";
}

static void write_frame(struct event *event, const struct report_frame *frame, bool adjusted)
{
	const struct report_site *site = frame->site;
	struct json *json = &event->json;

	json_open(json, NULL, '{');
	json_address(json, "instruction_addr", report_known(site->pc - (adjusted && !frame->exact_pc)));
	write_text(event, "function", site->function);
	write_text(event, "symbol", site->symbol);
	if (site->module)
		write_text(event, "package", site->module->path ? site->module->path : site->module->name);
	if (site->file) {
		write_text(event, "filename", text_base_name(site->file));
		write_text(event, "abs_path", site->file);
	}
	if (site->line)
		json_number(json, "lineno", report_known(site->line));
	json_string_if_known(json, "trust", trust_of(frame));
	json_close(json, '}');
}

/* Frames run from the outermost in, and there must be one. Sentry steps back from every address but the innermost,
 * which is wrong behind a signal frame. So a stack that has one gets addresses that are adjusted already. */
static void write_stacktrace(struct event *event, const struct report_thread *thread, size_t most)
{
	struct json *json = &event->json;
	size_t count = 0, index = 0;
	bool adjusted = false;

	vec_each (frame, &thread->frames)
		if (format_is_machine_frame(frame))
			adjusted |= frame->exact_pc != !count++;
	if (!count)
		return;
	size_t cut_start = count > most ? most / OUTER_SHARE : count,
	       cut_end = count > most ? cut_start + count - most : count;
	json_open(json, "stacktrace", '{');
	json_open(json, "frames", '[');
	for (size_t i = thread->frames.count; i-- > 0;) {
		if (!format_is_machine_frame(&thread->frames.at[i]))
			continue;
		if (index < cut_start || index >= cut_end)
			write_frame(event, &thread->frames.at[i], adjusted);
		index++;
	}
	json_close(json, ']');
	json_string(json, "instruction_addr_adjustment", adjusted ? "none" : "all_but_first");
	if (count > most) {
		json_open(json, "frames_omitted", '[');
		json_number(json, NULL, report_known(cut_start));
		json_number(json, NULL, report_known(cut_end));
		json_close(json, ']');
	}
	if (thread->registers.count) {
		json_open(json, "registers", '{');
		vec_each (entry, &thread->registers)
			json_address(json, entry->name, report_known(entry->value));
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void write_mechanism(struct json *json, const struct report_crash *crash)
{
	json_open(json, "mechanism", '{');
	json_string(json, "type", "signalhandler");
	json_bool(json, "handled", false);
	json_bool(json, "synthetic", true);
	json_open(json, "meta", '{');
	json_open(json, "signal", '{');
	json_number(json, "number", report_known((uint32_t)crash->signal_number));
	if (crash->has_signal_code) {
		json_key(json, "code");
		writer_printf(json->out, "%d", crash->signal_code);
	}
	json_string_if_known(json, "name", crash->signal);
	json_string_if_known(json, "code_name", crash->original_signal ? NULL : crash->code);
	json_close(json, '}');
	json_close(json, '}');
	json_close(json, '}');
}

static void write_exception(struct event *event)
{
	const struct report *report = event->report;
	struct json *json = &event->json;
	const struct report_crash *crash = &report->crash;

	json_open(json, "exception", '{');
	json_open(json, "values", '[');
	json_open(json, NULL, '{');
	json_string(json, "type", crash->signal ? crash->signal : "signal");
	write_text(event, "value", crash->summary);
	if (crash->tid.known)
		json_number(json, "thread_id", crash->tid);
	write_mechanism(json, crash);
	if (report->threads.count && report->threads.at->crashed)
		write_stacktrace(event, report->threads.at, event->allowance->first_frames);
	json_close(json, '}');
	json_close(json, ']');
	json_close(json, '}');
}

static void write_threads(struct event *event)
{
	const struct report *report = event->report;
	struct json *json = &event->json;

	json_open(json, "threads", '{');
	json_open(json, "values", '[');
	for (size_t i = 0; i < min_u64(report->threads.count, event->allowance->items); i++) {
		const struct report_thread *thread = &report->threads.at[i];
		json_open(json, NULL, '{');
		json_number(json, "id", report_known((uint32_t)thread->tid));
		write_text(event, "name", thread->name);
		json_bool(json, "crashed", thread->crashed);
		if (!thread->crashed)
			write_stacktrace(event, thread, event->allowance->other_frames);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

/* The first 16 bytes of an ID, with zeros for those that it lacks, read as a GUID in the target's byte order. */
static void write_debug_id(struct json *json, const char *hex, bool big_endian)
{
	static const uint8_t swapped[] = {3, 2, 1, 0, 5, 4, 7, 6};
	size_t size = strlen(hex) / 2;

	json_key(json, "debug_id");
	writer_char(json->out, '"');
	for (size_t i = 0; i < UUID_SIZE; i++) {
		size_t from = !big_endian && i < sizeof swapped ? swapped[i] : i;
		if (i == 4 || i == 6 || i == 8 || i == 10)
			writer_char(json->out, '-');
		writer_bytes(json->out, from < size ? hex + 2 * from : "00", 2);
	}
	writer_char(json->out, '"');
}

/* Sentry refuses an image without a debug ID. */
static void write_image(struct event *event, const struct report_module *module)
{
	const struct report *report = event->report;
	struct json *json = &event->json;
	const char *id = module->build_id ? module->build_id : module->text_id;

	if (!id)
		return;
	json_open(json, NULL, '{');
	json_string(json, "type", "elf");
	write_text(event, "code_file", module->path ? module->path : module->name);
	json_string_if_known(json, "code_id", module->build_id);
	write_debug_id(json, id, report->core.big_endian);
	json_address(json, "image_addr", report_known(module->start));
	json_number(json, "image_size", report_known(module->end - module->start));
	json_address(json, "image_vmaddr", report_known(module->start - module->bias));
	json_close(json, '}');
}

static void write_contexts(struct json *json, const struct report *report)
{
	json_open(json, "contexts", '{');
	json_open(json, "os", '{');
	json_string(json, "type", "os");
	json_string(json, "name", "Linux");
	json_close(json, '}');
	if (report->core.arch) {
		json_open(json, "device", '{');
		json_string(json, "type", "device");
		json_string(json, "arch", machines_sentry_name(report->core.arch));
		json_close(json, '}');
	}
	json_close(json, '}');
}

static void write_cut(struct event *event)
{
	const struct report *report = event->report;
	const struct allowance *allowance = event->allowance;

	json_open(&event->json, "extra", '{');
	json_string(&event->json, "corewalk.cut",
		    arena_printf(event->arena,
				 "to stay below 1 MiB: at most %zu frames of the crashed thread and %zu of each other; "
				 "%zu of %zu threads; %zu of %zu modules",
				 allowance->first_frames, allowance->other_frames,
				 (size_t)min_u64(allowance->items, report->threads.count), report->threads.count,
				 (size_t)min_u64(allowance->items, report->modules.count), report->modules.count));
	json_close(&event->json, '}');
}

static void write_event(void *context, struct writer *out, const struct allowance *allowance)
{
	struct event *event = context;
	const struct report *report = event->report;
	const struct report_crash *crash = &report->crash;
	struct json *json = &event->json;

	event->json = (struct json){.out = out};
	event->allowance = allowance;
	json_open(json, NULL, '{');
	write_event_id(json);
	/* A core does not hold the time of its crash, but its file was written then. */
	json_number(json, "timestamp",
		    report->core.time.known ? report->core.time : report_known((uint64_t)time(NULL)));
	json_string(json, "platform", "native");
	json_string(json, "level", crash->signal_number ? "fatal" : "info");
	if (crash->signal_number)
		write_exception(event);
	else
		write_text(event, "message", crash->summary);
	write_threads(event);
	write_contexts(json, report);
	json_open(json, "debug_meta", '{');
	json_open(json, "images", '[');
	for (size_t i = 0; i < min_u64(report->modules.count, allowance->items); i++)
		write_image(event, report->modules.at[i]);
	json_close(json, ']');
	json_close(json, '}');
	json_open(json, "tags", '{');
	json_string_if_known(json, "corewalk.kind", crash->kind);
	json_string_if_known(json, "corewalk.signature", crash->signature);
	json_close(json, '}');
	if (allowance->first_frames != SIZE_MAX)
		write_cut(event);
	json_close(json, '}');
	writer_char(out, '\n');
}

static void write_sentry(struct arena *arena, const struct report *report, const struct format_options *options,
			 struct writer *out)
{
	(void)options;
	budget_write(arena, out, MAX_EVENT_SIZE, write_event, &(struct event){.arena = arena, .report = report});
}

const struct format format_sentry = {.name = "sentry", .needs_modules = true, .write = write_sentry};
