#include "report/build/answers.h"

#include "base/deadline.h"
#include "report/build/disassembly.h"
#include "report/build/variables.h"
#include "value/environment.h"
#include "value/expression/query.h"

#include <inttypes.h>

static const struct task *asked_task(const struct builder *builder)
{
	const struct build_options *options = builder->options;

	vec_each (task, &builder->tasks)
		if (options->tids.count && task->report.tid == options->tids.at[0])
			return task;
	return builder->culprit && !options->questions.frame.known && !options->crashed_thread ? builder->culprit
											       : builder->tasks.at;
}

/* The origin's, or where that is a script's or in another thread, the first of the program's own. */
static const struct report_frame *default_frame(const struct builder *builder, const struct task *task)
{
	const struct report_frame *first = NULL, *own = NULL;

	vec_each (frame, &task->report.frames) {
		if (frame->scripted)
			continue;
		if (frame->site == builder->report->crash.origin)
			return frame;
		first = first ?: frame;
		if (!own && !(frame->site->roles & (ROLES_OF_MACHINERY | ROLE_SYSTEM | ROLE_LIBRARY)) &&
		    frame->site->module)
			own = frame;
	}
	return own ?: first;
}

/* An interpreter's frame has the variables that its runtime has given it, by their names alone. */
static bool find_scripted(const struct report_frame *frame, struct report_value *value)
{
	for (int i = 0; frame && frame->scripted && frame->extra && i < 2; i++) {
		vec_each (variable, i ? &frame->extra->locals : &frame->extra->args) {
			if (strcmp(variable->name, value->expression) != 0 || (!variable->pretty && !variable->value))
				continue;
			value->type = variable->type;
			value->pretty = variable->pretty ?: variable->value;
			return true;
		}
	}
	return false;
}

static const struct report_frame *origin_frame(const struct builder *builder, const struct task *task)
{
	vec_each (frame, &task->report.frames)
		if (frame->site == builder->report->crash.origin)
			return frame;
	return NULL;
}

/* Runtimes have given them for the expressions' sake. */
static void drop_unasked_variables(struct builder *builder)
{
	const struct build_options *options = builder->options;

	vec_each (task, &builder->tasks) {
		vec_each (frame, &task->report.frames) {
			struct report_extra *extra = frame->scripted ? frame->extra : NULL;
			if (extra && !options->args && !options->origin_details) {
				extra->has_args = false;
				extra->args.count = 0;
			}
			if (extra && !options->locals) {
				extra->has_locals = false;
				extra->locals.count = 0;
			}
		}
	}
}

static void add_values(struct builder *builder, const struct task *task, const struct report_frame *frame,
		       struct report_answers *answers)
{
	const struct questions *questions = &builder->options->questions;
	struct variables *variables = query_open(builder->process);
	struct query_place place = {variables_stack(builder, task), frame && !frame->scripted,
				    .wants_frame_registers = questions->frame.known};

	if (place.has_frame) {
		place.index = frame->walked;
		place.inline_depth = variables_inline_depth(frame->site);
	}
	const struct report_frame *script = questions->frame.known ? frame : origin_frame(builder, task);
	answers->scope = script ? script->site : frame ? frame->site : NULL;
	vec_each (expression, &questions->expressions) {
		struct report_value value = {.expression = *expression};
		if (deadline_passed) {
			value.error = "the time is up (--timeout)";
		} else if (!find_scripted(script, &value)) {
			struct query_answer answer = query_answer(variables, &place, *expression);
			value = (struct report_value){*expression,
						      answer.pretty.type,
						      answer.pretty.text,
						      answer.pretty.error,
						      {answer.pretty.has_length, answer.pretty.length},
						      answer.error_at};
		}
		vec_push(builder->arena, &answers->values, value);
	}
	drop_unasked_variables(builder);
}

static void add_maps(struct builder *builder, struct report_answers *answers)
{
	struct process *process = builder->process;

	vec_each (mapping, &process->memory.mappings) {
		static const char *const permissions[] = {"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"};
		const struct module *module = mapping->module;
		struct report_mapping entry = {mapping->start,
					       mapping->end,
					       mapping->flags_known ? permissions[mapping->flags & (PF_R | PF_W | PF_X)]
								    : NULL,
					       mapping->path,
					       mapping->file_offset,
					       mapping->dumped,
					       module && !mapping->path ? module->name : NULL};
		vec_push(builder->arena, &answers->maps, entry);
	}
	vec_each (task, &builder->tasks) {
		const struct mapping *stack =
			task->stack.frames.count ? mapping_at(process, task->stack.frames.at->sp) : NULL;
		struct report_mapping *entry = stack ? &answers->maps.at[stack - process->memory.mappings.at] : NULL;
		if (entry && !entry->path)
			entry->name = entry->name ? "stacks"
						  : arena_printf(builder->arena, "stack of %" PRId32, task->report.tid);
	}
}

static void add_environment(struct builder *builder, struct report_answers *answers)
{
	struct process *process = builder->process;
	uint64_t list = environment_list(process), entry = 1;
	size_t total = 0;

	for (; list && answers->environment.count < ENVIRONMENT_MAX_VARIABLES && total < ENVIRONMENT_MAX_SIZE &&
	       memory_word(process, list, &entry) && entry;
	     list += process->encoding.word) {
		const char *text = memory_string(process, entry, ENVIRONMENT_MAX_LENGTH);
		if (!text)
			break;
		total += strlen(text);
		vec_push(builder->arena, &answers->environment, text);
	}
	if (entry)
		warnings_add(process->warnings, "the core holds %s of the environment, or it is beyond the limits",
			     answers->environment.count ? "only a part" : "nothing");
}

bool answers_add(struct builder *builder, struct error *error)
{
	const struct questions *questions = &builder->options->questions;
	const struct task *task = asked_task(builder);
	const struct report_frames *frames = &task->report.frames;

	if (!questions->expressions.count && !questions->maps && !questions->environment && !questions->disassembly)
		return true;
	if (questions->frame.known && questions->frame.value >= frames->count)
		return error_set(error, "thread %" PRId32 " has no frame %" PRIu64 ": it has %zu", task->report.tid,
				 questions->frame.value, frames->count);
	const struct report_frame *chosen = questions->frame.known ? &frames->at[questions->frame.value] : NULL;
	struct report_answers *answers = arena_new(builder->arena, struct report_answers);
	builder->report->answers = answers;
	if (questions->expressions.count)
		add_values(builder, task, chosen ?: default_frame(builder, task), answers);
	if ((answers->has_maps = questions->maps))
		add_maps(builder, answers);
	if ((answers->has_environment = questions->environment))
		add_environment(builder, answers);
	if ((answers->has_disassembly = questions->disassembly))
		disassembly_add(builder, task, chosen, answers);
	return true;
}
