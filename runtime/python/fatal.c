#include "runtime/python/fatal.h"

#include "arch/constants.h"
#include "runtime/cut_text.h"

enum {
	MAX_FUNCTION_SIZE = 512,
	MAX_MESSAGE_LENGTH = 4096,
	MAX_HELPER_FRAMES = 4, /* between abort() and the exported function */
};

enum function {
	TAKES_MESSAGE,
	TAKES_CALLER_AND_MESSAGE, /* the macro Py_FatalError stands for this one from 3.9 on */
	TAKES_CALLER_AND_FORMAT,
};

bool python_fatal_is_near(const uint64_t functions[PYTHON_FATAL_FUNCTIONS], uint64_t address)
{
	for (size_t i = 0; i < PYTHON_FATAL_FUNCTIONS; i++)
		if (functions[i] && address - functions[i] < MAX_FUNCTION_SIZE)
			return true;
	return false;
}

/* No copy of the text is kept. But mostly the caller's code names a literal, and from 3.10 on the function holds its
 * arguments in registers while it asks for the descriptor of stderr. */
static const char *text_argument(struct process *process, const struct incident *incident,
				 const struct report_frame *frame, unsigned index)
{
	const struct registers *registers = task_registers(incident->task, frame);
	uint64_t return_address = incident_return_address(incident, frame);
	uint64_t address = registers ? constants_kept_argument(process, registers, index) : 0;

	if (!address && return_address)
		address = constants_of_call(process, return_address).argument[index];
	return address ? cut_text_read(process, address, MAX_MESSAGE_LENGTH) : NULL;
}

static void add_finding(struct process *process, const struct incident *incident, const struct report_frame *frame,
			enum function function, struct findings *out)
{
	struct finding finding = {CERTAINTY_PROVEN, SPECIFICITY_RUNTIME, .reason = "fatal-error",
				  .what = "fatal Python error"};
	const char *caller = function == TAKES_MESSAGE ? NULL : text_argument(process, incident, frame, 0);
	const char *text = text_argument(process, incident, frame, function != TAKES_MESSAGE);
	bool is_format = text && function == TAKES_CALLER_AND_FORMAT && strchr(text, '%');

	if (text && caller)
		text = arena_printf(out->arena, "%s: %s", caller, text);
	if (is_format)
		finding.details = arena_printf(out->arena, "its text had the form \"%s\"", text);
	else
		finding.details = finding.message = text;
	findings_add(out, finding);
}

void python_fatal_explain(struct process *process, const struct module *module, const struct incident *incident,
			  struct findings *out)
{
	static const char *const symbols[] = {PYTHON_FATAL_SYMBOLS};
	const struct report_frame *frame;
	unsigned helpers = 0;

	for (size_t i = incident->ending.end; (frame = task_frame(incident->task, i)) && helpers <= MAX_HELPER_FRAMES;
	     i++) {
		if (frame->site->inlined)
			continue;
		if (frame->after_gap || module_at(process, frame->site->pc - 1) != module)
			return;
		for (enum function function = 0; frame->site->symbol && function < COUNT_OF(symbols); function++)
			if (strcmp(frame->site->symbol, symbols[function]) == 0)
				return add_finding(process, incident, frame, function, out);
		helpers++;
	}
}
