/* Rust's enums, tuples and slices, and its standard library. */
#include "value/printers/libraries.h"

enum {
	CONTROL_EMPTY = 0x80, /* in a hash table's byte for a bucket */
	MAX_TREE_HEIGHT = 32,
};

static const struct view none;

static struct value pointer_in(struct value whole, const char *member)
{
	return parts_scalar(parts_dig(value_find(whole, member), "pointer"));
}

static struct view as_text(struct view view)
{
	view.kind = view.kind == VIEW_SEQUENCE ? VIEW_TEXT : view.kind;
	return view;
}

/* Also a box of one, and a reference to a path. */
static struct view slice(struct value whole)
{
	static const char *const texts[] = {"&str", "&mut str", "*const str", "*mut str", "alloc::boxed::Box<str,"};
	struct value data = value_find(whole, "data_ptr");
	bool is_text = strstr(whole.type->name, "::Path") || strstr(whole.type->name, "::OsStr");

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		is_text |= type_is_named(whole.type, texts[i]);
	const char *bracket = whole.type->name + strcspn(whole.type->name, "[<");
	if (data.failure || (!is_text && *bracket != '[' && !type_is_named(whole.type, "alloc::boxed::Box<[")))
		return none;
	if (*bracket == '[' || strstr(whole.type->name, "Box<["))
		return view_row(VIEW_SEQUENCE, data, value_find(whole, "length"), NULL);
	return view_row(VIEW_TEXT, data, value_find(whole, "length"), type_integer(whole.process->arena, 1, false));
}

static struct view vector(struct value whole)
{
	struct type *element = types_argument(whole.type, 0);

	return element ? view_row(VIEW_SEQUENCE, pointer_in(whole, "buf"), value_find(whole, "len"), element) : none;
}

static struct view string(struct value whole)
{
	unsigned steps = 0;
	struct value bytes = whole;

	if (type_is_named(whole.type, "String") && strcmp(whole.type->name, "String") != 0)
		return none;
	/* A String, a PathBuf and an OsString each wrap a vector of bytes, and nothing else. */
	while (!bytes.failure && !type_is_named(bytes.type, "Vec<u8") &&
	       type_complete(bytes.type)->members.count == 1 && ++steps < MAX_TREE_HEIGHT)
		bytes = value_part(bytes, bytes.type->members.at);
	return !bytes.failure && type_is_named(bytes.type, "Vec<u8") ? as_text(vector(bytes)) : none;
}

/* Before Rust 1.67 a ring has no length: it runs from its tail up to its head. */
static bool has_tail(struct value whole)
{
	return !value_find(whole, "tail").failure;
}

static struct value ring_at(const struct view *view, uint64_t index)
{
	bool failed = false;
	uint64_t room = parts_number(view->whole, "cap", &failed),
		 first = parts_number(view->whole, has_tail(view->whole) ? "tail" : "head", &failed);

	return value_inside(view->inner, (first + index) % max_u64(room, 1) * view->inner.type->size, view->inner.type);
}

static struct view ring(struct value whole)
{
	bool failed = false;
	uint64_t room = parts_number(whole, "cap", &failed), head = parts_number(whole, "head", &failed);
	struct type *element = types_argument(whole.type, 0);
	struct view view = vector(whole);

	if (has_tail(whole) && element) {
		uint64_t tail = parts_number(whole, "tail", &failed);
		struct value data = pointer_in(whole, "buf");
		uint64_t start = value_number(&data);
		view = data.failure ? none
				    : view_row_at(VIEW_SEQUENCE, whole.process, element, start,
						  head - tail + (head < tail && element->size ? room : 0));
	}
	if (failed || view.kind != VIEW_SEQUENCE)
		return failed ? none : view;
	if (view.inner.type->size && (view.length > room || head > room))
		return view_damaged("its length does not fit its buffer");
	view.whole = whole;
	view.at = ring_at;
	return view;
}

static struct view counted(struct value whole)
{
	struct value pointer = value_find(value_find(whole, "ptr"), "pointer");
	struct value length = value_find(pointer, "length"), data = value_find(pointer, "data_ptr");

	if (!length.failure && strstr(whole.type->name, "c<str")) {
		uint64_t text = value_number(&data) + 2ull * whole.process->encoding.word, size = value_number(&length);
		return data.failure ? none
				    : view_row_at(VIEW_TEXT, whole.process,
						  type_integer(whole.process->arena, 1, false), text, size);
	}
	struct value box = value_target(pointer), inner = value_find(box, "value");
	return view_wrapper(inner.failure ? value_find(box, "data") : inner);
}

static struct view cell(struct value whole)
{
	static const char *const names[] = {"value", "data", "v", "p", "pointer", "__0"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!value_find(whole, names[i]).failure)
			return view_wrapper(value_find(whole, names[i]));
	return none;
}

static struct view atomic(struct value whole)
{
	struct value inner = value_find(whole, "v").failure ? parts_scalar(value_find(whole, "p"))
							    : parts_scalar(value_find(whole, "v"));

	if (!inner.failure && (type_is_named(whole.type, "AtomicBool") || type_is_named(whole.type, "Atomic<bool>"))) {
		inner.type = type_integer(whole.process->arena, 1, false);
		inner.type->flavor = FLAVOR_BOOLEAN;
	}
	return view_wrapper(inner);
}

