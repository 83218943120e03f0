#include "test/support/check.h"
#include "test/support/fake_memory.h"
#include "value/value.h"

/* struct node { struct node *next; short weights[2]; }, big-endian and of 32 bits. The first leads to the second. */
static struct value first_node(struct arena *arena)
{
	static const uint8_t nodes[] = {0, 0, 0x10, 8, 0, 1, 0, 2, 0, 0, 0, 0, 0, 3, 0xff, 0xfc};
	struct process *process =
		fake_memory_open(arena, EM_PPC, (struct encoding){true, 4}, (struct bytes){nodes, sizeof nodes});
	struct type *node = type_structure(arena, "node", 8);

	type_add_member(arena, node, "next", 0, type_pointer(arena, 4, node));
	type_add_member(arena, node, "weights", 4, type_array(arena, type_integer(arena, 2, true), 2));
	return value_at(process, node, FAKE_MEMORY_AT);
}

TEST(members_elements_and_pointers_lead_to_a_signed_number)
{
	struct value weight = value_element(value_path(first_node(arena), "next.weights"), 1);

	CHECK_EQUAL(value_number(&weight), -4);
	CHECK_TEXT(weight.failure, NULL);
}

TEST(the_first_failure_sticks)
{
	struct value node = first_node(arena), beyond = value_element(value_member(node, "weights"), 100);

	CHECK_CONTAINS(value_element(value_path(node, "next.next.weights"), 0).failure, "null");
	CHECK_CONTAINS(value_target(value_member(node, "nex")).failure, "no member named nex");
	CHECK_EQUAL(value_number(&beyond), 0);
	CHECK_CONTAINS(beyond.failure, "0x10cc is not mapped");
}
