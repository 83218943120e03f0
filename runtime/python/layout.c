#include "runtime/python/layout.h"

#include "value/scope.h"

static const struct python_version versions[] = {
	{3,
	 11,
	 {
		 [PYTHON_FIRST_INTERPRETER] = "_PyRuntimeState.interpreters.head",
		 [PYTHON_NEXT_INTERPRETER] = "PyInterpreterState.next",
		 [PYTHON_FIRST_THREAD] = "PyInterpreterState.threads.head",
		 [PYTHON_NEXT_THREAD] = "PyThreadState.next",
		 [PYTHON_INNERMOST_CALL] = "PyThreadState.cframe",
		 [PYTHON_OUTER_CALL] = "_PyCFrame.previous",
		 [PYTHON_INNERMOST_FRAME] = "_PyCFrame.current_frame",
		 [PYTHON_OUTER_FRAME] = "_PyInterpreterFrame.previous",
		 [PYTHON_IS_ENTRY] = "_PyInterpreterFrame.is_entry",
		 [PYTHON_CODE] = "_PyInterpreterFrame.f_code",
		 [PYTHON_INSTRUCTION] = "_PyInterpreterFrame.prev_instr",
		 [PYTHON_NAME] = "PyCodeObject.co_name",
		 [PYTHON_FILE] = "PyCodeObject.co_filename",
		 [PYTHON_FIRST_LINE] = "PyCodeObject.co_firstlineno",
		 [PYTHON_LINE_TABLE] = "PyCodeObject.co_linetable",
		 [PYTHON_INSTRUCTIONS] = "PyCodeObject.co_code_adaptive",
		 [PYTHON_BYTES_SIZE] = "PyVarObject.ob_size",
		 [PYTHON_BYTES_DATA] = "PyBytesObject.ob_sval",
		 [PYTHON_STRING_LENGTH] = "PyASCIIObject.length",
		 [PYTHON_STRING_KIND] = "PyASCIIObject.state.kind",
		 [PYTHON_STRING_IS_COMPACT] = "PyASCIIObject.state.compact",
		 [PYTHON_STRING_IS_ASCII] = "PyASCIIObject.state.ascii",
		 [PYTHON_ASCII_DATA] = "PyASCIIObject",
		 [PYTHON_COMPACT_DATA] = "PyCompactUnicodeObject",
	 }},
};

const struct python_version *python_version_find(unsigned major, unsigned minor)
{
	for (size_t i = 0; i < COUNT_OF(versions); i++)
		if (versions[i].major == major && versions[i].minor == minor)
			return &versions[i];
	return NULL;
}

bool python_layout_read(struct process *process, struct module *module, const struct python_version *version,
			struct python_layout *layout)
{
	struct scope *scope = scope_of_module(process, module);

	for (size_t i = 0; scope && i < PYTHON_FIELD_COUNT; i++) {
		const char *path = version->fields[i], *dot = strchr(path, '.');
		struct type *type = scope_type(scope, arena_string(process->arena, path, strcspn(path, ".")));
		layout->members[i] = dot ? value_path(value_at(process, type, 0), dot + 1)
					 : value_at(process, type, type ? type->size : 0);
		if (layout->members[i].failure)
			return false;
	}
	return scope;
}
