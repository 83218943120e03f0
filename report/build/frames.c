#include "report/build/frames.h"

#include "value/target.h"

void frames_build(struct builder *builder, const struct sites *sites, struct task *task)
{
	const struct stepper *stepper = builder->process->machine ? arch_of(builder->process)->stepper : NULL;
	const struct stack *stack = &task->stack;
	struct report_thread *thread = &task->report;

	thread->complete = stack->complete;
	thread->end = stack->end;
	thread->frames.room = stack->frames.count + stack->frames.count / 2; /* for inlined calls */
	thread->frames.at = arena_resize(builder->arena, NULL, thread->frames.room, sizeof *thread->frames.at);
	vec_each (frame, &stack->frames) {
		const struct report_site *first = sites_in_stack(sites, stack, frame);
		const char *method = method_name(frame->method);
		bool guessed = method_is_guess(frame->method);
		for (const struct report_site *site = first; site == first || site[-1].inlined; site++) {
			struct report_frame added = {
				.site = site,
				.sp = frame->sp,
				.method = method,
				.walked = (uint32_t)(frame - stack->frames.at),
				.guessed = guessed,
				.exact_pc = frame->exact_pc,
				.virtual = frame->method == METHOD_TAIL_CALL,
				.after_gap = frame->after_gap && site == first,
				.trampoline = frame < vec_last(&stack->frames) && frame[1].method == METHOD_SIGNAL,
			};
			if (stepper)
				report_extra_of(builder->arena, &added)->bsp = report_known(frame->bsp);
			vec_push(builder->arena, &thread->frames, added);
		}
	}
	task->native = thread->frames;
}

void frames_trim(struct builder *builder, struct report_thread *thread)
{
	const struct build_options *options = builder->options;

	thread->skipped = (size_t)min_u64(options->skip, thread->frames.count);
	thread->frames.count -= thread->skipped;
	if (thread->skipped)
		memmove(thread->frames.at, thread->frames.at + thread->skipped,
			thread->frames.count * sizeof *thread->frames.at);
	if (options->max_frames && thread->frames.count > options->max_frames) {
		thread->end = arena_printf(builder->arena, "--max-frames cut off %zu more",
					   thread->frames.count - options->max_frames);
		thread->complete = false;
		thread->frames.count = options->max_frames;
	}
}

void frames_add_registers(struct builder *builder, struct task *task)
{
	const struct machine *machine = builder->process->machine;

	for (const struct register_name *name = machine ? machine->register_names : NULL; name && name->name; name++) {
		struct reader reader = reader_at(task->thread->general, (uint64_t)name->index * machine->register_size,
						 machine->encoding);
		for (unsigned i = 0; i < name->count; i++) {
			struct report_register entry = {name->name, reader_uint(&reader, machine->register_size), NULL};
			entry.target = target_describe(builder->process, entry.value);
			if (name->count > 1)
				entry.name = arena_printf(builder->arena, "%s%u", name->name, name->first + i);
			if (!reader.failed &&
			    !(name->index + i < 64 && task->thread->unknown_words >> (name->index + i) & 1))
				vec_push(builder->arena, &task->report.registers, entry);
		}
	}
}
