#include "runtime/hotspot/zgc.h"

#include "symbolize/symbols.h"

enum {
	GRANULE_SHIFT = 21,
	MAX_PROBES = 4096,

	/* A generational pointer has one of four colors, and the address above it. */
	COLOR_SHIFT = 12,
	COLOR_MASK = 15,
	YOUNG = 0,
	OLD = 1,
	REMEMBERED_MASK = 3 << 4,
	GENERATION_FORWARDINGS = 0x28, /* in a ZGeneration, which the tables do not describe */

	/* An entry of a forwarding table: whether it is in use, the new offset, and the old one within its page. */
	NEW_OFFSET_BITS = 45,
	FIRST_OFFSET_BITS = 42, /* in the first ZGC, which has no such flag */
	FIRST_SMALL_SHIFT = 3,
	FIRST_MEDIUM_SHIFT = 12,
};

struct zgc {
	const struct vm *vm;
	bool generational;
	char letter; /* that its types begin with: version 21 has the older collector under an X */
	uint64_t good, offset_mask;
	uint64_t forwardings[2]; /* arrays with one for each granule that was moved; by generation */
	uint64_t forwarding_size;
	uint64_t pages; /* the first ZGC keeps forwarding tables in these instead */
};

/* In the name, "@" stands for the collector's letter. */
static uint64_t address_of(const struct zgc *zgc, uint64_t object, const char *field)
{
	char name[64] = "";

	for (size_t i = 0; field[i] && i + 1 < sizeof name; i++)
		name[i] = (char)(field[i] == '@' ? zgc->letter : field[i]);
	return vm_address(zgc->vm, object, name);
}

static uint64_t word_of(const struct zgc *zgc, uint64_t object, const char *field)
{
	return vm_word(zgc->vm, address_of(zgc, object, field));
}

static uint64_t global(const struct zgc *zgc, const char *field)
{
	return vm_word(zgc->vm, word_of(zgc, word_of(zgc, 0, "@GlobalsForVMStructs::_instance_p"), field));
}

static uint64_t forwardings_of_generation(const struct vm *vm, const char *symbol)
{
	uint64_t generation = vm->module ? vm_word(vm, symbols_address(vm->process, vm->module, symbol)) : 0;

	return generation ? vm_word(vm, generation + GENERATION_FORWARDINGS) : 0;
}

struct zgc *zgc_open(struct vm *vm, bool generational)
{
	struct zgc *zgc = arena_new(vm->arena, struct zgc);
	bool renamed = !generational && vm_number(vm, "XForwarding");

	*zgc = (struct zgc){vm, generational, renamed ? 'X' : 'Z',
			    .forwarding_size = vm_number(vm, renamed ? "XForwarding" : "ZForwarding")};
	zgc->offset_mask =
		global(zgc, "@GlobalsForVMStructs::_@AddressOffsetMask") ?: low_bits(UINT64_MAX, FIRST_OFFSET_BITS);
	if (generational) {
		zgc->good = global(zgc, "@GlobalsForVMStructs::_@PointerLoadGoodMask");
		zgc->forwardings[YOUNG] = forwardings_of_generation(vm, "_ZN11ZGeneration6_youngE");
		zgc->forwardings[OLD] = forwardings_of_generation(vm, "_ZN11ZGeneration4_oldE");
		return zgc;
	}
	uint64_t heap = address_of(zgc, vm_read(vm, 0, "Universe::_collectedHeap"), "@CollectedHeap::_heap");
	zgc->good = global(zgc, "@GlobalsForVMStructs::_@AddressGoodMask");
	zgc->pages = vm_word(vm, vm_address(vm, heap, "ZHeap::_pagetable"));
	zgc->forwardings[0] =
		word_of(zgc, address_of(zgc, heap, "@Heap::_forwarding_table"), "@GranuleMapForForwarding::_map");
	return zgc;
}

/* A hash table of one page's objects. */
struct forwarding {
	uint64_t start, shift, entries, count;
};

static uint32_t hash(uint32_t key)
{
	key = ~key + (key << 15);
	key ^= key >> 12;
	key += key << 2;
	key ^= key >> 4;
	key *= 2057;
	return key ^ key >> 16;
}

