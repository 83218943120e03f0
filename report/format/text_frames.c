/* One stack in the text format. */
#include "report/format/text.h"
#include "report/format/text_folds.h"
#include "report/format/wording.h"
#include "report/variables.h"

#include <inttypes.h>

enum {
	MAX_NAME_COLUMN = 40, /* a longer name pushes its own location along, and not everyone's */
	MIN_NAME_WIDTH = 24,  /* what a name keeps before the rest of its line is dropped */
	NARROW_WIDTH = 72,    /* a terminal below this has no room for addresses */
	SHORT_ADDRESS_DIGITS = 12,
	INDEX_ROOM = 16,  /* for the start of a line, up to its address */
	ORIGIN_LINE = 15, /* on a terminal, the last that the origin's frame may be on */
};

/* What is worked out once for a site, however many frames stand there. */
struct site_text {
	uint32_t name_width; /* 0 until it is measured */
	bool has_tail;
	/* Where the width is free: the address with the name; the file, the line and the module; the name alone. */
	struct writer_piece head, tail, name;
};

/* Where the parts of a stack's lines begin. */
struct columns {
	size_t index, name;
	unsigned address_digits; /* 0 for no addresses */
};

static const char inlined_mark[] = " (inlined)", handler_mark[] = "  [signal handler called]";

struct site_text *text_sites_open(const struct text *text)
{
	return arena_array(text->arena, text->report->site_count, struct site_text);
}

static size_t digits_of(uint64_t value)
{
	size_t digits = 1;

	while (value /= 10)
		digits++;
	return digits;
}

/* The program's own frames go without their module's name, and so do a script's. */
static bool shows_module(const struct report *report, const struct report_frame *frame)
{
	const struct report_site *site = frame->site;
	const char *path = site->module ? site->module->path : NULL;

	return site->function && site->module && !frame->scripted && !(path && path == report->process.executable);
}

static void write_name(const struct text *text, const struct report_site *site, const char *name)
{
	text_styled(text, site->function ? TEXT_BOLD : "", name);
	if (site->inlined)
		writer_text(text->out, inlined_mark);
}

static void write_tail(const struct text *text, const char *place, const char *module)
{
	if (place) {
		writer_text(text->out, "  at ");
		text_styled(text, TEXT_GREEN, place);
	}
	if (module) {
		writer_spaces(text->out, 2);
		text_styled(text, TEXT_DIM, module);
	}
}

static inline size_t padding_of(const struct site_text *kept, size_t name_column)
{
	return kept->has_tail && kept->name_width < name_column ? name_column - kept->name_width : 0;
}

/* `head_position` is where the address was written, or UINT64_MAX. */
static void write_site(const struct text *text, const struct report_frame *frame, struct site_text *kept,
		       size_t name_column, uint64_t head_position)
{
	const struct report_site *site = frame->site;
	uint64_t position = writer_position(text->out);

	if (!writer_repeat(text->out, kept->name)) {
		write_name(text, site, wording_name(text->arena, site));
		kept->name = writer_keep(text->out, text->arena, position);
	} else if (!kept->head.text && head_position != UINT64_MAX) {
		kept->head = writer_keep(text->out, text->arena, head_position);
	}
	writer_spaces(text->out, padding_of(kept, name_column));
	position = writer_position(text->out);
	if (!writer_repeat(text->out, kept->tail)) {
		write_tail(text, wording_place(text->arena, site),
			   shows_module(text->report, frame) ? site->module->name : NULL);
		kept->tail = writer_keep(text->out, text->arena, position);
	}
}

