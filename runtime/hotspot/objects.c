#include "runtime/hotspot/objects.h"

#include "runtime/cut_text.h"
#include "runtime/hotspot/zgc.h"

enum option {
	COMPRESSED_OBJECTS,
	COMPRESSED_CLASSES,
	COMPACT_HEADERS,
	ZGC,
	ZGC_GENERATIONAL,
	SHENANDOAH,
	OPTION_COUNT
};

static const char *const option_names[OPTION_COUNT] = {"UseCompressedOops",       "UseCompressedClassPointers",
						       "UseCompactObjectHeaders", "UseZGC",
						       "ZGenerational",           "UseShenandoahGC"};

enum {
	ONLY_GENERATIONAL_ZGC = 24, /* from this version on */
	FORWARDED = 3,              /* the low bits of a header that points to the object's new copy */
	COMPACT_CLASS_SHIFT = 42,
	MAX_SUPERCLASSES = 256,
	MAX_FIELD_STREAM = 1 << 20,
	OLD_FIELD_TAG_BITS = 2,
	ARRAY_HEADER_SHIFT = 16, /* in a class's layout helper */
};

/* A field's flags in the stream of version 21 and later. Some are followed by one more number. */
enum {
	FIELD_INITIALIZED = 1 << 0,
	FIELD_INJECTED = 1 << 1,
	FIELD_GENERIC = 1 << 2,
	FIELD_CONTENDED = 1 << 4,
};

struct vm_heap {
	bool options[OPTION_COUNT];
	bool moving;
	const struct zgc *zgc; /* or NULL */
	uint64_t object_base, class_base;
	unsigned object_shift, class_shift;
	struct map offsets; /* of fields, by a key of the class and the name */
};

static struct vm_heap *heap_of(struct vm *vm)
{
	struct vm_heap *heap = vm->heap;

	if (heap)
		return heap;
	heap = vm->heap = arena_new(vm->arena, struct vm_heap);
	vm_flags(vm, option_names, OPTION_COUNT, heap->options);
	if (heap->options[ZGC])
		heap->zgc = zgc_open(vm, heap->options[ZGC_GENERATIONAL] || vm->version >= ONLY_GENERATIONAL_ZGC);
	heap->moving = vm_read(vm, vm_read(vm, 0, "Universe::_collectedHeap"), "CollectedHeap::_is_stw_gc_active");
	heap->object_base = vm_read(vm, 0, "CompressedOops::_base");
	heap->object_shift = vm_read(vm, 0, "CompressedOops::_shift") % 32;
	heap->class_base = vm_read(vm, 0, "CompressedKlassPointers::_base");
	heap->class_shift = vm_read(vm, 0, "CompressedKlassPointers::_shift") % 32;
	return heap;
}

bool objects_is_readable(struct vm *vm)
{
	if (heap_of(vm)->moving)
		warnings_add(vm->process->warnings,
			     "HotSpot's collector was moving objects, so the names of Java threads, "
			     "their locks and virtual threads are left out");
	return !vm->heap->moving;
}

static uint64_t resolve(struct vm *vm, uint64_t pointer)
{
	const struct vm_heap *heap = heap_of(vm);

	if (heap->zgc)
		return zgc_resolve(heap->zgc, pointer);
	uint64_t header = pointer && heap->options[SHENANDOAH] ? vm_word(vm, pointer) : 0;
	return (header & FORWARDED) == FORWARDED && header != FORWARDED ? header - FORWARDED : pointer;
}

uint64_t objects_root(struct vm *vm, uint64_t address)
{
	return resolve(vm, address ? vm_word(vm, address) : 0);
}

uint64_t objects_handle(struct vm *vm, uint64_t address)
{
	return objects_root(vm, address ? vm_word(vm, address) : 0);
}

static uint64_t reference_at(struct vm *vm, uint64_t address)
{
	const struct vm_heap *heap = heap_of(vm);

	if (!heap->options[COMPRESSED_OBJECTS])
		return objects_root(vm, address);
	uint64_t narrow = managed_read(vm->process, address, 4);
	return narrow ? resolve(vm, heap->object_base + (narrow << heap->object_shift)) : 0;
}

uint64_t objects_class_of(struct vm *vm, uint64_t object)
{
	const struct vm_heap *heap = heap_of(vm);

	if (!object || !heap->options[COMPRESSED_CLASSES])
		return object ? vm_word(vm, object + VM_WORD) : 0;
	uint64_t narrow = heap->options[COMPACT_HEADERS] ? vm_word(vm, object) >> COMPACT_CLASS_SHIFT
							 : managed_read(vm->process, object + VM_WORD, 4);
	return narrow ? heap->class_base + (narrow << heap->class_shift) : 0;
}

bool objects_is_a(struct vm *vm, uint64_t object, const char *class_name)
{
	uint64_t klass = objects_class_of(vm, object);

	for (size_t i = 0; klass && i < MAX_SUPERCLASSES; i++, klass = vm_read(vm, klass, "Klass::_super")) {
		const char *name = method_class_name(vm, klass);
		if (!name || strcmp(name, class_name) == 0)
			return name;
	}
	return false;
}

static bool is_named(const struct vm *vm, uint64_t klass, uint64_t index, const char *name)
{
	const char *found = method_pool_text(vm, vm_read(vm, klass, "InstanceKlass::_constants"), index);

	return found && strcmp(found, name) == 0;
}

