#include "runtime/v8/error.h"

#include "base/text.h"
#include "runtime/v8/functions.h"

enum {
	MAX_DEPTH = 16,          /* of the frames that end the process */
	HIDDEN_CALLERS = 2,      /* that matter behind the last function that a stripped V8 exports */
	MAX_WORDS = 1 << 16,     /* on their part of the stack */
	HANDLES_TO_MESSAGE = 64, /* that V8 makes between an exception's and its message's */
	MAX_PLACE = 96,
	MAX_PROPERTIES = 16, /* that are searched for an error's message */

	MESSAGE_ARGUMENT = 32,
	OBJECT_PROPERTIES = 8,
	MAP_SIZE = 8, /* these two in words */
	MAP_FIRST_PROPERTY = 9,
	MAP_COUNTS = 16, /* the second is that of its own descriptors */
	COUNT_BITS = 10,
	MAP_CONSTRUCTOR = 32, /* or the map that it was made from */
	MAP_DESCRIPTORS = 40,
	DESCRIPTOR_SIZE = 24,
};

typedef VEC(uint64_t) words;

/* What V8 passes as the place where its heap ran out. */
static const char *const heap_places[] = {
	"Reached heap limit",   "Ineffective mark-compacts near heap limit",
	"CALL_AND_RETRY_LAST",  "MarkCompactCollector: young object promotion failed",
	"invalid array length", "MarkCompactCollector: semi-space copy, fallback in old gen",
	"invalid table size",   "Scavenger: semi-space copy",
};

/* The index of the outermost frame near the incident's whose function begins so, or 0. */
static size_t find_frame(const struct incident *incident, const char *function)
{
	const struct report_frame *frame;
	size_t found = 0;

	for (size_t i = incident->frame; i < incident->frame + MAX_DEPTH && (frame = task_frame(incident->task, i));
	     i++)
		if (frame->site->function && text_begins_with(frame->site->function, function))
			found = i;
	return found;
}

/* All that the frames up to this one hold, in registers or on the stack. */
static words words_up_to(const struct v8 *v8, const struct incident *incident, size_t last)
{
	const struct report_frame *top = task_frame(incident->task, incident->frame);
	const struct report_frame *caller = task_frame(incident->task, last + 1);
	words all = {0};
	uint64_t value;

	for (unsigned i = 0; incident->registers && i < REGISTER_COUNT; i++)
		if (registers_get(incident->registers, i, &value))
			vec_push(v8->arena, &all, value);
	for (uint64_t at = top->sp; caller && at < caller->sp && all.count < MAX_WORDS; at += V8_WORD)
		vec_push(v8->arena, &all, managed_read(v8->process, at, V8_WORD));
	return all;
}

/* NULL unless the frames hold just one. */
static const char *heap_place(const struct v8 *v8, const words *all)
{
	const char *found = NULL;
	char text[MAX_PLACE];

	vec_each (word, all) {
		if (module_at(v8->process, *word) != v8->module)
			continue;
		text[memory_read_some(v8->process, *word, text, sizeof text - 1)] = '\0';
		for (size_t i = 0; i < COUNT_OF(heap_places); i++) {
			if (strcmp(text, heap_places[i]) != 0)
				continue;
			if (found && found != heap_places[i])
				return NULL;
			found = heap_places[i];
		}
	}
	return found;
}

static struct finding out_of_memory(const struct v8 *v8, const struct incident *incident, size_t frame)
{
	size_t in_heap = find_frame(incident, "v8::internal::Heap::FatalProcessOutOfMemory");
	words all = words_up_to(v8, incident, in_heap ?: frame + HIDDEN_CALLERS);
	const char *place = heap_place(v8, &all);

	if (!place && !in_heap)
		return (struct finding){.reason = "out-of-memory", .what = "V8 ran out of memory"};
	return (struct finding){.reason = "out-of-memory",
				.what = "the JavaScript heap is exhausted",
				.message =
					arena_printf(v8->arena, "%s%sAllocation failed - JavaScript heap out of memory",
						     place ?: "", place ? " " : "")};
}

/* The frames hold a handle of the exception, and the message that V8 made of it has one of the next handles. */
static bool find_exception(const struct v8 *v8, const words *all, uint64_t *exception)
{
	bool found = false;

	vec_each (handle, all) {
		uint64_t value;
		if (*handle % V8_WORD || !memory_word(v8->process, *handle, &value) || !v8_object(v8, value))
			continue;
		for (uint64_t i = 1; i <= HANDLES_TO_MESSAGE; i++) {
			uint64_t message =
				v8_as(v8, managed_read(v8->process, *handle + i * V8_WORD, V8_WORD), V8_MESSAGE);
			if (v8_field(v8, message, MESSAGE_ARGUMENT) != value)
				continue;
			if (found && *exception != value)
				return false;
			found = true;
			*exception = value;
		}
	}
	return found;
}

