/* ABRT's core_backtrace. satyr refuses a null, so what is not known is left out.
 * The frames and their names are those that satyr's own unwinder gives, so that its duplicate hash is the same. */
#include "report/format/format.h"
#include "report/format/json_writer.h"

enum {
	MAX_FRAMES = 256 /* the outermost ones */
};

static void write_frame(struct json *json, const struct report_site *site)
{
	const struct report_module *module = site->module;

	json_open(json, NULL, '{');
	json_number(json, "address", report_known(site->pc));
	if (module) {
		json_string_if_known(json, "build_id", module->build_id);
		json_number(json, "build_id_offset", report_known(site->pc - module->start));
		json_string_if_known(json, "file_name", module->path);
	}
	json_string_if_known(json, "function_name", site->binary_name);
	json_close(json, '}');
}

static void write_thread(struct json *json, const struct report_thread *thread)
{
	size_t end = 0, count = 0;

	for (; end < thread->frames.count; end++) {
		const struct report_frame *frame = &thread->frames.at[end];
		if (frame->site->binary_name && strcmp(frame->site->binary_name, "__libc_start_main") == 0)
			break;
		count += format_is_machine_frame(frame);
	}
	json_open(json, NULL, '{');
	if (thread->crashed)
		json_bool(json, "crash_thread", true);
	json_open(json, "frames", '[');
	for (size_t i = 0; i < end; i++)
		if (format_is_machine_frame(&thread->frames.at[i]) && count-- <= MAX_FRAMES)
			write_frame(json, thread->frames.at[i].site);
	json_close(json, ']');
	json_close(json, '}');
}

static void write_abrt(struct arena *arena, const struct report *report, const struct format_options *options,
		       struct writer *out)
{
	struct json json = {.out = out};

	(void)arena;
	(void)options;
	json_open(&json, NULL, '{');
	json_number(&json, "signal", report_known((uint16_t)report->crash.signal_number));
	json_string_if_known(&json, "executable", report->process.executable);
	json_open(&json, "stacktrace", '[');
	vec_each (thread, &report->threads)
		write_thread(&json, thread);
	json_close(&json, ']');
	json_close(&json, '}');
	writer_char(out, '\n');
}

const struct format format_abrt = {
	.name = "abrt", .needs_foreign_names = true, .lacks_signature = true, .write = write_abrt};
