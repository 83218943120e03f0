/* GCC's C++ library. */
#include "value/printers/libraries.h"
#include "value/printers/nodes.h"

static const struct view none;

static struct view string_view_of(struct value whole)
{
	struct value data = value_find(value_find(whole, "_M_dataplus"), "_M_p");
	struct value length = value_find(whole, "_M_string_length");

	/* The older ABI keeps the length, the capacity and a count of references before the text. */
	if (length.failure && !data.failure) {
		uint64_t word = whole.process->encoding.word;
		length = value_at(whole.process, type_integer(whole.process->arena, word, false),
				  value_number(&data) - 3 * word);
	}
	return view_row(VIEW_TEXT, data, length, NULL);
}

static struct view borrowed_string(struct value whole)
{
	return view_row(VIEW_TEXT, value_find(whole, "_M_str"), value_find(whole, "_M_len"), NULL);
}

static struct view vector(struct value whole)
{
	struct value start = parts_dig(whole, "_M_start"), finish = parts_dig(whole, "_M_finish");
	bool failed = false;
	uint64_t first = parts_number(whole, "_M_start", &failed), end = parts_number(whole, "_M_finish", &failed);
	uint64_t room_end = parts_number(whole, "_M_end_of_storage", &failed);

	if (failed)
		return none;
	if (end < first || room_end < end)
		return view_damaged("its pointers are out of order");
	if (start.type->kind != TYPE_POINTER) {
		uint64_t rest = parts_number(finish, "_M_offset", &failed);
		return failed ? none : nodes_bits(whole.process, first, (end - first) * 8 + rest);
	}
	struct type *element = type_complete(start.type)->target;
	if (!element || !element->size)
		return none;
	if ((end - first) % element->size)
		return view_damaged("its size is no whole number of elements");
	return view_row_at(VIEW_SEQUENCE, whole.process, element, first, (end - first) / element->size);
}

static struct view array(struct value whole)
{
	return view_wrapper(value_find(whole, "_M_elems"));
}

static struct view span(struct value whole)
{
	struct value pointer = value_find(whole, "_M_ptr"), length = parts_dig(whole, "_M_extent_value");
	uint64_t address = value_number(&pointer), extent;

	if (!length.failure)
		return view_row(VIEW_SEQUENCE, pointer, length, NULL);
	if (pointer.failure || !types_number_argument(whole.type, 1, &extent))
		return none;
	return view_row_at(VIEW_SEQUENCE, whole.process, type_complete(pointer.type)->target, address, extent);
}

static struct value deque_at(const struct view *view, uint64_t index)
{
	struct value start = view->inner;
	bool failed = false;
	uint64_t first = parts_number(start, "_M_first", &failed), size = view->element->size;
	uint64_t block_size = max_u64(parts_number(start, "_M_last", &failed) - first, 1);
	uint64_t offset = parts_number(start, "_M_cur", &failed) - first + index * size;
	struct value block = value_target(value_element(value_find(start, "_M_node"), offset / block_size));

	return value_inside(block, offset % block_size, view->element);
}

static struct view deque(struct value whole)
{
	struct value start = parts_dig(whole, "_M_start"), finish = parts_dig(whole, "_M_finish");
	struct type *element = types_argument(whole.type, 0);
	bool failed = false;
	uint64_t first = parts_number(start, "_M_first", &failed);
	uint64_t block_size = parts_number(start, "_M_last", &failed) - first;
	uint64_t blocks = (parts_number(finish, "_M_node", &failed) - parts_number(start, "_M_node", &failed)) /
			  whole.process->encoding.word;
	uint64_t skipped = parts_number(start, "_M_cur", &failed) - first;
	uint64_t rest = parts_number(finish, "_M_cur", &failed) - parts_number(finish, "_M_first", &failed);

	if (failed || !element || !element->size)
		return none;
	if (blocks > parts_number(whole, "_M_map_size", &failed) || skipped > block_size || rest > block_size ||
	    blocks * block_size + rest < skipped)
		return view_damaged("its iterators do not fit its map");
	return (struct view){VIEW_SEQUENCE, (blocks * block_size + rest - skipped) / element->size, .inner = start,
			     .element = element, .at = deque_at};
}

static void walk_list(const struct view *view, struct visit *visit)
{
	struct value head = parts_dig(view->whole, "_M_next");
	struct node_shape shape = {.next = 0, .previous = 1, .head_size = 2ull * view->whole.process->encoding.word};
	uint64_t first = value_number(&head);

	if (visit_need(visit, value_is_in_memory(&head), "its head cannot be read"))
		nodes_walk_list(view, visit, &shape, first, head.address);
}

static struct view list(struct value whole)
{
	struct value length = parts_dig(whole, "_M_size");

	if (parts_dig(whole, "_M_next").failure)
		return none;
	return length.failure ? nodes_counted_view(whole, walk_list) : nodes_view(whole, length, walk_list);
}

static void walk_chain(const struct view *view, struct visit *visit)
{
	struct value head = parts_dig_either(view->whole, "_M_nxt", "_M_next");
	struct node_shape shape = {.head_size = view->whole.process->encoding.word};

	nodes_walk_list(view, visit, &shape, value_number(&head), 0);
}