static uint64_t offset_in_stream(const struct vm *vm, uint64_t klass, const char *name)
{
	uint64_t array = vm_read(vm, klass, "InstanceKlass::_fieldinfo_stream");
	uint64_t size = min_u64(vm_read(vm, array, "Array<int>::_length"), MAX_FIELD_STREAM);
	struct reader reader = reader_of(memory_load(vm->process, vm_address(vm, array, "Array<u1>::_data"), size),
					 vm->process->encoding);
	uint32_t count = vm_stream_uint(vm, &reader);

	vm_stream_uint(vm, &reader); /* how many the VM has added */
	for (; count && !reader.failed; count--) {
		uint32_t entry[5]; /* name, signature, offset, access, flags */
		for (size_t i = 0; i < COUNT_OF(entry); i++)
			entry[i] = vm_stream_uint(vm, &reader);
		if (!reader.failed && !(entry[4] & FIELD_INJECTED) && is_named(vm, klass, entry[0], name))
			return entry[2];
		for (int more = __builtin_popcount(entry[4] & (FIELD_INITIALIZED | FIELD_GENERIC | FIELD_CONTENDED));
		     more; more--)
			vm_stream_uint(vm, &reader);
	}
	return 0;
}

static uint64_t offset_in_table(const struct vm *vm, uint64_t klass, const char *name)
{
	uint64_t entry = vm_address(vm, vm_read(vm, klass, "InstanceKlass::_fields"), "Array<u2>::_data");

	for (uint64_t left = vm_read(vm, klass, "InstanceKlass::_java_fields_count") & UINT16_MAX; left; left--) {
		if (is_named(vm, klass,
			     managed_read(vm->process, entry + 2 * vm_number(vm, "FieldInfo::name_index_offset"), 2),
			     name))
			return managed_read(vm->process, entry + 2 * vm_number(vm, "FieldInfo::low_packed_offset"),
					    4) >>
			       OLD_FIELD_TAG_BITS;
		entry += 2 * vm_number(vm, "FieldInfo::field_slots");
	}
	return 0;
}

/* Only the library's classes count: a program's subclass may have a field of the same name. */
static uint64_t offset_of(struct vm *vm, uint64_t klass, const char *name)
{
	struct vm_heap *heap = heap_of(vm);
	uint64_t key = map_key(name, strlen(name)) ^ klass, *offset = map_get(&heap->offsets, key);
	bool streams = vm_has(vm, "InstanceKlass::_fieldinfo_stream");

	if (offset)
		return *offset;
	offset = arena_new(vm->arena, uint64_t);
	map_put(vm->arena, &heap->offsets, key, offset);
	if (vm_read_signed(vm, klass, "Klass::_layout_helper") <= 0)
		return 0;
	for (size_t i = 0; klass && !*offset && i < MAX_SUPERCLASSES; i++, klass = vm_read(vm, klass, "Klass::_super"))
		if (method_class_is_library(method_class_name(vm, klass)))
			*offset = streams ? offset_in_stream(vm, klass, name) : offset_in_table(vm, klass, name);
	return *offset;
}

static uint64_t field_in(struct vm *vm, uint64_t object, uint64_t klass, const char *field)
{
	uint64_t offset = object && klass ? offset_of(vm, klass, field) : 0;

	return offset ? object + offset : 0;
}

uint64_t objects_object(struct vm *vm, uint64_t object, const char *field)
{
	return reference_at(vm, field_in(vm, object, objects_class_of(vm, object), field));
}

uint64_t objects_number(struct vm *vm, uint64_t object, const char *field, size_t size)
{
	return managed_read(vm->process, field_in(vm, object, objects_class_of(vm, object), field), size);
}

/* Static fields lie in the class's Class object. */
static uint64_t static_field(struct vm *vm, uint64_t klass, const char *field)
{
	return klass ? field_in(vm, objects_handle(vm, vm_address(vm, klass, "Klass::_java_mirror")), klass, field) : 0;
}

uint64_t objects_static_object(struct vm *vm, uint64_t klass, const char *field)
{
	return reference_at(vm, static_field(vm, klass, field));
}

uint64_t objects_static_number(struct vm *vm, uint64_t klass, const char *field, size_t size)
{
	return managed_read(vm->process, static_field(vm, klass, field), size);
}

uint64_t objects_length(struct vm *vm, uint64_t array)
{
	const bool *options = heap_of(vm)->options;
	uint64_t offset = options[COMPACT_HEADERS] ? 8 : options[COMPRESSED_CLASSES] ? 12 : 16;

	if (vm_read_signed(vm, objects_class_of(vm, array), "Klass::_layout_helper") >= 0)
		return 0;
	return managed_read(vm->process, array + offset, 4);
}

static uint64_t elements_of(struct vm *vm, uint64_t array)
{
	return array +
	       (vm_read(vm, objects_class_of(vm, array), "Klass::_layout_helper") >> ARRAY_HEADER_SHIFT & UINT8_MAX);
}

uint64_t objects_element(struct vm *vm, uint64_t array, uint64_t index)
{
	return reference_at(vm,
			    elements_of(vm, array) + index * (heap_of(vm)->options[COMPRESSED_OBJECTS] ? 4 : VM_WORD));
}

const char *objects_string(struct vm *vm, uint64_t string)
{
	uint64_t bytes = objects_is_a(vm, string, "java.lang.String") ? objects_object(vm, string, "value") : 0;

	if (!objects_is_a(vm, bytes, "[B"))
		return NULL;
	unsigned width = objects_number(vm, string, "coder", 1) ? 2 : 1;
	uint64_t size = min_u64(objects_length(vm, bytes), (uint64_t)MANAGED_MAX_TEXT * width);
	struct bytes characters = memory_load(vm->process, elements_of(vm, bytes), size);
	const char *text = characters.size == size ? managed_text(vm->arena, characters, width) : NULL;
	return cut_text_mark(vm->arena, text, size < objects_length(vm, bytes));
}
