#include "runtime/hotspot/vm.h"

#include "base/text.h"

#include <stdio.h>

enum {
	OLDEST_VERSION = 11,
	NEWEST_VERSION = 25,
	FIRST_WITHOUT_ZERO_BYTES = 20, /* in compressed streams */
	MAX_ENTRIES = 16384,           /* of one table */
	MAX_NAME = 128,
};

/* The places in vm_anchors. Each table has the address of its first entry, its stride, and where its columns are. */
enum {
	STRUCTS,
	STRUCT_STRIDE,
	STRUCT_OWNER,
	STRUCT_NAME,
	STRUCT_TYPE,
	STRUCT_IS_STATIC,
	STRUCT_OFFSET,
	STRUCT_ADDRESS,
	TYPES,
	INTEGERS = TYPES + 4,
};

const char *const vm_anchors[VM_ANCHOR_COUNT] = {
	"gHotSpotVMStructs",
	"gHotSpotVMStructEntryArrayStride",
	"gHotSpotVMStructEntryTypeNameOffset",
	"gHotSpotVMStructEntryFieldNameOffset",
	"gHotSpotVMStructEntryTypeStringOffset",
	"gHotSpotVMStructEntryIsStaticOffset",
	"gHotSpotVMStructEntryOffsetOffset",
	"gHotSpotVMStructEntryAddressOffset",
	"gHotSpotVMTypes",
	"gHotSpotVMTypeEntryArrayStride",
	"gHotSpotVMTypeEntryTypeNameOffset",
	"gHotSpotVMTypeEntrySizeOffset",
	"gHotSpotVMIntConstants",
	"gHotSpotVMIntConstantEntryArrayStride",
	"gHotSpotVMIntConstantEntryNameOffset",
	"gHotSpotVMIntConstantEntryValueOffset",
};

struct field {
	uint64_t offset; /* of a static one, its address */
	uint8_t size;
};

/* The name that we use, and what older versions called the field. */
static const char *const former_names[][2] = {
	{"nmethod::_method", "CompiledMethod::_method"},
	{"ConstMethod::_flags._flags", "ConstMethod::_flags"},
	{"GrowableArrayBase::_len", "GenericGrowableArray::_len"},
	{"Thread::_osthread", "JavaThread::_osthread"},
	{"JavaThread::_current_pending_monitor", "Thread::_current_pending_monitor"},
	{"JavaThread::_current_waiting_monitor", "Thread::_current_waiting_monitor"},
	{"CollectedHeap::_is_stw_gc_active", "CollectedHeap::_is_gc_active"},
	{"CompressedOops::_base", "CompressedOops::_narrow_oop._base"},
	{"CompressedOops::_base", "Universe::_narrow_oop._base"},
	{"CompressedOops::_shift", "CompressedOops::_narrow_oop._shift"},
	{"CompressedOops::_shift", "Universe::_narrow_oop._shift"},
	{"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base"},
	{"CompressedKlassPointers::_base", "Universe::_narrow_klass._base"},
	{"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift"},
	{"CompressedKlassPointers::_shift", "Universe::_narrow_klass._shift"},
};

/* Without these, no frame can be trusted. */
static const char *const required[] = {
	"CodeCache::_heaps",
	"GrowableArrayBase::_len",
	"GrowableArray<int>::_data",
	"CodeHeap::_segmap",
	"HeapBlock::Header::_used",
	"CodeBlob::_frame_size",
	"CodeBlob::_name",
	"nmethod::_method",
	"nmethod::_scopes_pcs_offset",
	"PcDesc::_scope_decode_offset",
	"Method::_constMethod",
	"ConstMethod::_code_size",
	"ConstMethod::_name_index",
	"ConstantPool::_pool_holder",
	"Klass::_name",
	"Symbol::_body",
	"AbstractInterpreter::_code",
	"StubRoutines::_call_stub_return_address",
};

static uint64_t key_of(const char *name)
{
	return map_key(name, strlen(name));
}

/* Reads the string that the word at the address points to. False for a null pointer. */
static bool read_name(const struct vm *vm, uint64_t address, char name[MAX_NAME])
{
	uint64_t text = vm_word(vm, address);

	name[text ? memory_read_some(vm->process, text, name, MAX_NAME - 1) : 0] = '\0';
	return name[0];
}

static void read_numbers(struct vm *vm, const uint64_t table[4], size_t size)
{
	char name[MAX_NAME];
	uint64_t entry = table[0];

	for (size_t i = 0; i < MAX_ENTRIES && read_name(vm, entry + table[2], name); i++, entry += table[1]) {
		uint64_t value = managed_read(vm->process, entry + table[3], size);
		map_put(vm->arena, &vm->numbers, key_of(name), arena_copy(vm->arena, &value, sizeof value));
	}
}

/* Pointers are not among the types. */
static uint8_t size_of_type(const struct vm *vm, const char *type)
{
	static const char *const qualifiers[] = {"const ", "volatile "};

	for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
		if (text_begins_with(type, qualifiers[i]))
			type += strlen(qualifiers[i]);
	uint64_t size = vm_number(vm, type);
	return size && size < VM_WORD ? (uint8_t)size : VM_WORD;
}

