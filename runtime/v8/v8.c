/* V8, the JavaScript engine of Node.js. docs/javascript.md says what is read, and how. */
#include "base/text.h"
#include "runtime/generated.h"
#include "runtime/known_code.h"
#include "runtime/v8/error.h"
#include "runtime/v8/frames.h"
#include "symbolize/symbols.h"

/* Every build of V8 has v8::V8::GetVersion(). */
#define GET_VERSION "_ZN2v82V810GetVersionEv"

struct engine {
	struct process *process;
	struct module *module;
	bool is_there;
	bool sought;          /* among the symbols that are not exported */
	bool is_whole_module; /* nothing else is in it but Node.js */
	bool tried;
	struct v8 *v8; /* or NULL */
};

/* A program may have V8 linked in without exporting it. That is found out only if a frame lacks unwind tables. */
static void *attach(const struct runtime_host *host)
{
	static const char *const libraries[] = {"libnode", "libv8", NULL};
	static const char *const names[] = {GET_VERSION, "node_module_register"};
	struct process *process = host->process;
	bool is_library = known_prefix(libraries, host->module->name);
	uint64_t addresses[COUNT_OF(names)];

	if (!is_library && host->module != process->executable)
		return NULL;
	symbols_exported(process, host->module, names, COUNT_OF(names), addresses);
	struct engine engine = {.process = process,
				.module = host->module,
				.is_there = addresses[0],
				.is_whole_module = is_library || addresses[1]};
	return arena_copy(process->arena, &engine, sizeof engine);
}

static struct v8 *v8_of(struct engine *engine)
{
	if (engine->is_there && !engine->tried)
		engine->v8 = v8_open(engine->process, engine->module);
	engine->tried = engine->is_there;
	return engine->v8;
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	const struct engine *engine = self;

	(void)interrupted;
	(void)methods;
	if (!engine->is_there)
		return;
	const struct module *module = module_at(engine->process, address);
	code->needs_registers |= !module || module == engine->module;
}

/* Whether the address is in code that V8 made, at run time or when it was built. */
static bool keeps_frame_pointer(void *self, uint64_t address)
{
	struct engine *engine = self;
	struct code_symbol symbol;

	if (!engine->is_there && !engine->sought)
		engine->is_there = symbols_address(engine->process, engine->module, GET_VERSION);
	engine->sought = true;
	if (!engine->is_there)
		return false;
	if (module_at(engine->process, address) != engine->module)
		return generated_code_at(engine->process, address);
	/* The built-in functions are hidden, so they have no symbols in a stripped file. */
	symbols_cover(engine->process, engine->module, &address, 1, &symbol);
	return !symbol.name || text_begins_with(symbol.name, "Builtins_") || strstr(symbol.name, "embedded_blob_code");
}

static void amend_place(void *self, struct place *place)
{
	const struct engine *engine = self;

	if (engine->is_there && generated_code_at(engine->process, place->address))
		place->module = generated_module(engine->process, place->address);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const prefixes[] = {"v8::", "Builtins_", NULL};
	static const char *const modules[] = {"libuv.so", "[jit]", NULL};
	const struct engine *engine = self;

	if (!engine->is_there)
		return 0;
	if (!site->module || site->module->start != engine->module->start)
		return site->module && known_prefix(modules, site->module->name) ? ROLE_LIBRARY : 0;
	return engine->is_whole_module || known_prefix(prefixes, site->function) ? ROLE_LIBRARY : 0;
}

static void add_frames(void *self, struct task *task, struct frame_sink *out)
{
	struct engine *engine = self;

	if (!engine->is_there)
		return;
	vec_each (frame, &task->native) {
		if (!v8_frame_is_generated(engine->process, engine->module, task, frame))
			continue;
		if (v8_of(engine))
			v8_frames_add(engine->v8, task, out);
		return;
	}
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	struct engine *engine = self;

	if (v8_of(engine))
		v8_error_explain(engine->v8, incident, out);
}

const struct runtime runtime_v8 = {
	.name = "v8",
	.attach = attach,
	.code_at = code_at,
	.keeps_frame_pointer = keeps_frame_pointer,
	.amend_place = amend_place,
	.role_of = role_of,
	.add_frames = add_frames,
	.explain = explain,
};
