#include "report/build/frames.h"

#include "value/target.h"

enum {
	SPARE_FRAMES = 32
};

/* Where the machine has a register stack. */
static void add_bsps(struct builder *builder, const struct stack *stack, struct report_frames *frames)
{
	vec_each (frame, frames)
		report_extra_of(builder->arena, frame)->bsp = report_known(stack->frames.at[frame->walked].bsp);
}

/* The last frames are those of the walked one that a signal's handler returns to. */
static void mark_trampoline(struct report_frames frames, size_t walked)
{
	for (size_t back = frames.count; back-- > 0 && frames.at[back].walked == walked;)
		frames.at[back].trampoline = true;
}

void frames_build(struct builder *builder, const struct sites *sites, struct task *task)
{
	const struct stack stack = task->stack;
	struct report_frames frames = {.room = stack.frames.count};
	struct report_frame like = {0};
	unsigned method = METHOD_COUNT;

	if (!builder->options->symbolize.names_only)
		frames.room += frames.room / 2 + SPARE_FRAMES; /* for inlined calls */
	frames.at = arena_resize(builder->arena, NULL, frames.room, sizeof *frames.at);
	for (size_t i = 0; i < stack.frames.count; i++) {
		const struct frame *frame = &stack.frames.at[i];
		if (frame->method != method) {
			method = frame->method;
			like = (struct report_frame){.method = method_name(method),
						     .guessed = method_is_guess(method),
						     .virtual = method == METHOD_TAIL_CALL};
		}
		if (method == METHOD_SIGNAL)
			mark_trampoline(frames, i - 1);
		const struct report_site *site = sites_in_stack(sites, &stack, frame);
		bool after_gap = frame->after_gap;
		do {
			vec_push(builder->arena, &frames, like);
			struct report_frame *added = vec_last(&frames);
			added->site = site;
			added->sp = frame->sp;
			added->walked = (uint32_t)i;
			added->exact_pc = frame->exact_pc;
			added->after_gap = after_gap;
			after_gap = false;
		} while (site++->inlined); /* NOLINT(clang-analyzer-core.NullDereference): every frame has sites */
	}
	frames.room = frames.count;
	frames.at = arena_resize(builder->arena, frames.at, frames.room, sizeof *frames.at);
	if (builder->process->machine && arch_of(builder->process)->stepper)
		add_bsps(builder, &stack, &frames);
	task->report.complete = stack.complete;
	task->report.end = stack.end;
	task->native = task->report.frames = frames;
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
