/* HotSpot, OpenJDK's virtual machine. docs/java.md says what is read, and how. */
#include "runtime/hotspot/error.h"
#include "runtime/hotspot/frames.h"
#include "runtime/hotspot/rows.h"
#include "runtime/hotspot/virtual.h"
#include "runtime/known_code.h"
#include "symbolize/symbols.h"

struct hotspot {
	struct process *process;
	struct module *module;
	struct vm *vm; /* NULL if its tables do not fit */
	struct vm_row room;
};

static void *attach(const struct runtime_host *host)
{
	struct hotspot *hotspot = arena_new(host->process->arena, struct hotspot);
	uint64_t anchors[VM_ANCHOR_COUNT];

	symbols_exported(host->process, host->module, vm_anchors, VM_ANCHOR_COUNT, anchors);
	hotspot->process = host->process;
	hotspot->module = host->module;
	hotspot->vm = vm_open(host->process, host->module, anchors);
	return hotspot;
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	struct hotspot *hotspot = self;
	const struct code_blob *blob =
		hotspot->vm && !module_at(hotspot->process, address) ? code_blob_at(hotspot->vm, address) : NULL;

	(void)interrupted;
	if (!blob)
		return;
	code->needs_registers = blob->kind == BLOB_INTERPRETER;
	if (methods_have(methods, METHOD_REGISTERED)) {
		code->has_tables = true;
		code->method = METHOD_REGISTERED;
		code->row_key = blob;
	}
}

static const struct row *row_for(void *self, const void *row_key, const struct registers *registers)
{
	struct hotspot *hotspot = self;

	return rows_for(hotspot->vm, row_key, registers, &hotspot->room);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const libraries[] = {"libjava.so", "libjli.so", "libnio.so", "libnet.so", "libzip.so", NULL};
	const struct hotspot *hotspot = self;

	return site->module && (site->module->start == hotspot->module->start ||
				known_prefix(libraries, site->module->name))
		       ? ROLE_LIBRARY
		       : 0;
}

static void add_frames(void *self, struct task *task, struct frame_sink *out)
{
	const struct hotspot *hotspot = self;

	if (hotspot->vm)
		java_frames_add(hotspot->vm, task, out);
}

static bool waits_for(void *self, const struct task *task, struct wait *wait)
{
	const struct hotspot *hotspot = self;

	return hotspot->vm && threads_wait(hotspot->vm, task, wait);
}

static void list_tasks(void *self, const struct tasks *threads, struct task_sink *out)
{
	const struct hotspot *hotspot = self;

	if (hotspot->vm)
		virtual_list(hotspot->vm, threads, out);
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	const struct hotspot *hotspot = self;

	java_error_explain(hotspot->process, hotspot->module, incident, out);
}

const struct runtime runtime_hotspot = {
	.name = "hotspot",
	.anchors = (const char *const[]){"gHotSpotVMStructs", NULL},
	.attach = attach,
	.code_at = code_at,
	.row_for = row_for,
	.role_of = role_of,
	.add_frames = add_frames,
	.waits_for = waits_for,
	.tasks = list_tasks,
	.explain = explain,
};
