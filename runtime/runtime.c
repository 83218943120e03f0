#include "runtime/runtime.h"

#include "symbolize/symbols.h"

#define RUNTIME(name) extern const struct runtime runtime_##name;
#include "runtime/table.h"
#undef RUNTIME

static const struct runtime *const table[] = {
#define RUNTIME(name) &runtime_##name,
#include "runtime/table.h" /* NOLINT(readability-duplicate-include) */
#undef RUNTIME
};

enum {
	MAX_ANCHORS = 256 /* of all runtimes together */
};

static void attach(struct runtimes *runtimes, size_t rank, struct module *module, const uint64_t *anchors)
{
	struct arena *arena = runtimes->process->arena;
	struct runtime_host host = {runtimes->process, &runtimes->options, module, anchors};
	struct runtime_instance instance = {table[rank], table[rank]->attach(&host), rank};

	if (!instance.self)
		return;
	vec_push(arena, &runtimes->attached, NULL);
	const struct runtime_instance **slot = vec_last(&runtimes->attached);
	for (; slot > runtimes->attached.at && slot[-1]->rank > rank; slot--)
		*slot = slot[-1];
	*slot = arena_copy(arena, &instance, sizeof instance);
}

/* One look-up in the module serves all runtimes. */
static void offer(struct runtimes *runtimes, struct module *module)
{
	size_t count = 0, starts[COUNT_OF(table) + 1] = {0};
	const char *names[MAX_ANCHORS];
	uint64_t addresses[MAX_ANCHORS];

	if (!module || map_get(&runtimes->offered, (uintptr_t)module))
		return;
	map_put(runtimes->process->arena, &runtimes->offered, (uintptr_t)module, module);
	for (size_t rank = 0; rank < COUNT_OF(table); starts[++rank] = count)
		for (const char *const *name = table[rank]->anchors; name && *name && count < MAX_ANCHORS; name++)
			names[count++] = *name;
	symbols_exported(runtimes->process, module, names, count, addresses);
	for (size_t rank = 0; rank < COUNT_OF(table); rank++) {
		bool is_there = !table[rank]->anchors && !table[rank]->everywhere;
		for (size_t i = starts[rank]; i < starts[rank + 1]; i++)
			is_there |= addresses[i] != 0;
		if (is_there)
			attach(runtimes, rank, module, addresses + starts[rank]);
	}
}

struct runtimes *runtimes_open(struct process *process, const struct runtime_options *options)
{
	struct runtimes *runtimes = arena_new(process->arena, struct runtimes);

	*runtimes = (struct runtimes){.process = process, .options = *options};
	for (size_t rank = 0; rank < COUNT_OF(table); rank++)
		if (table[rank]->everywhere)
			attach(runtimes, rank, NULL, NULL);
	return runtimes;
}

void runtimes_meet(struct runtimes *runtimes, uint64_t address)
{
	struct process *process = runtimes->process;
	struct module *module = module_at(process, address);

	offer(runtimes, module);
	offer(runtimes, process->executable);
	if (module || runtimes->offered_all || !memory_is_code(process, address))
		return;
	runtimes->offered_all = true;
	for (size_t i = 0; i < process->modules.count; i++)
		offer(runtimes, process->modules.at[i]);
}

struct runtime_code runtimes_code_at(struct runtimes *runtimes, uint64_t address, bool interrupted, unsigned methods)
{
	struct runtime_code code = {0};

	runtimes_meet(runtimes, address);
	runtimes_each (instance, runtimes, code_at) {
		instance->runtime->code_at(instance->self, address, interrupted, methods, &code);
		code.owner = instance;
		if (code.has_tables)
			return code;
	}
	return code;
}
