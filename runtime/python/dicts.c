#include "runtime/python/dicts.h"

enum {
	MAX_NAME_LENGTH = 64,
	MAX_INDEX_SIZE_LOG2 = 48,
	KEYS_GENERAL = 0, /* the other kinds of keys are all strings, and their entries have no hash */

	/* In words from the object's address, where its type has Py_TPFLAGS_MANAGED_DICT. */
	MANAGED_DICT_AT = -3,
	MANAGED_DICT_FREE_THREADED_AT = -1,
	MANAGED_VALUES_AT = -4, /* in 3.11 */
};

/* The entries lie behind the index of the hash table. Before 3.11, that has numbers just wide enough to count them. */
static uint64_t index_size(struct python *python, uint64_t keys)
{
	if (python_has(python, PYTHON_KEYS_INDEX_SIZE_LOG2))
		return (uint64_t)1 << min_u64(python_get(python, keys, PYTHON_KEYS_INDEX_SIZE_LOG2),
					      MAX_INDEX_SIZE_LOG2);
	uint64_t slots = python_get(python, keys, PYTHON_KEYS_SIZE);
	return slots * (slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : slots <= UINT32_MAX ? 4 : 8);
}

/* An entry is a hash, a key and a value. Instances of a class share their keys, and each has `values` of its own. */
static struct python_cursor entries(struct python *python, uint64_t keys, uint64_t values)
{
	uint64_t word = python->process->encoding.word;
	uint64_t hash = python_get(python, keys, PYTHON_KEYS_KIND) == KEYS_GENERAL ? word : 0, step = hash + 2 * word;
	uint64_t first = python_address(python, keys, PYTHON_KEYS_INDEX) + index_size(python, keys) + hash;

	python->unreadable = 0;
	uint64_t count = python_get(python, keys, PYTHON_KEYS_COUNT);
	return (struct python_cursor){
		.failed = !keys || python->unreadable,
		.keys = first,
		.key_step = step,
		.values = values ? python_address(python, values, PYTHON_VALUES_ITEMS) : first + word,
		.value_step = values ? word : step,
		.left = values && python_has(python, PYTHON_VALUES_CAPACITY)
				? min_u64(count, python_get(python, values, PYTHON_VALUES_CAPACITY))
				: count,
	};
}

struct python_cursor python_dict(struct python *python, uint64_t dict)
{
	if (!python_is(python, dict, KIND_DICT))
		return (struct python_cursor){.failed = dict};
	return entries(python, python_get(python, dict, PYTHON_DICT_KEYS),
		       python_get(python, dict, PYTHON_DICT_VALUES));
}

struct python_cursor python_set(struct python *python, uint64_t set)
{
	if (!python_is(python, set, KIND_SET) && !python_is(python, set, KIND_FROZENSET))
		return (struct python_cursor){.failed = set};
	/* An entry is a key and its hash. */
	return (struct python_cursor){.keys = python_get(python, set, PYTHON_SET_TABLE),
				      .key_step = (uint64_t)2 * python->process->encoding.word,
				      .left = python_get(python, set, PYTHON_SET_MASK) + 1};
}

/* From 3.11 on, an instance has no dictionary until one is asked for, but only the values. */
static struct python_cursor managed_attributes(struct python *python, uint64_t object, const struct python_type *type)
{
	uint64_t values = 0, dict = python_word(python, object,
						python->layout.table->free_threaded ? MANAGED_DICT_FREE_THREADED_AT
										    : MANAGED_DICT_AT);

	if (python->minor == 11) {
		values = python_word(python, object, MANAGED_VALUES_AT);
	} else if (python->minor == 12) {
		values = dict & 1 ? dict + 1 : 0;
	} else if (!dict && type->flags & (uint64_t)python_constant(python, PYTHON_FLAG_INLINE_VALUES)) {
		values = object + python_get(python, type->address, PYTHON_TYPE_INSTANCE_SIZE);
		values = python_get(python, values, PYTHON_VALUES_ARE_VALID) ? values : 0;
	}
	return values ? entries(python, python_get(python, type->address, PYTHON_TYPE_SHARED_KEYS), values)
		      : python_dict(python, dict);
}

struct python_cursor python_attributes(struct python *python, uint64_t object)
{
	const struct python_type *type = python_type_of(python, object);
	int64_t offset = python_get_signed(python, type->address, PYTHON_TYPE_DICT_OFFSET);

	if (type->flags & (uint64_t)python_constant(python, PYTHON_FLAG_MANAGED_DICT))
		return managed_attributes(python, object, type);
	return python_dict(python, offset > 0 ? python_word(python, object + (uint64_t)offset, 0) : 0);
}

bool python_next(struct python *python, struct python_cursor *cursor)
{
	struct process *process = python->process;
	bool is_set = !cursor->value_step;

	while (cursor->left) {
		/* Where a set has no value, its entry has the hash, which is all ones once the key is removed. */
		uint64_t second = is_set ? cursor->keys + process->encoding.word : cursor->values;
		if (!python_spend(python, 1) || !memory_word(process, cursor->keys, &cursor->key) ||
		    !memory_word(process, second, &cursor->value)) {
			cursor->failed = true;
			python->unreadable = cursor->keys;
			return false;
		}
		cursor->keys += cursor->key_step;
		cursor->values += cursor->value_step;
		cursor->left--;
		if (cursor->key && cursor->value != (is_set ? word_mask(process->encoding) : 0))
			return true;
	}
	return false;
}

uint64_t python_find(struct python *python, struct python_cursor cursor, const char *name)
{
	size_t length = (size_t)min_u64(strlen(name), MAX_NAME_LENGTH);
	char text[MAX_NAME_LENGTH];

	while (python_next(python, &cursor)) {
		if (python_get(python, cursor.key, PYTHON_STRING_LENGTH) != length)
			continue;
		struct python_characters key = python_characters(python, cursor.key);
		if (key.size == 1 && memory_read(python->process, key.address, text, length) == MEMORY_PRESENT &&
		    memcmp(text, name, length) == 0)
			return cursor.value;
	}
	return 0;
}