static void read_fields(struct vm *vm, const uint64_t *table)
{
	char owner[MAX_NAME], name[MAX_NAME], type[MAX_NAME], whole[2 * MAX_NAME + 2];
	uint64_t entry = table[STRUCTS];

	for (size_t i = 0; i < MAX_ENTRIES && read_name(vm, entry + table[STRUCT_OWNER], owner); i++) {
		bool is_static = managed_read(vm->process, entry + table[STRUCT_IS_STATIC], 4);
		read_name(vm, entry + table[STRUCT_NAME], name);
		read_name(vm, entry + table[STRUCT_TYPE], type);
		snprintf(whole, sizeof whole, "%s::%s", owner, name);
		struct field field = {vm_word(vm, entry + table[is_static ? STRUCT_ADDRESS : STRUCT_OFFSET]),
				      size_of_type(vm, type)};
		map_put(vm->arena, &vm->fields, key_of(whole), arena_copy(vm->arena, &field, sizeof field));
		entry += table[STRUCT_STRIDE];
	}
	for (size_t i = 0; i < COUNT_OF(former_names); i++) {
		struct field *field = map_get(&vm->fields, key_of(former_names[i][1]));
		if (field && !vm_has(vm, former_names[i][0]))
			map_put(vm->arena, &vm->fields, key_of(former_names[i][0]), field);
	}
}

static const char *misfit(struct vm *vm)
{
	if (!vm->version)
		return "its tables cannot be read";
	if (vm->version < OLDEST_VERSION || vm->version > NEWEST_VERSION)
		return arena_printf(vm->arena, "only versions %d to %d are known", OLDEST_VERSION, NEWEST_VERSION);
	if (!vm->machine)
		return "its frames are not known on this architecture";
	for (size_t i = 0; i < COUNT_OF(required); i++)
		if (!vm_has(vm, required[i]))
			return arena_printf(vm->arena, "its tables lack %s", required[i]);
	return NULL;
}

struct vm *vm_open(struct process *process, struct module *module, const uint64_t *anchors)
{
	struct vm *vm = arena_new(process->arena, struct vm);
	uint64_t table[VM_ANCHOR_COUNT];

	*vm = (struct vm){
		.process = process, .arena = process->arena, .module = module, .machine = vm_machine_of(process)};
	for (size_t i = 0; i < COUNT_OF(table); i++)
		table[i] = vm_word(vm, anchors[i]);
	if (process->encoding.word == VM_WORD) {
		read_numbers(vm, table + TYPES, VM_WORD);
		read_numbers(vm, table + INTEGERS, 4);
		read_fields(vm, table);
	}
	vm->version = (unsigned)vm_read(vm, 0, "Abstract_VM_Version::_vm_major_version");

	const char *trouble = misfit(vm);
	if (!trouble)
		return vm;
	const char *release = memory_string(process, vm_read(vm, 0, "Abstract_VM_Version::_s_vm_release"), MAX_NAME);
	warnings_add(process->warnings, "Java frames are not named for HotSpot %s: %s", release ?: "of this version",
		     trouble);
	return NULL;
}

bool vm_has(const struct vm *vm, const char *field)
{
	return map_get(&vm->fields, key_of(field));
}

uint64_t vm_address(const struct vm *vm, uint64_t object, const char *field)
{
	const struct field *found = map_get(&vm->fields, key_of(field));

	return found ? object + found->offset : 0;
}

uint64_t vm_read(const struct vm *vm, uint64_t object, const char *field)
{
	const struct field *found = map_get(&vm->fields, key_of(field));

	return found ? managed_read(vm->process, object + found->offset, found->size) : 0;
}

int64_t vm_read_signed(const struct vm *vm, uint64_t object, const char *field)
{
	const struct field *found = map_get(&vm->fields, key_of(field));

	return found ? sign_extend(vm_read(vm, object, field), found->size * 8u) : 0;
}

uint64_t vm_number(const struct vm *vm, const char *name)
{
	const uint64_t *value = map_get(&vm->numbers, key_of(name));

	return value ? *value : 0;
}

void vm_flags(const struct vm *vm, const char *const *names, size_t count, bool *values)
{
	uint64_t flag = vm_read(vm, 0, "JVMFlag::flags"), stride = vm_number(vm, "JVMFlag");
	uint64_t name_offset = vm_address(vm, 0, "JVMFlag::_name");
	char name[MAX_NAME];

	memset(values, 0, count * sizeof *values);
	for (uint64_t left = min_u64(vm_read(vm, 0, "JVMFlag::numFlags"), MAX_ENTRIES); left; left--, flag += stride) {
		read_name(vm, flag + name_offset, name);
		for (size_t i = 0; i < count; i++)
			if (strcmp(name, names[i]) == 0)
				values[i] = managed_read(vm->process, vm_read(vm, flag, "JVMFlag::_addr"), 1);
	}
}

/* Up to five bytes, each worth 64 times the one before. One below 192 is the last. */
uint32_t vm_stream_uint(const struct vm *vm, struct reader *reader)
{
	uint32_t excluded = vm->version >= FIRST_WITHOUT_ZERO_BYTES, sum = 0;

	for (unsigned i = 0; i < 5; i++) {
		uint32_t byte = reader_u8(reader);
		sum += (byte - excluded) << 6 * i;
		if (byte < 192)
			break;
	}
	return sum;
}
