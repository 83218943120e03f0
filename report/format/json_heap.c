#include "report/format/json_heap.h"

#include "report/heap.h"

static void write_kind(struct json *json, const struct report_heap_kind *kind)
{
	json_open(json, NULL, '{');
	json_string(json, "type", kind->type);
	json_number(json, "size", (struct report_number){kind->size != 0, kind->size});
	json_number(json, "count", report_known(kind->count));
	json_number(json, "bytes", report_known(kind->bytes));
	json_string(json, "sample", kind->sample);
	json_close(json, '}');
}

static void write_damage(struct json *json, const struct report_heap_damage *damage)
{
	json_open(json, NULL, '{');
	json_address(json, "block", report_known(damage->block));
	json_address(json, "previous", (struct report_number){damage->previous != 0, damage->previous});
	json_string(json, "what", damage->what);
	json_close(json, '}');
}

static void write_count(struct json *json, const struct report_heap *heap, const char *key, uint64_t count)
{
	json_number(json, key, (struct report_number){heap->counted, count});
}

void json_heap(struct json *json, const struct report_heap *heap)
{
	if (!heap)
		return;
	json_open(json, "heap", '{');
	json_string(json, "allocator", heap->allocator);
	json_number(json, "anonymous_bytes", report_known(heap->anonymous_bytes));
	json_bool(json, "complete", heap->complete);
	write_count(json, heap, "in_use_bytes", heap->in_use_bytes);
	write_count(json, heap, "free_bytes", heap->free_bytes);
	write_count(json, heap, "cached_bytes", heap->cached_bytes);
	write_count(json, heap, "mapped_bytes", heap->mapped_bytes);
	write_count(json, heap, "blocks", heap->block_count);
	write_count(json, heap, "mapped_blocks", heap->mapped_count);
	write_count(json, heap, "arenas", heap->arena_count);
	json_open(json, "kinds", '[');
	vec_each (kind, &heap->kinds)
		write_kind(json, kind);
	json_close(json, ']');
	json_open(json, "damage", '[');
	vec_each (damage, &heap->damage)
		write_damage(json, damage);
	json_close(json, ']');
	json_open(json, "notes", '[');
	vec_each (note, &heap->notes)
		json_string(json, NULL, *note);
	json_close(json, ']');
	json_close(json, '}');
}