static struct view forward_list(struct value whole)
{
	struct value head = parts_dig(whole, "_M_next");

	value_number(&head);
	return head.failure ? none : nodes_counted_view(whole, walk_chain);
}

static struct view hash_table(struct value whole)
{
	return nodes_view(whole, parts_dig(whole, "_M_element_count"), walk_chain);
}

static void walk_tree(const struct view *view, struct visit *visit)
{
	struct value root = parts_dig(view->whole, "_M_parent");
	struct node_shape shape = {
		.parent = 1, .left = 2, .right = 3, .head_size = 4ull * view->whole.process->encoding.word};

	nodes_walk_tree(view, visit, &shape, value_number(&root));
}

static struct view tree(struct value whole)
{
	return nodes_view(whole, parts_dig(whole, "_M_node_count"), walk_tree);
}

static struct view optional(struct value whole)
{
	struct value payload = value_find(whole, "_M_payload"), engaged = value_find(payload, "_M_engaged");
	uint64_t is_engaged = value_number(&engaged);

	if (engaged.failure)
		return none;
	if (is_engaged > 1)
		return view_damaged("its flag is neither true nor false");
	return is_engaged ? view_wrapper(value_find(value_find(payload, "_M_payload"), "_M_value"))
			  : view_word("nullopt");
}

static struct view variant(struct value whole)
{
	struct value index = value_find(whole, "_M_index"), rest = value_find(whole, "_M_u");
	uint64_t number = value_number(&index);

	if (index.failure)
		return none;
	if (low_bits(~number, (unsigned)index.type->size * 8) == 0)
		return view_word("valueless");
	for (uint64_t i = 0; i < min_u64(number, UINT16_MAX) && !rest.failure; i++)
		rest = value_find(rest, "_M_rest");
	struct value first = value_find(rest, "_M_first");
	if (first.failure)
		return view_damaged("its index is that of no alternative");
	return view_wrapper(value_inside(first, 0, types_argument(first.type, 0)));
}

/* Each level derives from the next level, if there is one, and then from the holder of its own element. */
static struct value tuple_at(const struct view *view, uint64_t index)
{
	struct value level = view->whole;

	for (uint64_t i = 0; i <= index; i++) {
		struct type *type = type_complete(level.type);
		if (!type->members.count || !type_is_named(type->members.at->type, "_Tuple_impl<"))
			return value_failed(level, "its layout is not known");
		level = value_part(level, type->members.at);
	}
	if (!type_complete(level.type)->members.count)
		return value_failed(level, "its layout is not known");
	struct value holder = value_part(level, vec_last(&level.type->members));
	struct value element = value_find(holder, "_M_head_impl");
	return element.failure ? value_inside(holder, 0, types_argument(holder.type, 1)) : element;
}

static struct view tuple(struct value whole)
{
	enum {
		MAX_ELEMENTS = 256
	};
	struct view view = {VIEW_SEQUENCE, .whole = whole, .at = tuple_at};

	while (view.length < MAX_ELEMENTS && !tuple_at(&view, view.length).failure)
		view.length++;
	return view.length ? view : none;
}

static struct view unique_pointer(struct value whole)
{
	struct value inner = value_find(value_find(whole, "_M_t"), "_M_t");

	return inner.failure ? none : view_wrapper(tuple_at(&(struct view){.whole = inner}, 0));
}

static struct view shared_pointer(struct value whole)
{
	return view_wrapper(value_find(whole, "_M_ptr"));
}

static struct view weak_pointer(struct value whole)
{
	struct value users = value_find(value_target(parts_dig(whole, "_M_pi")), "_M_use_count");

	return !value_number(&users) && !users.failure ? view_word("expired") : shared_pointer(whole);
}

static struct view atomic(struct value whole)
{
	static const char *const names[] = {"_M_i", "_M_fp", "_M_b", "_M_base"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct value inner = value_find(whole, names[i]);
		if (!inner.failure)
			return view_wrapper(type_is_named(inner.type, "__atomic_base<") ? parts_scalar(inner) : inner);
	}
	return none;
}

static struct view reference(struct value whole)
{
	return view_wrapper(value_target(value_find(whole, "_M_data")));
}

const struct printer_entry libstdcxx_printers[] = {
	{"basic_string<", string_view_of},
	{"basic_string_view<", borrowed_string},
	{"vector<", vector},
	{"array<", array},
	{"span<", span},
	{"deque<", deque},
	{"list<", list},
	{"forward_list<", forward_list},
	{"map<", tree},
	{"multimap<", tree},
	{"set<", tree},
	{"multiset<", tree},
	{"unordered_", hash_table},
	{"stack<", nodes_adapter},
	{"queue<", nodes_adapter},
	{"priority_queue<", nodes_adapter},
	{"optional<", optional},
	{"variant<", variant},
	{"tuple<", tuple},
	{"unique_ptr<", unique_pointer},
	{"shared_ptr<", shared_pointer},
	{"weak_ptr<", weak_pointer},
	{"atomic<", atomic},
	{"reference_wrapper<", reference},
	{0},
};
