/* Rust's standard library, which is linked into the program. */
#include "base/text.h"
#include "process/signals.h"
#include "process/thread.h"
#include "runtime/runtime.h"
#include "runtime/rust/library.h"
#include "runtime/rust/names.h"
#include "runtime/rust/panic.h"

#include <inttypes.h>

enum {
	MAX_ALLOCATION_FRAMES = 4,
	MAX_ALIGNMENT = 1 << 29,
	MAX_LIBRARY_FRAMES = 256, /* between an abort and the program's own code */
};

struct rust {
	struct process *process;
	bool storage_known;
	uint64_t storage_size;
};

static void *attach(const struct runtime_host *host)
{
	return arena_copy(host->process->arena, &(struct rust){.process = host->process}, sizeof(struct rust));
}

static unsigned role_of(void *self, const struct report_site *site)
{
	(void)self;
	return rust_roles(site);
}

static void add_frames(void *self, struct task *task, struct frame_sink *out)
{
	struct rust *rust = self;

	(void)out;
	if (task->thread->tid == rust->process->pid || !rust->process->machine)
		return;
	if (!rust->storage_known)
		rust->storage_size = rust_storage_size(rust->process);
	rust->storage_known = true;
	if (rust->storage_size)
		task->report.name =
			rust_thread_name(rust->process, thread_pointer(rust->process, task->thread), rust->storage_size)
				?: task->report.name;
}

static bool is_own(const struct report_frame *frame)
{
	return !(frame->site->roles & (ROLES_OF_MACHINERY | ROLE_SYSTEM | ROLE_SUPPORT | ROLE_LIBRARY));
}

/* NULL if a gap or the C library's start-up code comes first. */
static const struct report_frame *first_own(const struct task *task, size_t first)
{
	const struct report_frame *frame;

	for (size_t i = first; i < first + MAX_LIBRARY_FRAMES && (frame = task_frame(task, i)); i++) {
		if (frame->after_gap || frame->site->roles & ROLE_SYSTEM)
			break;
		if (is_own(frame))
			return frame;
	}
	return NULL;
}

/* The compiler gives a Location the path that it was given, and DWARF adds the working directory. */
static bool is_same_file(const char *in_frame, const char *in_panic)
{
	return in_frame && strcmp(text_base_name(in_frame), text_base_name(in_panic)) == 0;
}

/* The panic knows its line even where the frames do not. #[track_caller] moves it outward. */
static const struct report_site *origin_of(struct arena *arena, const struct task *task, const struct rust_panic *panic,
					   const struct report_frame *blamed)
{
	const struct report_frame *frame;

	if (!panic->file || rust_is_library_file(panic->file))
		return NULL;
	for (size_t i = panic->caller; i < panic->caller + MAX_LIBRARY_FRAMES && (frame = task_frame(task, i)); i++)
		if (frame->site->line == panic->line && is_same_file(frame->site->file, panic->file))
			return frame->site;
	struct report_site site = {
		.file = panic->file, .language = "rust", .line = panic->line, .column = panic->column};
	if (blamed && (!blamed->site->file || is_same_file(blamed->site->file, panic->file)))
		site.function = blamed->site->function;
	return arena_copy(arena, &site, sizeof site);
}

static bool explain_panic(struct process *process, const struct incident *incident, struct finding *finding)
{
	struct rust_panic panic;

	if (!rust_panic_find(process, incident->task, incident->frame, &panic))
		return false;
	finding->reason = finding->what = "panic";
	finding->details = finding->message = panic.message;
	finding->blamed = first_own(incident->task, panic.caller);
	finding->origin = origin_of(process->arena, incident->task, &panic, finding->blamed);
	return true;
}

/* In newer releases rust_oom lends its Layout, an alignment and a size, to a closure. Before, only registers held it.
 */
static const char *allocation_text(struct process *process, const struct task *task, size_t first)
{
	uint64_t word = process->encoding.word, alignment, size;
	const struct report_frame *callee, *frame, *caller;

	for (size_t i = first; i < first + MAX_ALLOCATION_FRAMES && (caller = task_frame(task, i + 2)); i++) {
		callee = task_frame(task, i);
		frame = task_frame(task, i + 1);
		if (!strstr(callee->site->function ?: "", "__rust_end_short_backtrace") ||
		    !rust_is_failed_allocation(frame->site))
			continue;
		if (memory_word(process, frame->sp, &alignment) && memory_word(process, frame->sp + word, &size) &&
		    alignment && alignment <= MAX_ALIGNMENT && !(alignment & (alignment - 1)) && size &&
		    caller->sp - frame->sp <= 4 * word)
			return arena_printf(process->arena, "memory allocation of %" PRIu64 " bytes failed", size);
	}
	return "memory allocation failed";
}

/* By the names of the standard library's frames, up to the first that is the program's. */
static bool explain_by_frames(struct process *process, const struct incident *incident, struct finding *finding)
{
	const struct report_frame *frame;

	for (size_t i = incident->frame;
	     i < incident->frame + MAX_LIBRARY_FRAMES && (frame = task_frame(incident->task, i)); i++) {
		if (frame->after_gap || (is_own(frame) && !frame->site->inlined))
			break;
		if (rust_is_failed_allocation(frame->site)) {
			finding->reason = "out-of-memory";
			finding->what = "out of memory";
			finding->details = finding->message = allocation_text(process, incident->task, i);
			finding->blamed = first_own(incident->task, i);
			return true;
		}
		if (rust_roles(frame->site) & ROLE_PANIC) {
			warnings_add(process->warnings,
				     "Rust's panic has data of a form that is not known, so its text is missing");
			finding->reason = finding->what = "panic";
			return true;
		}
	}
	return false;
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	struct process *process = ((const struct rust *)self)->process;
	struct finding finding = {
		.certainty = CERTAINTY_PROVEN, .specificity = SPECIFICITY_RUNTIME, .task = incident->task};

	/* Older releases end a second panic with an undefined instruction. */
	if (!incident->aborted && !incident->deliberate)
		return;
	/* A hook that fails a C assertion, or corrupts the heap, has died of that. */
	if (incident->ending.roles & (ROLE_ASSERT | ROLE_HEAP | ROLE_CANARY | ROLE_FORTIFY | ROLE_TERMINATE))
		return;
	if (explain_panic(process, incident, &finding) || explain_by_frames(process, incident, &finding))
		findings_add(out, finding);
}

const struct runtime runtime_rust = {
	.name = "rust",
	.everywhere = true,
	.attach = attach,
	.role_of = role_of,
	.add_frames = add_frames,
	.explain = explain,
};