/* The entries lie before the control bytes, the first nearest. */
static void walk_hash_table(const struct view *view, struct visit *visit)
{
	struct process *process = view->whole.process;
	bool failed = false;
	uint64_t control = parts_number(view->whole, "ctrl", &failed), byte = 0;
	uint64_t last = parts_number(view->whole, "bucket_mask", &failed);

	for (uint64_t i = 0; i <= last && visit->count < view->length && visit->steps;
	     i++, visit->steps -= visit->steps > 0) {
		if (!visit_need(visit, !failed && memory_uint(process, control + i, 1, &byte),
				"its table cannot be read"))
			return;
		struct value entry = value_at(process, view->element, control - (i + 1) * view->element->size);
		struct value key = value_find(entry, "__0");
		if (!(byte & CONTROL_EMPTY) &&
		    !visit_give(visit, key, view->kind == VIEW_MAP ? value_find(entry, "__1") : key))
			return;
	}
	visit->has_stopped |= !visit->steps;
}

static struct view hash_table(struct value whole)
{
	struct value table = parts_dig(whole, "table"), items = parts_dig(table, "items");
	struct view view = {type_is_named(whole.type, "HashMap<") ? VIEW_MAP : VIEW_SEQUENCE, value_number(&items),
			    .whole = table, .walk = walk_hash_table};

	view.element = items.failure ? NULL : types_argument(table.type, 0);
	return view.element ? view : none;
}

static bool walk_node(const struct view *view, struct visit *visit, struct value node, uint64_t height)
{
	struct process *process = node.process;
	struct value length = value_find(node, "len"), keys = value_find(node, "keys"),
		     values = value_find(node, "vals");
	uint64_t count = value_number(&length), word = process->encoding.word;

	if (!visit_need(visit, !length.failure && !keys.failure && !values.failure, "a node cannot be read") ||
	    !visit_enter(visit, node.address) ||
	    !visit_need(visit, count <= keys.type->count && height < MAX_TREE_HEIGHT, "a node is too large"))
		return false;
	/* An inner node is a leaf with edges behind it. */
	uint64_t edges = node.address + parts_align(node.type->size, word);
	for (uint64_t i = 0; i <= count; i++) {
		if (height &&
		    !walk_node(view, visit, value_at(process, node.type, visit_word(visit, process, edges + i * word)),
			       height - 1))
			return false;
		struct value key = value_inside(keys, i * view->key->size, view->key);
		if (i < count &&
		    !visit_give(visit, key,
				view->kind == VIEW_MAP ? value_inside(values, i * view->element->size, view->element)
						       : key))
			return false;
	}
	return true;
}

static void walk_tree(const struct view *view, struct visit *visit)
{
	const char *variant;
	struct value root = value_find(value_variant(value_find(view->whole, "root"), &variant), "__0");
	struct value height = value_find(root, "height");

	if (view->length)
		walk_node(view, visit, value_target(pointer_in(root, "node")), value_number(&height));
}

static struct view tree(struct value whole)
{
	bool is_map = type_is_named(whole.type, "BTreeMap<");
	struct value map = is_map ? whole : value_find(whole, "map"), length = value_find(map, "length");
	struct view view = {is_map ? VIEW_MAP : VIEW_SEQUENCE, value_number(&length), .whole = map, .walk = walk_tree};

	if (length.failure)
		return none;
	view.key = types_argument(map.type, 0);
	view.element = types_argument(map.type, 1);
	return view.key && view.element ? view : none;
}

static bool is_tuple(struct type *type)
{
	return type_complete(type)->members.count && strcmp(type->members.at->name ?: "", "__0") == 0;
}

/* What the language itself has: references, boxes, enums and tuples. */
static struct view built_in(struct value whole)
{
	const char *name = NULL;

	if (whole.type->kind == TYPE_POINTER)
		return type_is_named(whole.type, "&") || type_is_named(whole.type, "alloc::boxed::Box<")
			       ? view_wrapper(value_target(whole))
			       : none;
	if (is_tuple(whole.type))
		return (struct view){
			VIEW_TUPLE, .inner = whole,
			.label = arena_string(whole.process->arena, whole.type->name, strcspn(whole.type->name, "(<"))};
	if (!whole.type->variants.count)
		return slice(whole);
	struct value inner = value_variant(whole, &name);
	if (inner.failure || !name)
		return (struct view){VIEW_WRAPPER, .inner = value_failed(inner, "its variant has no name")};
	if (!type_complete(inner.type)->members.count)
		return view_word(name);
	return (struct view){is_tuple(inner.type) ? VIEW_TUPLE : VIEW_RECORD, .label = name, .inner = inner};
}

const struct printer_entry rust_printers[] = {
	{"Vec<", vector},     {"String", string},       {"PathBuf", string},
	{"OsString", string}, {"VecDeque<", ring},      {"Rc<", counted},
	{"Arc<", counted},    {"HashMap<", hash_table}, {"HashSet<", hash_table},
	{"BTreeMap<", tree},  {"BTreeSet<", tree},      {"Cell<", cell},
	{"RefCell<", cell},   {"UnsafeCell<", cell},    {"Mutex<", cell},
	{"RwLock<", cell},    {"ManuallyDrop<", cell},  {"NonNull<", cell},
	{"Atomic", atomic},   {"", built_in},           {0},
};
