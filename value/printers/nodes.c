#include "value/printers/nodes.h"

enum {
	MAX_TREE_HEIGHT = 128,
	MAX_COUNTED_STEPS = 1 << 22,
};

struct view nodes_view(struct value whole, struct value length, void (*walk)(const struct view *, struct visit *))
{
	const char *bracket = strchr(whole.type->name, '<');
	bool is_map = bracket && bracket - whole.type->name >= 3 && strncmp(bracket - 3, "map", 3) == 0;
	struct view view = {is_map ? VIEW_MAP : VIEW_SEQUENCE,
			    value_number(&length),
			    .whole = whole,
			    .key = is_map ? types_argument(whole.type, 0) : NULL,
			    .element = types_argument(whole.type, is_map),
			    .walk = walk};

	return length.failure || !parts_is_sized(view.element) || (is_map && !parts_is_sized(view.key))
		       ? (struct view){0}
		       : view;
}

static bool give_node(const struct view *view, struct visit *visit, const struct node_shape *shape, uint64_t node)
{
	struct process *process = view->whole.process;
	uint64_t alignment = parts_alignment(process, view->element);
	uint64_t start = node + parts_align(shape->head_size, max_u64(alignment, parts_alignment(process, view->key)));

	if (!view->key)
		return visit_give(visit, (struct value){0}, value_at(process, view->element, start));
	return visit_give(visit, value_at(process, view->key, start),
			  value_at(process, view->element, start + parts_align(view->key->size, alignment)));
}

static uint64_t link_of(const struct view *view, struct visit *visit, uint64_t node, unsigned index)
{
	struct process *process = view->whole.process;

	return visit_word(visit, process, node + (uint64_t)index * process->encoding.word);
}

void nodes_walk_list(const struct view *view, struct visit *visit, const struct node_shape *shape, uint64_t first,
		     uint64_t end)
{
	for (uint64_t node = first, previous = end; node != end && visit_enter(visit, node);) {
		uint64_t next = link_of(view, visit, node, shape->next);
		bool is_linked =
			shape->previous == shape->next || link_of(view, visit, node, shape->previous) == previous;
		if (!visit_need(visit, is_linked, "a node does not link back") || !give_node(view, visit, shape, node))
			return;
		previous = node;
		node = next;
	}
}

void nodes_walk_tree(const struct view *view, struct visit *visit, const struct node_shape *shape, uint64_t root)
{
	uint64_t path[MAX_TREE_HEIGHT], parent = 0;
	size_t depth = 0;

	for (uint64_t node = root; node || depth; node = link_of(view, visit, parent, shape->right)) {
		for (; node; node = link_of(view, visit, node, shape->left)) {
			if (!visit_enter(visit, node) ||
			    !visit_need(visit, depth < MAX_TREE_HEIGHT, "it is too high") ||
			    !visit_need(visit, !parent || link_of(view, visit, node, shape->parent) == parent,
					"a node does not link back"))
				return;
			path[depth++] = parent = node;
		}
		parent = path[--depth];
		if (!give_node(view, visit, shape, parent))
			return;
	}
}

static bool take_nothing(struct visit *visit, struct value key, struct value value)
{
	(void)visit, (void)key, (void)value;
	return true;
}

struct view nodes_counted_view(struct value whole, void (*walk)(const struct view *, struct visit *))
{
	struct arena *arena = whole.process->arena;
	struct value most = value_computed(whole.process, type_integer(arena, sizeof(uint64_t), false), UINT64_MAX);
	struct view view = nodes_view(whole, most, walk);
	struct visit visit = {.take = take_nothing, .arena = arena};

	if (!view.kind)
		return view;
	view_visit(&view, &visit, MAX_COUNTED_STEPS);
	view.length = visit.count;
	return visit.has_stopped ? (struct view){0} : view;
}

static struct value bit_at(const struct view *view, uint64_t index)
{
	uint64_t bits = view->inner.type->size * 8;
	struct value word = value_inside(view->inner, index / bits * view->inner.type->size, view->inner.type);
	uint64_t number = value_number(&word);

	return word.failure ? word : value_computed(word.process, view->element, number >> index % bits & 1);
}

struct view nodes_bits(struct process *process, uint64_t address, uint64_t length)
{
	struct type *word = type_integer(process->arena, process->encoding.word, false);
	struct view view = view_row_at(VIEW_SEQUENCE, process, word, address,
				       length / (word->size * 8) + (length % (word->size * 8) > 0));

	view.length = length;
	view.at = bit_at;
	view.element = type_integer(process->arena, 1, false);
	view.element->flavor = FLAVOR_BOOLEAN;
	view.element->name = "bool";
	return view;
}

struct view nodes_adapter(struct value whole)
{
	return view_wrapper(value_find(whole, "c"));
}
