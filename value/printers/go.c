/* Go's strings, slices, maps, channels and interfaces. The linker describes each map and channel by types of its own.
 */
#include "symbolize/symbols.h"
#include "value/printers/libraries.h"

enum {
	BUCKET_SLOTS = 8,
	/* Of the maps before Go 1.24: what a slot's byte says, and a flag. */
	SLOT_IN_USE = 5,
	SAME_SIZE_GROWTH = 8,
	MAX_BUCKET_BITS = 48,
	/* Of the later ones. */
	CONTROL_EMPTY = 0x80,
};

static const struct view none;

static struct view string(struct value whole)
{
	return view_row(VIEW_TEXT, value_find(whole, "str"), value_find(whole, "len"), NULL);
}

static struct view slice(struct value whole)
{
	struct value length = value_find(whole, "len"), room = value_find(whole, "cap");
	uint64_t count = value_number(&length), capacity = value_number(&room);

	if (!length.failure && !room.failure && count > capacity)
		return view_damaged("its length is above its capacity");
	return view_row(VIEW_SEQUENCE, value_find(whole, "array"), length, NULL);
}

static bool walk_buckets(struct visit *visit, struct value buckets, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++) {
		for (struct value bucket = value_element(buckets, i);;) {
			struct value overflow = value_find(bucket, "overflow");
			uint64_t next = value_number(&overflow);
			if (!visit_need(visit, !overflow.failure, "a bucket cannot be read") ||
			    !visit_enter(visit, bucket.address))
				return false;
			for (uint64_t slot = 0; slot < BUCKET_SLOTS; slot++) {
				struct value state = value_element(value_find(bucket, "tophash"), slot);
				if (value_number(&state) >= SLOT_IN_USE &&
				    !visit_give(visit, value_element(value_find(bucket, "keys"), slot),
						value_element(value_find(bucket, "values"), slot)))
					return false;
			}
			if (!next)
				break;
			bucket = value_at(bucket.process, bucket.type, next);
		}
	}
	return true;
}

/* While it grows, an entry is in use either in an old bucket or in a new one. */
static void walk_bucket_map(const struct view *view, struct visit *visit)
{
	bool failed = false;
	uint64_t bits = parts_number(view->whole, "B", &failed), flags = parts_number(view->whole, "flags", &failed);
	bool is_growing = parts_number(view->whole, "oldbuckets", &failed);

	if (!view->length || !visit_need(visit, !failed && bits < MAX_BUCKET_BITS, "its header is not a map's"))
		return;
	if (walk_buckets(visit, value_find(view->whole, "buckets"), 1ull << bits) && is_growing)
		walk_buckets(visit, value_find(view->whole, "oldbuckets"),
			     (1ull << bits) >> !(flags & SAME_SIZE_GROWTH));
}

static struct value in_slot(struct value group, uint64_t slot, const char *member, const char *array)
{
	struct value slots = value_find(group, "slots");

	return slots.failure ? value_element(value_find(group, array), slot)
			     : value_find(value_element(slots, slot), member);
}

static bool walk_group(struct visit *visit, struct value group)
{
	struct value control = value_find(group, "ctrl");
	uint64_t states = value_number(&control);

	if (!visit_need(visit, !control.failure, "a group cannot be read") || !visit_enter(visit, group.address))
		return false;
	for (uint64_t slot = 0; slot < BUCKET_SLOTS; slot++, states >>= 8)
		if (!(states & CONTROL_EMPTY) &&
		    !visit_give(visit, in_slot(group, slot, "key", "keys"), in_slot(group, slot, "elem", "elems")))
			return false;
	return true;
}

/* The type of a member, through a pointer if it is one. */
static struct type *type_behind(struct process *process, struct type *type, const char *name)
{
	struct value member = parts_dig(value_at(process, type, 0), name);

	if (member.failure)
		return NULL;
	return member.type->kind == TYPE_POINTER ? type_complete(member.type)->target : member.type;
}

