#include "group/groups.h"

#include <string.h>

/* NULL comes last. */
static int compare_texts(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) : !left - !right;
}

/* A text can be replaced any number of times, so the old one is given back. */
static void replace(struct arena *arena, const char **kept, const char *text)
{
	char *copy = text ? memcpy(arena_resize(arena, NULL, strlen(text) + 1, 1), text, strlen(text) + 1) : NULL;

	arena_release(arena, (void *)*kept);
	*kept = copy;
}

static struct group *group_for(struct groups *groups, const char *signature, bool by_fingerprint)
{
	struct map *map = &groups->by_signature[by_fingerprint];
	uint64_t key = signature ? map_key(signature, strlen(signature)) : 0;
	struct group *group;

	while ((group = map_get(map, key)) && compare_texts(group->signature, signature) != 0)
		key++;
	if (!group) {
		group = arena_new(groups->arena, struct group);
		group->signature = signature ? arena_string(groups->arena, signature, SIZE_MAX) : NULL;
		group->by_fingerprint = by_fingerprint;
		map_put(groups->arena, map, key, group);
		vec_push(groups->arena, &groups->all, group);
	}
	return group;
}

static void add_example(struct arena *arena, struct group *group, const char *example)
{
	const char **examples = group->examples;
	size_t place = 0;

	while (place < GROUP_EXAMPLES && compare_texts(examples[place], example) < 0)
		place++;
	if (place == GROUP_EXAMPLES || compare_texts(examples[place], example) == 0)
		return;
	const char *dropped = examples[GROUP_EXAMPLES - 1];
	memmove(examples + place + 1, examples + place, (GROUP_EXAMPLES - 1 - place) * sizeof *examples);
	examples[place] = dropped;
	replace(arena, &examples[place], example);
}

static int compare_descriptions(const struct group *left, const struct group *right)
{
	int order = compare_texts(left->summary, right->summary);

	order = order ? order : compare_texts(left->function, right->function);
	order = order ? order : compare_texts(left->kind, right->kind);
	return order ? order : compare_texts(left->stack, right->stack);
}

bool groups_add(struct groups *groups, const struct group *more)
{
	struct group *group = group_for(groups, more->signature, more->by_fingerprint);

	if (more->count > INT64_MAX - group->count)
		return false;
	group->count += more->count;
	if (compare_descriptions(more, group) < 0) {
		replace(groups->arena, &group->kind, more->kind);
		replace(groups->arena, &group->function, more->function);
		replace(groups->arena, &group->summary, more->summary);
		replace(groups->arena, &group->stack, more->stack);
	}
	if (more->first_seen && (!group->first_seen || more->first_seen < group->first_seen))
		group->first_seen = more->first_seen;
	if (more->last_seen > group->last_seen)
		group->last_seen = more->last_seen;
	for (size_t i = 0; i < GROUP_EXAMPLES; i++)
		add_example(groups->arena, group, more->examples[i]);
	return true;
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;

	return a->count != b->count ? compare_u64(b->count, a->count) : compare_texts(a->signature, b->signature) ?: b->by_fingerprint - a->by_fingerprint;
}

void groups_sort(struct groups *groups)
{
	vec_sort(&groups->all, compare_groups);
}
