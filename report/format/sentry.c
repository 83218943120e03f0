/* A Sentry event of the native platform. What is not known is left out. */
#include "report/format/format.h"
#include "report/format/json_writer.h"

#include <sys/stat.h>
#include <time.h>

enum {
	UUID_SIZE = 16
};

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

/* A core does not hold the time of its crash, but its file was written then. */
static uint64_t time_of_crash(const struct report *report)
{
	struct stat status;
	const char *path = report->core.path;
	bool is_file = path && strcmp(path, "-") != 0 && stat(path, &status) == 0 && status.st_mtime > 0;

	return (uint64_t)(is_file ? status.st_mtime : time(NULL));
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

static void write_frame(struct json *json, const struct report_frame *frame)
{
	const struct report_site *site = frame->site;

	json_open(json, NULL, '{');
	json_address(json, "instruction_addr", report_known(site->pc));
	json_string_if_known(json, "function", site->function);
	json_string_if_known(json, "symbol", site->symbol);
	if (site->module)
		json_string(json, "package", site->module->path ? site->module->path : site->module->name);
	if (site->file) {
		const char *slash = strrchr(site->file, '/');
		json_string(json, "filename", slash ? slash + 1 : site->file);
		json_string(json, "abs_path", site->file);
	}
	if (site->line)
		json_number(json, "lineno", report_known(site->line));
	json_string_if_known(json, "trust", trust_of(frame));
	json_close(json, '}');
}

/* Frames run from the outermost in, and there must be one. */
static void write_stacktrace(struct json *json, const struct report_thread *thread)
{
	size_t count = thread->frames.count;

	while (count && !format_is_machine_frame(&thread->frames.at[count - 1]))
		count--;
	if (!count)
		return;
	json_open(json, "stacktrace", '{');
	json_open(json, "frames", '[');
	while (count-- > 0)
		if (format_is_machine_frame(&thread->frames.at[count]))
			write_frame(json, &thread->frames.at[count]);
	json_close(json, ']');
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
	json_string_if_known(json, "name", crash->signal);
	json_close(json, '}');
	json_close(json, '}');
	json_close(json, '}');
}

static void write_exception(struct json *json, const struct report *report)
{
	const struct report_crash *crash = &report->crash;

	json_open(json, "exception", '{');
	json_open(json, "values", '[');
	json_open(json, NULL, '{');
	json_string(json, "type", crash->signal ? crash->signal : "signal");
	json_string_if_known(json, "value", crash->summary);
	if (crash->tid.known)
		json_number(json, "thread_id", crash->tid);
	write_mechanism(json, crash);
	if (report->threads.count && report->threads.at->crashed)
		write_stacktrace(json, report->threads.at);
	json_close(json, '}');
	json_close(json, ']');
	json_close(json, '}');
}

static void write_threads(struct json *json, const struct report *report)
{
	json_open(json, "threads", '{');
	json_open(json, "values", '[');
	vec_each (thread, &report->threads) {
		json_open(json, NULL, '{');
		json_number(json, "id", report_known((uint32_t)thread->tid));
		json_string_if_known(json, "name", thread->name);
		json_bool(json, "crashed", thread->crashed);
		if (!thread->crashed)
			write_stacktrace(json, thread);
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
static void write_image(struct json *json, const struct report *report, const struct report_module *module)
{
	const char *id = module->build_id ? module->build_id : module->text_id;

	if (!id)
		return;
	json_open(json, NULL, '{');
	json_string(json, "type", "elf");
	json_string(json, "code_file", module->path ? module->path : module->name);
	json_string_if_known(json, "code_id", module->build_id);
	write_debug_id(json, id, report->core.big_endian);
	json_address(json, "image_addr", report_known(module->start));
	json_number(json, "image_size", report_known(module->end - module->start));
	json_address(json, "image_vmaddr", report_known(module->start - module->bias));
	json_close(json, '}');
}

static void write_sentry(struct arena *arena, const struct report *report, const struct format_options *options,
			 struct writer *out)
{
	const struct report_crash *crash = &report->crash;
	struct json json = {.out = out};

	(void)arena;
	(void)options;
	json_open(&json, NULL, '{');
	write_event_id(&json);
	json_number(&json, "timestamp", report_known(time_of_crash(report)));
	json_string(&json, "platform", "native");
	json_string(&json, "level", crash->signal_number ? "fatal" : "info");
	if (crash->signal_number)
		write_exception(&json, report);
	else
		json_string_if_known(&json, "message", crash->summary);
	write_threads(&json, report);
	json_open(&json, "debug_meta", '{');
	json_open(&json, "images", '[');
	vec_each (module, &report->modules)
		write_image(&json, report, *module);
	json_close(&json, ']');
	json_close(&json, '}');
	json_open(&json, "tags", '{');
	json_string_if_known(&json, "corewalk.kind", crash->kind);
	json_string_if_known(&json, "corewalk.signature", crash->signature);
	json_close(&json, '}');
	json_close(&json, '}');
	writer_char(out, '\n');
}

const struct format format_sentry = {.name = "sentry", .needs_modules = true, .write = write_sentry};