/* An object that is not in the table has not been moved yet. */
static bool look_up(const struct zgc *zgc, struct forwarding table, uint64_t *offset)
{
	uint64_t index = (*offset - table.start) >> table.shift % 64, entry;

	for (uint64_t i = 0; i < MAX_PROBES && *offset >= table.start; i++) {
		if (!memory_word(zgc->vm->process,
				 table.entries + ((hash((uint32_t)index) + i) & (table.count - 1)) * VM_WORD, &entry))
			return false;
		if (zgc->pages ? entry == UINT64_MAX : !(entry & 1))
			return true;
		if (entry >> (zgc->pages ? FIRST_OFFSET_BITS : 1 + NEW_OFFSET_BITS) == index) {
			*offset =
				zgc->pages ? low_bits(entry, FIRST_OFFSET_BITS) : low_bits(entry >> 1, NEW_OFFSET_BITS);
			return true;
		}
	}
	return false;
}

static uint64_t granule_entry(const struct zgc *zgc, uint64_t array, uint64_t offset)
{
	return vm_word(zgc->vm, array + (offset >> GRANULE_SHIFT) * VM_WORD);
}

static bool forward(const struct zgc *zgc, uint64_t forwardings, uint64_t *offset)
{
	uint64_t table = granule_entry(zgc, forwardings, *offset);

	if (!forwardings || !table)
		return forwardings;
	return look_up(zgc,
		       (struct forwarding){word_of(zgc, table, "@Forwarding::_virtual"),
					   word_of(zgc, table, "@Forwarding::_object_alignment_shift"),
					   table + zgc->forwarding_size, word_of(zgc, table, "@Forwarding::_entries")},
		       offset);
}

/* The lowest bit of a page's entry says that it is being emptied. */
static bool forward_by_page(const struct zgc *zgc, uint64_t *offset)
{
	const struct vm *vm = zgc->vm;
	uint64_t entry = granule_entry(zgc, zgc->pages, *offset), page = entry - 1;
	uint64_t table = vm_address(vm, page, "ZPage::_forwarding");

	if (!(entry & 1))
		return true;
	return look_up(zgc,
		       (struct forwarding){vm_word(vm, vm_address(vm, page, "ZPage::_virtual")),
					   vm_read(vm, page, "ZPage::_type") & UINT8_MAX ? FIRST_MEDIUM_SHIFT
											 : FIRST_SMALL_SHIFT,
					   vm_read(vm, table, "ZForwardingTable::_table"),
					   vm_read(vm, table, "ZForwardingTable::_size")},
		       offset);
}

static unsigned color_of(uint64_t bits)
{
	return (unsigned)__builtin_ctzll((bits >> COLOR_SHIFT & COLOR_MASK) | 1 << 3);
}

/* Each generation's collections flip one bit of the good color's number. */
static uint64_t resolve_generational(const struct zgc *zgc, uint64_t pointer)
{
	uint8_t fixed_shift = zgc->vm->machine->color_shift;
	unsigned color = color_of(fixed_shift ? ~pointer : pointer), missed = color ^ color_of(zgc->good);
	uint64_t address = pointer >> (fixed_shift ?: COLOR_SHIFT + color + 1), offset = address & zgc->offset_mask;

	if (!missed || !address)
		return address;
	bool young = missed == 1 << YOUNG || (missed != 1 << OLD && (pointer & REMEMBERED_MASK) != REMEMBERED_MASK &&
					      granule_entry(zgc, zgc->forwardings[YOUNG], offset));
	return forward(zgc, zgc->forwardings[young ? YOUNG : OLD], &offset) ? (address & ~zgc->offset_mask) | offset
									    : 0;
}

uint64_t zgc_resolve(const struct zgc *zgc, uint64_t pointer)
{
	uint64_t offset = pointer & zgc->offset_mask;

	if (zgc->generational)
		return resolve_generational(zgc, pointer);
	if (!pointer || pointer & zgc->good)
		return pointer;
	return (zgc->pages ? forward_by_page(zgc, &offset) : forward(zgc, zgc->forwardings[0], &offset))
		       ? zgc->good | offset
		       : 0;
}