/* What does not fit goes in this order: the padding, the module, and most of the name. */
static void write_site_within(const struct text *text, const struct report_frame *frame, size_t name_column,
			      size_t room)
{
	const struct report_site *site = frame->site;
	const char *place = wording_place(text->arena, site), *name = wording_name(text->arena, site);
	const char *module = shows_module(text->report, frame) ? site->module->name : NULL;
	size_t mark = site->inlined ? strlen(inlined_mark) : 0;
	size_t tail = place ? strlen("  at ") + fit_width(place) : 0, module_width = module ? 2 + fit_width(module) : 0;

	if (place && fit_width(name) + mark + tail + module_width > room)
		module = NULL;
	tail += module ? module_width : 0;
	name = fit_name(text->arena, name, (size_t)max_u64(MIN_NAME_WIDTH, room - min_u64(room, mark + tail)));
	write_name(text, site, name);
	size_t used = fit_width(name) + mark, wanted = (size_t)min_u64(name_column, room - min_u64(room, tail));
	writer_spaces(text->out, tail && used < wanted ? wanted - used : 0);
	write_tail(text, place, module);
}

static void write_variables(const struct text *text, const char *label, struct report_listing listing)
{
	while (report_next_variable(&listing)) {
		const struct report_variable *variable = &listing.variable;
		writer_printf(text->out, "        %-6s", label);
		escape_text(text->out, variable->name);
		writer_text(text->out, " = ");
		escape_text(text->out, variable->pretty ?: variable->value ?: "<optimized out>");
		writer_char(text->out, '\n');
	}
}

static void write_remark(const struct text *text, const char *style, const char *remark)
{
	writer_spaces(text->out, 2);
	text_styled(text, style, remark);
	writer_char(text->out, '\n');
}

static void write_address(const struct text *text, const struct report_frame *frame, unsigned digits, bool repeated)
{
	if (repeated || (!frame->site->pc && frame->site->language)) {
		writer_spaces(text->out, 2 + digits);
	} else {
		text_style(text, TEXT_DIM);
		writer_hex(text->out, frame->site->pc, digits);
		text_style(text, "");
	}
	writer_spaces(text->out, 2);
}

/* What marks a frame that no table found, or NULL. */
static const char *method_mark(const struct report_frame *frame)
{
	if (frame->scripted && frame->site->language)
		return frame->site->language;
	return frame->guessed || frame->virtual ? frame->method : NULL;
}

static void write_description(const struct text *text, const struct report_frame *frame, bool repeats_pc,
			      struct columns columns, struct site_text *kept)
{
	struct writer *out = text->out;
	const char *mark = method_mark(frame);
	uint64_t head_position = columns.address_digits && !repeats_pc ? writer_position(out) : UINT64_MAX;

	if (columns.address_digits)
		write_address(text, frame, columns.address_digits, repeats_pc);
	if (text->width) {
		size_t used = strlen("  #  ") + columns.index +
			      (columns.address_digits ? columns.address_digits + 4 : 0) +
			      (frame->trampoline ? strlen(handler_mark) : 0) + (mark ? strlen(mark) + 4 : 0);
		write_site_within(text, frame, columns.name, text->width - (size_t)min_u64(used, text->width));
	} else {
		write_site(text, frame, kept, columns.name, head_position);
	}
	if (frame->trampoline)
		writer_text(out, handler_mark);
	if (mark) {
		writer_spaces(out, 2);
		text_style(text, frame->guessed ? TEXT_YELLOW : TEXT_DIM);
		writer_printf(out, "[%s]", mark);
		text_style(text, "");
	}
	writer_char(out, '\n');
}

/* Whether it has no mark, and no line before or behind its own. */
static inline bool is_plain(const struct report_frame *frame)
{
	return !(frame->trampoline | frame->scripted | frame->guessed | frame->virtual | frame->after_gap) &&
	       !frame->extra;
}

/* Fills in "  #12   ", and returns where its last digit is. */
static size_t spell_index(char start[INDEX_ROOM], size_t index)
{
	size_t last = strlen("  #") + digits_of(index) - 1;

	memset(start, ' ', INDEX_ROOM);
	start[2] = '#';
	for (size_t at = last; at > 2; at--, index /= 10)
		start[at] = (char)('0' + index % 10);
	return last;
}

/* Most of a long report: writes frames for as long as their lines are kept and the buffer has room, with copies of
 * fixed sizes. The frame before the first has been written. Returns how many. */