/* A small map is one group. A larger one has a directory, in which a table may stand several times in a row. */
static void walk_group_map(const struct view *view, struct visit *visit)
{
	struct process *process = view->whole.process;
	struct value directory = value_find(view->whole, "dirPtr");
	bool failed = false;
	uint64_t count = parts_number(view->whole, "dirLen", &failed), start = value_number(&directory), last = 0;
	struct type *pointer = type_behind(process, view->whole.type, "dirPtr");
	struct type *table_type = pointer ? type_complete(pointer)->target : NULL;
	struct type *group = type_behind(process, table_type, "data");

	if (!view->length || !visit_need(visit, !failed && group, "its header is not a map's"))
		return;
	if (!count)
		walk_group(visit, value_at(process, group, start));
	for (uint64_t i = 0; i < count && visit_need(visit, !failed, "a table cannot be read"); i++) {
		struct value table =
			value_at(process, table_type, visit_word(visit, process, start + i * process->encoding.word));
		uint64_t groups = parts_number(table, "data", &failed),
			 mask = parts_number(table, "lengthMask", &failed);
		for (uint64_t j = 0; j <= mask && table.address != last; j++)
			if (!walk_group(visit, value_at(process, group, groups + j * group->size)))
				return;
		last = table.address;
	}
}

static struct view map(struct value header)
{
	struct value count = value_find(header, "count"), used = value_find(header, "used");
	struct value *length = count.failure ? &used : &count;
	struct view view = {VIEW_MAP, value_number(length), .whole = header,
			    .walk = length == &used ? walk_group_map : walk_bucket_map};

	return length->failure ? none : view;
}

static struct value queued_at(const struct view *view, uint64_t index)
{
	bool failed = false;
	uint64_t room = parts_number(view->whole, "dataqsiz", &failed),
		 first = parts_number(view->whole, "recvx", &failed);

	return value_inside(view->inner, (first + index) % max_u64(room, 1) * view->inner.type->size, view->inner.type);
}

/* What has been sent and not yet received. Only the type of a waiting goroutine's record names that of an element. */
static struct view channel(struct value header)
{
	struct process *process = header.process;
	struct type *element = type_behind(process, type_behind(process, header.type, "first"), "elem");
	struct view view =
		element ? view_row(VIEW_SEQUENCE, value_find(header, "buf"), value_find(header, "qcount"), element)
			: none;

	view.whole = header;
	view.at = queued_at;
	return view;
}

static struct view by_target(struct value whole)
{
	struct type *target = whole.type->kind == TYPE_POINTER ? type_complete(whole.type)->target : NULL;
	bool is_map = target && (type_is_named(target, "hash<") || type_is_named(target, "map<"));

	if (!is_map && !(target && type_is_named(target, "hchan<")))
		return none;
	if (!value_number(&whole))
		return whole.failure ? none : view_word("nil");
	return is_map ? map(value_target(whole)) : channel(value_target(whole));
}

/* DWARF has the address of each type's description, or in later versions its distance from the first. */
static struct type *described_type(struct scope *scope, uint64_t description)
{
	uint64_t first = symbols_address(scope->process, scope->module, "runtime.types");
	struct index_search search = {INDEX_DESCRIBED_TYPE, .number = description - scope->module->bias};
	struct index_entry *entry = index_find(scope->index, &search);

	search.number = description - first;
	if (!entry && first)
		entry = index_find(scope->index, &search);
	return entry ? types_at(scope, entry->die) : NULL;
}

/* An interface holds a pointer itself, also one that is wrapped, and points at anything else. */
static bool is_held_directly(struct value data, struct type *type)
{
	struct value inner = value_inside(data, 0, type);

	if (type->kind == TYPE_ARRAY)
		inner = value_element(inner, 0);
	inner = parts_scalar(inner);
	return type->size == data.type->size && !inner.failure && inner.type->kind == TYPE_POINTER;
}

static struct view interface(struct value whole)
{
	struct value table = value_find(whole, "tab"), data = value_find(whole, "data");
	struct value head = table.failure ? value_find(whole, "_type") : table;
	uint64_t description = value_number(&head);

	if (head.failure || data.failure)
		return none;
	if (!description)
		return view_word("nil");
	if (!table.failure && !memory_word(whole.process, description + whole.process->encoding.word, &description))
		return none;
	struct type *type = described_type(whole.type->scope, description);
	if (!type)
		return none;
	if (is_held_directly(data, type))
		return view_wrapper(value_inside(data, 0, type));
	uint64_t address = value_number(&data);
	return data.failure ? none : view_wrapper(value_at(whole.process, type, address));
}

const struct printer_entry go_printers[] = {
	{"runtime.eface", interface}, {"runtime.iface", interface}, {"", by_target}, {"", string}, {"", slice}, {0},
};
