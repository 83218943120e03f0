#include "value/dwarf/location_frame.h"

#include "value/dwarf/stale.h"

bool location_frame_at(struct location_frame *frame, size_t index)
{
	frame->index = index;
	if (!frame->stack->get(frame->stack->context, index, &frame->activation))
		return false;
	frame->scopes = scopes_of(frame->variables, &frame->activation);
	if (!frame->scopes->levels.count)
		return false;
	stale_find(frame->variables->process, &frame->activation, frame->scopes);
	return true;
}

void location_frame_of_module(struct location_frame *frame, struct module *module)
{
	frame->activation = (struct activation){0};
	frame->scopes = arena_new(frame->variables->process->arena, struct scopes);
	*frame->scopes = (struct scopes){.module = module, .bias = module->bias};
}