static size_t repeat_lines(const struct text *text, const struct report_frame *first, const struct report_frame *end,
			   size_t index, struct columns columns, const struct site_text *sites)
{
	struct writer *out = text->out;
	char *at = out->buffer + out->used, start[INDEX_ROOM];
	const size_t line_room = INDEX_ROOM + WRITER_PIECE_ROOM + MAX_NAME_COLUMN + WRITER_PIECE_ROOM + 1;
	const char *limit = out->buffer + sizeof out->buffer - line_room;
	const struct report_frame *frame = first, *origin = text->origin;
	size_t start_size = strlen("  #  ") + columns.index, last_digit = spell_index(start, index);
	bool unfolded = text->options->unfolded;

	if (!columns.address_digits)
		return 0;
	for (size_t ones = index % 10; frame < end && at <= limit; frame++) {
		const struct site_text kept = sites[frame->site->id];
		if (!kept.head.text || !kept.tail.text || kept.head.size > WRITER_PIECE_ROOM ||
		    kept.tail.size > WRITER_PIECE_ROOM || !is_plain(frame) || frame == origin ||
		    (!unfolded && frame[-1].walked == frame->walked))
			break;
		memcpy(at, start, INDEX_ROOM);
		at[last_digit] = (char)('0' + ones);
		memcpy(at += start_size, kept.head.text, WRITER_PIECE_ROOM);
		memset(at += kept.head.size, ' ', MAX_NAME_COLUMN);
		memcpy(at += padding_of(&kept, columns.name), kept.tail.text, WRITER_PIECE_ROOM);
		at += kept.tail.size;
		*at++ = '\n';
		if (++ones == 10) {
			ones = 0;
			last_digit = spell_index(start, index + (size_t)(frame - first) + 1);
		}
	}
	out->used = (size_t)(at - out->buffer);
	return (size_t)(frame - first);
}

static void write_frame(const struct text *text, const struct report_frame *frame, size_t index, bool repeats_pc,
			struct columns columns, struct site_text *kept)
{
	struct writer *out = text->out;

	if (frame->after_gap)
		write_remark(text, TEXT_YELLOW, "... frames may be missing here");
	if (frame == text->origin)
		text_styled(text, TEXT_RED, ">");
	else
		writer_char(out, ' ');
	writer_text(out, " #");
	uint64_t position = writer_position(out);
	writer_decimal(out, index);
	writer_spaces(out, 2 + columns.index - (size_t)(writer_position(out) - position));

	write_description(text, frame, repeats_pc, columns, kept);
	if (frame->extra) {
		write_variables(text, "arg", report_args(frame));
		write_variables(text, "local", report_locals(frame));
	}
	if (frame == text->origin)
		text_origin_source(text);
}

static void measure_site(const struct text *text, const struct report_frame *frame, struct site_text *kept)
{
	const struct report_site *site = frame->site;
	struct text_tally *tally = text->tally;

	kept->name_width =
		(uint32_t)(strlen(wording_name(text->arena, site)) + (site->inlined ? strlen(inlined_mark) : 0));
	kept->has_tail = site->file || shows_module(text->report, frame);
	if (site->function || !site->module || map_get(&tally->has_nameless, (uintptr_t)site->module))
		return;
	map_put(text->arena, &tally->has_nameless, (uintptr_t)site->module, tally);
	vec_push(text->arena, &tally->nameless, site->module);
}

static struct columns measure(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	struct report_counter counter = {.next = thread->skipped};
	struct columns columns = {.address_digits = 2 * text->report->core.word_size};
	uint64_t pc_bits = 0;
	size_t last_index = 0;

	vec_each (frame, &thread->frames) {
		struct site_text *kept = &sites[frame->site->id];
		if (!kept->name_width)
			measure_site(text, frame, kept);
		if (kept->name_width > columns.name && kept->name_width <= MAX_NAME_COLUMN)
			columns.name = kept->name_width;
		else if (text->width && kept->name_width > MAX_NAME_COLUMN)
			columns.name = MAX_NAME_COLUMN; /* it will be shortened to about that */
		last_index = report_count(&counter, frame);
		pc_bits |= frame->site->pc;
	}
	columns.index = digits_of(last_index);
	if (text->width && columns.address_digits > SHORT_ADDRESS_DIGITS && !(pc_bits >> 4 * SHORT_ADDRESS_DIGITS))
		columns.address_digits = SHORT_ADDRESS_DIGITS;
	if ((text->width && text->width < NARROW_WIDTH) ||
	    (!pc_bits && thread->frames.count && thread->frames.at->site->language))
		columns.address_digits = 0;
	return columns;
}

