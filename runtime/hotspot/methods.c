#include "runtime/hotspot/methods.h"

#include "runtime/known_code.h"

/* From the format of class files. */
enum {
	CONSTANT_UTF8 = 1,
	ACC_NATIVE = 0x100,
};

enum {
	HAS_LINE_TABLE = 1,
	LONG_LINE_ENTRY = 0xff,
	MAX_LINE_TABLE = 1 << 19,
};

bool method_class_is_library(const char *name)
{
	static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun.", NULL};

	return known_prefix(packages, name);
}

static char *symbol_text(const struct vm *vm, uint64_t symbol)
{
	uint64_t whole = symbol ? vm_read(vm, symbol, "Symbol::_length") : 0;
	size_t length = (size_t)min_u64(whole, MANAGED_MAX_TEXT);
	char *text = length ? arena_alloc(vm->arena, length + sizeof "...", 1) : NULL;

	if (!text || memory_read(vm->process, vm_address(vm, symbol, "Symbol::_body"), text, length) ||
	    strlen(text) != length)
		return NULL;
	if (length < whole)
		memcpy(text + length, "...", sizeof "...");
	return text;
}

const char *method_pool_text(const struct vm *vm, uint64_t pool, uint64_t index)
{
	uint64_t tags = vm_address(vm, vm_read(vm, pool, "ConstantPool::_tags"), "Array<u1>::_data");

	if (index >= vm_read(vm, pool, "ConstantPool::_length") ||
	    managed_read(vm->process, tags + index, 1) != CONSTANT_UTF8)
		return NULL;
	return symbol_text(vm, vm_word(vm, pool + vm_number(vm, "ConstantPool") + index * VM_WORD));
}

/* The name of a class that was made at run time ends with its address, which differs in each run. */
const char *method_class_name(struct vm *vm, uint64_t klass)
{
	char *name = map_get(&vm->classes, klass);

	if (name || !(name = symbol_text(vm, vm_read(vm, klass, "Klass::_name"))))
		return name;
	char *address = strstr(name, "+0x") ?: strstr(name, "/0x");
	if (address)
		*address = '\0';
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	map_put(vm->arena, &vm->classes, klass, name);
	return name;
}

static uint64_t file_index(const struct vm *vm, uint64_t pool, uint64_t klass)
{
	return vm_read(vm, pool, "ConstantPool::_source_file_name_index")
		       ?: vm_read(vm, klass, "InstanceKlass::_source_file_name_index");
}

const struct java_method *method_at(struct vm *vm, uint64_t address)
{
	struct java_method *method = map_get(&vm->methods, address);

	if (method || !address || address % VM_WORD)
		return method;
	uint64_t constant = vm_read(vm, address, "Method::_constMethod");
	uint64_t pool = vm_read(vm, constant, "ConstMethod::_constants");
	uint64_t klass = vm_read(vm, pool, "ConstantPool::_pool_holder");
	uint64_t current_pool = vm_read(vm, klass, "InstanceKlass::_constants");
	/* A class that was redefined has a newer pool. */
	if (!klass || vm_read(vm, current_pool, "ConstantPool::_pool_holder") != klass)
		return NULL;
	const char *name = method_pool_text(vm, pool, vm_read(vm, constant, "ConstMethod::_name_index"));
	const char *class_name = name ? method_class_name(vm, klass) : NULL;
	if (!class_name)
		return NULL;

	method = arena_new(vm->arena, struct java_method);
	*method = (struct java_method){
		.name = arena_printf(vm->arena, "%s.%s", class_name, name),
		.file = method_pool_text(vm, pool, file_index(vm, pool, klass)),
		.code = constant + vm_number(vm, "ConstMethod"),
		.code_size = vm_read(vm, constant, "ConstMethod::_code_size") & UINT16_MAX,
		.is_native = vm_read(vm, address, "Method::_access_flags") & ACC_NATIVE,
		.has_lines = vm_read(vm, constant, "ConstMethod::_flags._flags") & HAS_LINE_TABLE,
	};
	/* Neither a native method nor the class behind a lambda has a line to open. */
	if (method->is_native || method_class_is_library(class_name) || strstr(class_name, "$$Lambda"))
		method->roles = ROLE_LIBRARY;
	map_put(vm->arena, &vm->methods, address, method);
	return method;
}

static int64_t stream_int(const struct vm *vm, struct reader *reader)
{
	uint32_t value = vm_stream_uint(vm, reader);

	return value & 1 ? -(int64_t)(value >> 1) - 1 : value >> 1;
}

/* The table follows the bytecode. Its entries are differences, in no order, and are read a few at a time. */
static uint32_t line_at(struct vm *vm, const struct java_method *method, int64_t offset)
{
	int64_t start = 0, line = 0, best_start = 0, best_line = 0;
	uint8_t entry[11];

	for (uint64_t at = 0; at < MAX_LINE_TABLE && managed_spend(vm->process, &vm->spent, sizeof entry);) {
		size_t size = memory_read_some(vm->process, method->code + method->code_size + at, entry, sizeof entry);
		struct reader reader = reader_of((struct bytes){entry, size}, vm->process->encoding);
		uint8_t first = reader_u8(&reader);
		if (!first)
			return reader.failed ? 0 : (uint32_t)best_line;
		start += first == LONG_LINE_ENTRY ? stream_int(vm, &reader) : first >> 3;
		line += first == LONG_LINE_ENTRY ? stream_int(vm, &reader) : first & 7;
		if (reader.failed || start == offset)
			return reader.failed ? 0 : (uint32_t)line;
		if (start < offset && start >= best_start) {
			best_start = start;
			best_line = line;
		}
		at += reader.offset;
	}
	return 0;
}

void method_push(struct vm *vm, const struct java_method *method, int64_t offset, managed_frames *frames)
{
	struct location location = {.function = method->name, .file = method->file, .language = "java"};

	if (method->has_lines && offset > NO_BYTECODE && offset < (int64_t)method->code_size)
		location.line = line_at(vm, method, offset < 0 ? 0 : offset);
	managed_push(vm->arena, &vm->locations, frames, location, method->roles);
}
