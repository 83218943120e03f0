#include "runtime/hotspot/code.h"

#include "base/text.h"

enum {
	MAX_CODE_HEAPS = 16,
	MAX_SEGMENT_HOPS = 1 << 16,
	MAX_SEGMENT_SHIFT = 16,
	FREE_SEGMENT = 0xff,
	MAX_CODELETS = 4096,
	MAX_CODELET_SIZE = 1 << 16,
	MAX_BLOB_NAME = 128,
	MAX_SCOPE_HEAD = 15, /* three numbers */
};

/* Each byte of a heap's segment map says how far back its block begins, or at least one of the same block. */
static uint64_t blob_in_heap(const struct vm *vm, uint64_t heap, uint64_t address)
{
	uint64_t memory = vm_address(vm, heap, "CodeHeap::_memory"), low = vm_read(vm, memory, "VirtualSpace::_low");
	uint64_t map = vm_read(vm, vm_address(vm, heap, "CodeHeap::_segmap"), "VirtualSpace::_low");
	uint64_t shift = vm_read(vm, heap, "CodeHeap::_log2_segment_size"), hop;

	if (address < low || address >= vm_read(vm, memory, "VirtualSpace::_high") || shift > MAX_SEGMENT_SHIFT)
		return 0;
	uint64_t segment = (address - low) >> shift;
	for (size_t i = 0; i < MAX_SEGMENT_HOPS && memory_uint(vm->process, map + segment, 1, &hop); i++) {
		uint64_t block = low + (segment << shift);
		if (!hop)
			return vm_read(vm, block, "HeapBlock::Header::_used") ? block + vm_number(vm, "HeapBlock") : 0;
		if (hop == FREE_SEGMENT || hop > segment)
			break;
		segment -= hop;
	}
	return 0;
}

static uint64_t find_blob(const struct vm *vm, uint64_t address)
{
	uint64_t heaps = vm_read(vm, 0, "CodeCache::_heaps"), blob = 0;
	uint64_t count = min_u64(vm_read(vm, heaps, "GrowableArrayBase::_len"), MAX_CODE_HEAPS);

	for (uint64_t i = 0; i < count && !blob; i++)
		blob = blob_in_heap(vm, vm_word(vm, vm_read(vm, heaps, "GrowableArray<int>::_data") + i * VM_WORD),
				    address);
	return blob;
}

/* Newer versions have offsets where older ones have addresses. */
static uint64_t either(const struct vm *vm, uint64_t blob, const char *address, uint64_t base, const char *offset)
{
	return vm_has(vm, address) ? vm_read(vm, blob, address) : base + (uint64_t)vm_read_signed(vm, blob, offset);
}

static struct code_blob read_blob(struct vm *vm, uint64_t address)
{
	int64_t words = vm_read_signed(vm, address, "CodeBlob::_frame_size");
	struct code_blob blob = {
		.name = memory_string(vm->process, vm_read(vm, address, "CodeBlob::_name"), MAX_BLOB_NAME) ?: "stub",
		.address = address,
		.start = either(vm, address, "CodeBlob::_code_begin", address, "CodeBlob::_code_offset"),
		.end = address + vm_read(vm, address, "CodeBlob::_size"),
		.frame_size = words > 0 && words < MANAGED_MAX_TABLE ? (uint64_t)words * VM_WORD : 0,
	};

	if (strcmp(blob.name, "Interpreter") == 0)
		blob.kind = BLOB_INTERPRETER;
	if (strstr(blob.name, "adapters"))
		blob.kind = BLOB_ADAPTER;
	if (strcmp(blob.name, "nmethod") != 0 && strcmp(blob.name, "native nmethod") != 0)
		return blob;
	blob.kind = BLOB_METHOD;
	blob.method = method_at(vm, vm_read(vm, address, "nmethod::_method"));
	blob.entry = vm_read_signed(vm, address, "nmethod::_entry_bci") < 0
			     ? either(vm, address, "nmethod::_verified_entry_point", blob.start,
				      "nmethod::_verified_entry_offset")
			     : vm_read(vm, address, "nmethod::_osr_entry_point");
	blob.frame_complete = blob.start + (uint64_t)vm_read_signed(vm, address, "CodeBlob::_frame_complete_offset");
	return blob;
}

const struct code_blob *code_blob_at(struct vm *vm, uint64_t address)
{
	struct code_blob *blob = map_get(&vm->blobs, address);
	uint64_t header = blob ? 0 : find_blob(vm, address);

	if (!header)
		return blob;
	blob = map_get(&vm->blobs, ~header);
	if (!blob) {
		blob = arena_new(vm->arena, struct code_blob);
		*blob = read_blob(vm, header);
		map_put(vm->arena, &vm->blobs, ~header, blob);
	}
	if (address < blob->start || address >= blob->end)
		return NULL;
	map_put(vm->arena, &vm->blobs, address, blob);
	return blob;
}

uint64_t code_original_pc(const struct vm *vm, const struct code_blob *blob, uint64_t pc, uint64_t sp)
{
	uint64_t at = blob->address;

	if (pc != either(vm, at, "CompiledMethod::_deopt_handler_begin", at, "nmethod::_deopt_handler_offset") &&
	    pc != either(vm, at, "CompiledMethod::_deopt_mh_handler_begin", at, "nmethod::_deopt_mh_handler_offset"))
		return pc;
	return vm_word(vm, sp + vm_read(vm, at, "nmethod::_orig_pc_offset"));
}