static struct folds plan_folds(const struct text *text, const struct report_thread *thread)
{
	if (text->options->unfolded || (thread != text->origin_thread && !thread->crashed))
		return (struct folds){0};
	if (thread != text->origin_thread)
		return folds_plan(text->arena, thread, thread->frames.count, SIZE_MAX);
	size_t taken = text_lines(text) + 1 + text->origin->after_gap;
	return folds_plan(text->arena, thread, (size_t)(text->origin - thread->frames.at),
			  text->width ? ORIGIN_LINE - (size_t)min_u64(taken, ORIGIN_LINE - 1) : SIZE_MAX);
}

static void write_fold(const struct text *text, const struct report_thread *thread, const struct fold *fold,
		       struct report_counter *counter)
{
	size_t first = counter->next;

	for (size_t i = 0; i < fold->count; i++)
		report_count(counter, &thread->frames.at[fold->first + i]);
	const char *line = arena_printf(text->arena, "#%zu-%zu  %s", first, counter->next - 1,
					folds_describe(text->arena, thread, fold));
	write_remark(text, TEXT_DIM, text->width ? fit_end(text->arena, line, text->width - 2) : line);
}

static void write_repetition(const struct text *text, const struct report_extra *cycle)
{
	const char *frames = cycle->repeat_length == 1
				     ? "the frame above repeats"
				     : arena_printf(text->arena, "the %zu frames above repeat", cycle->repeat_length);

	write_remark(text, TEXT_DIM,
		     arena_printf(text->arena, "... %s %zu more times", frames, cycle->repeat_count - 1));
}

static void write_frames(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	struct report_counter counter = {.next = thread->skipped};
	struct columns columns = measure(text, thread, sites);
	struct folds folds = plan_folds(text, thread);
	const struct report_frame *shown = NULL;
	const struct report_extra *cycle = NULL;

	for (size_t i = 0, next_fold = 0; i < thread->frames.count; i++) {
		const struct report_frame *frame = &thread->frames.at[i];
		if (next_fold < folds.count && folds.at[next_fold].first == i) {
			write_fold(text, thread, &folds.at[next_fold], &counter);
			i += folds.at[next_fold++].count - 1;
			shown = NULL;
			cycle = NULL;
			continue;
		}
		if (frame->extra && frame->extra->repeat_count)
			cycle = frame->extra;
		bool repeats_pc = !text->options->unfolded && shown && shown->walked == frame->walked &&
				  shown->site->pc == frame->site->pc;
		write_frame(text, frame, report_count(&counter, frame), repeats_pc, columns, &sites[frame->site->id]);
		size_t end = next_fold < folds.count ? folds.at[next_fold].first : thread->frames.count;
		size_t repeated =
			cycle || counter.left_in_cycle
				? 0
				: repeat_lines(text, frame + 1, thread->frames.at + end, counter.next, columns, sites);
		i += repeated;
		counter.next += repeated;
		shown = frame + repeated;
		text->tally->frames += 1 + repeated;
		if (cycle && !counter.left_in_cycle) {
			write_repetition(text, cycle);
			cycle = NULL;
		}
	}
}

void text_stack(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	if (thread->skipped)
		write_remark(text, TEXT_DIM, arena_printf(text->arena, "... %zu skipped", thread->skipped));
	write_frames(text, thread, sites);
	if (!thread->complete)
		write_remark(text, TEXT_RED, arena_printf(text->arena, "stopped: %s", thread->end));
}