static const char *class_of(struct v8 *v8, uint64_t object)
{
	uint64_t word = v8_field(v8, object, 0);

	for (size_t i = 0; i < MAX_PROPERTIES && v8_as(v8, word, V8_MAP); i++)
		word = v8_field(v8, word, MAP_CONSTRUCTOR);
	uint64_t shared = v8_shared_of(v8, word);
	return shared ? v8_function_name(v8, shared) : NULL;
}

static const char *own_text(const struct v8 *v8, uint64_t object, const char *key)
{
	uint64_t map = v8_field(v8, object, 0), descriptors = v8_object(v8, v8_field(v8, map, MAP_DESCRIPTORS));
	uint64_t first = v8_read(v8, map, MAP_FIRST_PROPERTY, 1), inside = v8_read(v8, map, MAP_SIZE, 1) - first;
	uint64_t count = low_bits(v8_read(v8, map, MAP_COUNTS, 4) >> COUNT_BITS, COUNT_BITS);

	for (uint64_t i = 0; i < min_u64(count, MAX_PROPERTIES); i++) {
		uint64_t descriptor = v8->descriptors_start + i * DESCRIPTOR_SIZE;
		if (strcmp(v8_text(v8, v8_field(v8, descriptors, descriptor)) ?: "", key) != 0)
			continue;
		uint64_t details = (uint32_t)v8_small_integer(v8_field(v8, descriptors, descriptor + V8_WORD));
		uint64_t index = (details & v8->property_mask) >> __builtin_ctzll(v8->property_mask | 1u << 31);
		if (index < inside)
			return v8_text(v8, v8_field(v8, object, (first + index) * V8_WORD));
		return v8_text(v8, v8_field(v8, v8_object(v8, v8_field(v8, object, OBJECT_PROPERTIES)),
					    V8_ARRAY_DATA + (index - inside) * V8_WORD));
	}
	return NULL;
}

/* Where no name of a function proves that it is one, the exception must. */
static struct finding uncaught(struct v8 *v8, const struct incident *incident, size_t frame, bool proven)
{
	struct finding finding = {.reason = "uncaught-exception", .what = "uncaught JavaScript exception"};
	words all = words_up_to(v8, incident, find_frame(incident, "v8::internal::Isolate::Throw") ?: frame);
	uint64_t exception = 0;

	if (!find_exception(v8, &all, &exception))
		return proven ? finding : (struct finding){0};
	finding.message = v8_text(v8, exception);
	if (v8_as(v8, exception, V8_ERROR)) {
		const char *name = own_text(v8, exception, "name") ?: class_of(v8, exception) ?: "Error";
		const char *text = own_text(v8, exception, "message");
		finding.exception_type = name;
		finding.message = text ? arena_printf(v8->arena, "%s: %s", name, text) : name;
	}
	return finding;
}

void v8_error_explain(struct v8 *v8, const struct incident *incident, struct findings *out)
{
	static const char trap[] = "v8::base::OS::Abort";
	size_t exhausted = find_frame(incident, "node::OOMErrorHandler")
				   ?: find_frame(incident, "v8::internal::V8::FatalProcessOutOfMemory");
	size_t thrown = find_frame(incident, "v8::internal::Isolate::CreateMessageOrAbort");
	size_t aborted = find_frame(incident, trap) ?: incident->frame;
	const struct report_frame *ender = task_frame(incident->task, aborted),
				  *caller = task_frame(incident->task, aborted + 1);
	bool trapped = caller && ender->site->function && text_begins_with(ender->site->function, trap);
	struct finding finding = {0};

	/* V8 ends itself by abort() or by a trap. A signal from outside may find it anywhere. */
	if (!incident->aborted && !trapped)
		return;
	if (exhausted)
		finding = out_of_memory(v8, incident, exhausted);
	else if (find_frame(incident, "V8_Fatal") || find_frame(incident, "node::OnFatalError"))
		finding = (struct finding){.reason = "fatal-error", .what = "fatal error of V8"};
	else if (thrown || (trapped && !caller->site->function))
		finding = uncaught(v8, incident, thrown ?: aborted + HIDDEN_CALLERS, thrown);
	finding.certainty = CERTAINTY_PROVEN;
	finding.specificity = SPECIFICITY_RUNTIME;
	if (finding.reason)
		findings_add(out, finding);
}