/* From version 23 on, a method's tables lie outside the code cache. */
static uint64_t tables_of(const struct vm *vm, const struct code_blob *blob)
{
	return vm_read(vm, blob->address, "nmethod::_immutable_data") ?: blob->address;
}

/* Where the innermost scope at the pc is described, or 0. */
static uint64_t scope_at(const struct vm *vm, const struct code_blob *blob, uint64_t pc)
{
	bool apart = vm_has(vm, "nmethod::_immutable_data");
	uint64_t start = vm_read(vm, blob->address, "nmethod::_scopes_pcs_offset"), size = vm_number(vm, "PcDesc");
	uint64_t end =
		vm_read(vm, blob->address, apart ? "nmethod::_scopes_data_offset" : "nmethod::_dependencies_offset");
	uint64_t table = tables_of(vm, blob) + start;

	for (uint64_t low = 0, high = size && end > start ? (end - start) / size : 0; low < high;) {
		uint64_t middle = low + (high - low) / 2, entry = table + middle * size;
		uint64_t found = blob->start + (uint64_t)vm_read_signed(vm, entry, "PcDesc::_pc_offset");
		if (found == pc)
			return vm_read(vm, entry, "PcDesc::_scope_decode_offset");
		if (found < pc)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}

bool code_has_scope(const struct vm *vm, const struct code_blob *blob, uint64_t pc)
{
	return scope_at(vm, blob, pc);
}

static uint64_t metadata_of(const struct vm *vm, uint64_t blob)
{
	if (vm_has(vm, "CodeBlob::_mutable_data"))
		return vm_read(vm, blob, "CodeBlob::_mutable_data") + vm_read(vm, blob, "CodeBlob::_relocation_size");
	return blob + vm_read(vm, blob, "nmethod::_metadata_offset") +
	       (vm_has(vm, "nmethod::_immutable_data") ? vm_read(vm, blob, "CodeBlob::_data_offset") : 0);
}

/* A scope begins with that of its caller, its method's number and its place in the bytecode. */
static bool push_scopes(struct vm *vm, const struct code_blob *blob, uint64_t scope, managed_frames *frames)
{
	uint64_t scopes = either(vm, blob->address, "CompiledMethod::_scopes_data_begin", tables_of(vm, blob),
				 "nmethod::_scopes_data_offset");
	uint64_t metadata = metadata_of(vm, blob->address);
	const struct java_method *method = NULL;
	uint8_t head[MAX_SCOPE_HEAD];

	for (size_t depth = 0; scope; depth++) {
		size_t size = memory_read_some(vm->process, scopes + scope, head, sizeof head);
		struct reader reader = reader_of((struct bytes){head, size}, vm->process->encoding);
		scope = vm_stream_uint(vm, &reader);
		method = method_at(vm, vm_word(vm, metadata + ((uint64_t)vm_stream_uint(vm, &reader) - 1) * VM_WORD));
		int64_t offset = (int64_t)vm_stream_uint(vm, &reader) - 1;
		if (!method || reader.failed || !managed_inlining_fits(vm->process, depth + 1))
			return false;
		method_push(vm, method, offset, frames);
	}
	return method == blob->method;
}

bool code_push_compiled(struct vm *vm, const struct code_blob *blob, uint64_t pc, managed_frames *frames)
{
	size_t first = frames->count;

	if (!blob->method)
		return false;
	if (blob->method->is_native || !push_scopes(vm, blob, scope_at(vm, blob, pc), frames)) {
		frames->count = first;
		method_push(vm, blob->method, NO_BYTECODE, frames);
	}
	managed_mark_inlined(frames, first);
	return true;
}

const struct java_method *code_interpreted(struct vm *vm, uint64_t fp, int64_t *offset)
{
	const struct java_method *method = method_at(vm, vm_word(vm, fp + (uint64_t)FRAME_METHOD));
	uint64_t bytecode = vm_word(vm, fp + (uint64_t)(int64_t)vm->machine->bytecode_slot * VM_WORD);

	*offset = NO_BYTECODE;
	if (!method || method->is_native)
		return method;
	*offset = (int64_t)(bytecode - method->code);
	return bytecode - method->code < method->code_size ? method : NULL;
}

static uint64_t find_frame_making(const struct vm *vm, uint64_t start, uint64_t size)
{
	struct bytes code = memory_load(vm->process, start, size);

	for (size_t offset = 0; offset <= code.size; offset++)
		if (vm_pattern_fits(vm->machine->makes_interpreted_frame, code, offset))
			return start + offset;
	return UINT64_MAX;
}

bool code_is_method_entry(const struct vm *vm, uint64_t pc, uint64_t *framed)
{
	uint64_t codelet = vm_read(vm, vm_read(vm, 0, "AbstractInterpreter::_code"), "StubQueue::_stub_buffer");

	for (size_t i = 0; i < MAX_CODELETS && codelet <= pc; i++) {
		uint64_t size = vm_read(vm, codelet, "InterpreterCodelet::_size");
		if (pc - codelet >= size) {
			codelet += size;
			continue;
		}
		const char *purpose = memory_string(
			vm->process, vm_read(vm, codelet, "InterpreterCodelet::_description"), MAX_BLOB_NAME);
		if (!purpose || !text_begins_with(purpose, "method entry point"))
			return false;
		*framed = find_frame_making(vm, codelet, min_u64(size, MAX_CODELET_SIZE));
		return true;
	}
	return false;
}
