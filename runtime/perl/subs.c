#include "runtime/perl/subs.h"

#include "runtime/perl/fields.h"

enum {
	MAX_OP_DEPTH = 200,
	MAX_OPS = 1 << 16,
};

bool perl_is(struct script_reader *reader, uint64_t value, unsigned type)
{
	return (script_get(reader, value, VALUE_FLAGS) & script_number(reader, TYPE_MASK)) ==
	       script_number(reader, type);
}

static const char *key_text(struct script_reader *reader, uint64_t key)
{
	return script_text(reader, key + script_number(reader, KEY_TEXT), script_get(reader, key, KEY_LENGTH));
}

static const char *package_name(struct script_reader *reader, uint64_t package)
{
	if (!perl_is(reader, package, TYPE_HASH) ||
	    !(script_get(reader, package, VALUE_FLAGS) & script_number(reader, HASH_HAS_EXTRA)))
		return NULL;
	uint64_t body = script_get(reader, package, VALUE_BODY);
	/* Before 5.36 it lies behind the buckets. */
	uint64_t extra = script_has(reader, HASH_EXTRA)
				 ? body + script_number(reader, HASH_EXTRA)
				 : script_get(reader, package, VALUE_BUCKETS) +
					   (script_get(reader, body, HASH_LAST_BUCKET) + 1) * SCRIPT_WORD;
	uint64_t name = script_get(reader, extra, EXTRA_NAME);

	return key_text(reader, script_get(reader, extra, EXTRA_NAME_COUNT) ? script_word(reader, name) : name);
}

const char *perl_sub_name(struct script_reader *reader, uint64_t sub)
{
	if (!perl_is(reader, sub, TYPE_CODE) && !perl_is(reader, sub, TYPE_FORMAT))
		return NULL;
	uint64_t body = script_get(reader, sub, VALUE_BODY), name = script_get(reader, body, CODE_NAME);
	uint64_t flags = script_get(reader, body, CODE_FLAGS), package = script_get(reader, body, CODE_PACKAGE);

	if (flags & script_number(reader, CODE_IS_LEXICAL))
		package = 0;
	if (!(flags & script_number(reader, CODE_IS_NAMED))) {
		uint64_t glob = perl_is(reader, name, TYPE_GLOB) ? script_get(reader, name, VALUE_BODY) : 0;
		name = script_get(reader, glob, GLOB_NAME);
		package = script_get(reader, glob, GLOB_PACKAGE);
	}
	return script_qualify(reader, package_name(reader, package), key_text(reader, name));
}

struct search {
	struct script_reader *reader;
	uint64_t wanted;
	bool returns;
	unsigned ops_left;
	bool too_deep;
};

/* The type and the mark of a sibling are bit fields just before the flags. */
static uint64_t bits_of(struct script_reader *reader, uint64_t op, unsigned mask)
{
	return script_uint(reader, op + script_number(reader, OP_FLAGS) - sizeof(uint16_t), sizeof(uint16_t)) &
	       script_number(reader, mask);
}

bool perl_op_is(struct script_reader *reader, uint64_t op, unsigned type)
{
	return bits_of(reader, op, OP_TYPE_MASK) == script_number(reader, type);
}

/* Since 5.22 a mark says whether the link leads to a sibling. */
static uint64_t sibling_of(struct script_reader *reader, uint64_t op)
{
	bool is_last = script_has(reader, OP_HAS_SIBLING) && !bits_of(reader, op, OP_HAS_SIBLING);

	return is_last ? 0 : script_get(reader, op, OP_SIBLING);
}

/* The last statement before the wanted op in this tree, or 0 if the op is not in it. */
static uint64_t statement_in(struct search *search, uint64_t op, uint64_t statement, unsigned depth)
{
	struct script_reader *reader = search->reader;

	if (search->returns
		    ? script_get(reader, op, OP_FOLLOWING) == search->wanted && !perl_op_is(reader, op, OP_TYPE_SCOPE)
		    : op == search->wanted)
		return statement;
	if (!(script_get(reader, op, OP_FLAGS) & script_number(reader, OP_HAS_CHILDREN)))
		return 0;
	if (depth == MAX_OP_DEPTH) {
		search->too_deep = true;
		return 0;
	}
	for (uint64_t child = script_get(reader, op, OP_FIRST_CHILD); child && search->ops_left;
	     child = sibling_of(reader, child)) {
		search->ops_left--;
		/* An op that was optimized away has the type 0, and its old one as its target. */
		if (!bits_of(reader, child, OP_TYPE_MASK) &&
		    script_get(reader, child, OP_TARGET) == script_number(reader, OP_TYPE_STATEMENT))
			statement = child;
		uint64_t found = statement_in(search, child, statement, depth + 1);
		if (found)
			return found;
	}
	return 0;
}

uint64_t perl_line(struct script_reader *reader, uint64_t statement, uint64_t op, bool returns)
{
	struct search search = {reader, op, returns, MAX_OPS, false};
	uint64_t closest = op ? statement_in(&search, sibling_of(reader, statement), statement, 0) : 0;

	if (!closest && (search.too_deep || !search.ops_left))
		warnings_add(reader->process->warnings,
			     "a Perl statement is past the limit of %d ops or of %d levels, so a frame may have its "
			     "first line",
			     MAX_OPS, MAX_OP_DEPTH);
	return script_get(reader, closest ?: statement, STATEMENT_LINE);
}

bool perl_tree_lacks(struct script_reader *reader, uint64_t root, uint64_t statement)
{
	struct search search = {reader, statement, false, MAX_OPS, false};

	return root && !statement_in(&search, root, root, 0) && search.ops_left && !search.too_deep;
}
