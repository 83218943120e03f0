/* LLVM's C++ library. Until version 19 it wrapped members in pairs with their allocators, so several have two names. */
#include "value/printers/libraries.h"
#include "value/printers/nodes.h"

enum {
	DEQUE_BLOCK_SIZE = 4096,
	DEQUE_MIN_ELEMENTS = 16,
};

static const struct view none;

static struct value scalar_of(struct value whole, const char *name, const char *older_name)
{
	struct value older = value_find(whole, older_name);

	return parts_scalar(older.failure ? value_find(whole, name) : older);
}

static struct view string(struct value whole)
{
	struct value small = parts_dig(whole, "__s"), large = parts_dig(whole, "__l");
	struct value size = value_find(small, "__size_"), flag = value_find(small, "__is_long_");
	struct value data = value_element(value_find(small, "__data_"), 0);
	uint64_t length = value_number(&size), is_long = value_number(&flag);

	if (size.failure || data.failure)
		return none;
	/* Before version 15 the flag was a bit of the size: the lowest where that comes first in memory. */
	if (flag.failure) {
		bool is_low = (size.address < data.address) != whole.process->encoding.big_endian;
		is_long = length & (is_low ? 1 : 0x80);
		length >>= is_low;
	}
	if (is_long)
		return view_row(VIEW_TEXT, value_find(large, "__data_"), value_find(large, "__size_"), NULL);
	if (length * data.type->size >= whole.type->size)
		return view_damaged("its length does not fit its buffer");
	return (struct view){VIEW_TEXT, length, .inner = data};
}

static struct view borrowed(struct value whole)
{
	struct value data = parts_dig_either(whole, "__data_", "__data");
	struct value length = parts_dig_either(whole, "__size_", "__size");
	enum view_kind kind = type_is_named(whole.type, "span<") ? VIEW_SEQUENCE : VIEW_TEXT;
	uint64_t address = value_number(&data), extent;

	if (length.failure && !data.failure && kind == VIEW_SEQUENCE && types_number_argument(whole.type, 1, &extent))
		return view_row_at(kind, whole.process, type_complete(data.type)->target, address, extent);
	return view_row(kind, data, length, NULL);
}

static struct view vector(struct value whole)
{
	struct value begin = parts_dig(whole, "__begin_"), end = parts_dig(whole, "__end_");
	struct value size = parts_dig(whole, "__size_");
	uint64_t first = value_number(&begin), last = value_number(&end), length = value_number(&size);

	if (begin.failure || (end.failure && size.failure))
		return none;
	if (type_is_named(whole.type, "vector<bool,"))
		return nodes_bits(whole.process, first, length);
	if (end.failure)
		return view_row(VIEW_SEQUENCE, begin, size, NULL);
	struct type *element = type_complete(begin.type)->target;
	if (!element || !element->size)
		return none;
	if (last < first || (last - first) % element->size)
		return view_damaged("its size is no whole number of elements");
	return view_row_at(VIEW_SEQUENCE, whole.process, element, first, (last - first) / element->size);
}

static struct view array(struct value whole)
{
	uint64_t length;

	return types_number_argument(whole.type, 1, &length) && !length ? (struct view){.kind = VIEW_SEQUENCE}
									: view_wrapper(value_find(whole, "__elems_"));
}

static struct value deque_at(const struct view *view, uint64_t index)
{
	struct value start = value_find(view->whole, "__start_");
	uint64_t size = view->element->size, per_block = max_u64(DEQUE_BLOCK_SIZE / size, DEQUE_MIN_ELEMENTS);

	index += value_number(&start);
	struct value block = value_target(value_element(view->inner, index / per_block));
	return value_inside(start.failure ? start : block, index % per_block * size, view->element);
}

static struct view deque(struct value whole)
{
	struct value size = parts_scalar(value_find(whole, "__size_"));
	struct view view = {VIEW_SEQUENCE,
			    value_number(&size),
			    .whole = whole,
			    .inner = value_find(value_find(whole, "__map_"), "__begin_"),
			    .element = types_argument(whole.type, 0),
			    .at = deque_at};

	return size.failure || view.inner.failure || !view.element || !view.element->size ? none : view;
}

static void walk_list(const struct view *view, struct visit *visit)
{
	struct value head = value_find(view->whole, "__end_"), first = value_find(head, "__next_");
	struct node_shape shape = {.previous = 0, .next = 1, .head_size = 2ull * view->whole.process->encoding.word};

	if (visit_need(visit, value_is_in_memory(&first), "its head cannot be read"))
		nodes_walk_list(view, visit, &shape, value_number(&first), head.address);
}

static struct view list(struct value whole)
{
	return nodes_view(whole, scalar_of(whole, "__size_", "__size_alloc_"), walk_list);
}

static void walk_forward_list(const struct view *view, struct visit *visit)
{
	struct value first = parts_scalar(value_find(view->whole, "__before_begin_"));
	struct node_shape shape = {.head_size = view->whole.process->encoding.word};

	nodes_walk_list(view, visit, &shape, value_number(&first), 0);
}

static struct view forward_list(struct value whole)
{
	struct value first = parts_scalar(value_find(whole, "__before_begin_"));

	value_number(&first);
	return first.failure ? none : nodes_counted_view(whole, walk_forward_list);
}

static void walk_hash_table(const struct view *view, struct visit *visit)
{
	struct value first = scalar_of(value_find(view->whole, "__table_"), "__first_node_", "__p1_");
	struct node_shape shape = {.head_size = 2ull * view->whole.process->encoding.word};

	nodes_walk_list(view, visit, &shape, value_number(&first), 0);
}

static struct view hash_table(struct value whole)
{
	return nodes_view(whole, scalar_of(value_find(whole, "__table_"), "__size_", "__p2_"), walk_hash_table);
}

static void walk_tree(const struct view *view, struct visit *visit)
{
	struct value root = scalar_of(value_find(view->whole, "__tree_"), "__end_node_", "__pair1_");
	/* The element may lie in the padding behind the node's colour. */
	struct node_shape shape = {
		.left = 0, .right = 1, .parent = 2, .head_size = 3ull * view->whole.process->encoding.word + 1};

	nodes_walk_tree(view, visit, &shape, value_number(&root));
}

static struct view tree(struct value whole)
{
	return nodes_view(whole, scalar_of(value_find(whole, "__tree_"), "__size_", "__pair3_"), walk_tree);
}

static struct view optional(struct value whole)
{
	struct value engaged = value_find(whole, "__engaged_");
	uint64_t is_engaged = value_number(&engaged);

	if (engaged.failure)
		return none;
	if (is_engaged > 1)
		return view_damaged("its flag is neither true nor false");
	return is_engaged ? view_wrapper(value_find(whole, "__val_")) : view_word("nullopt");
}

static struct view variant(struct value whole)
{
	struct value inner = parts_dig_either(whole, "__impl_", "__impl");
	struct value index = value_find(inner, "__index"), rest = value_find(inner, "__data");
	uint64_t number = value_number(&index);

	if (index.failure)
		return none;
	if (low_bits(~number, (unsigned)index.type->size * 8) == 0)
		return view_word("valueless");
	for (uint64_t i = 0; i < min_u64(number, UINT16_MAX) && !rest.failure; i++)
		rest = value_find(rest, "__tail");
	struct value held = value_find(value_find(rest, "__head"), "__value");
	return held.failure ? view_damaged("its index is that of no alternative") : view_wrapper(held);
}

static struct value tuple_at(const struct view *view, uint64_t index)
{
	struct value leaf = value_part(view->whole, &view->whole.type->members.at[index]);
	struct type *type = type_complete(leaf.type);

	/* An empty element is the leaf's base. */
	return type->members.count ? value_part(leaf, type->members.at) : leaf;
}

static struct view tuple(struct value whole)
{
	struct value leaves = value_find(whole, "__base_");

	if (leaves.failure)
		return none;
	return (struct view){VIEW_SEQUENCE, type_complete(leaves.type)->members.count, .whole = leaves, .at = tuple_at};
}

static struct view pointer(struct value whole)
{
	return view_wrapper(parts_scalar(value_find(whole, "__ptr_")));
}

static struct view weak_pointer(struct value whole)
{
	struct value control = value_find(whole, "__cntrl_");
	uint64_t address = value_number(&control), others;

	/* The block's type is often only declared. Behind its table's pointer, it counts the owners less one. */
	if (address && memory_word(whole.process, address + whole.process->encoding.word, &others) &&
	    others == word_mask(whole.process->encoding))
		return view_word("expired");
	return pointer(whole);
}

static struct view atomic(struct value whole)
{
	return view_wrapper(value_find(value_find(whole, "__a_"), "__a_value"));
}

static struct view reference(struct value whole)
{
	return view_wrapper(value_target(value_find(whole, "__f_")));
}

const struct printer_entry libcxx_printers[] = {
	{"basic_string<", string},
	{"basic_string_view<", borrowed},
	{"span<", borrowed},
	{"vector<", vector},
	{"array<", array},
	{"deque<", deque},
	{"list<", list},
	{"forward_list<", forward_list},
	{"map<", tree},
	{"multimap<", tree},
	{"set<", tree},
	{"multiset<", tree},
	{"unordered_", hash_table},
	{"optional<", optional},
	{"variant<", variant},
	{"tuple<", tuple},
	{"unique_ptr<", pointer},
	{"shared_ptr<", pointer},
	{"weak_ptr<", weak_pointer},
	{"atomic<", atomic},
	{"reference_wrapper<", reference},
	{0},
};
