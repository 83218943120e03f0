/* What is read of PHP's structures, as a build without thread safety has them. scripts/read-layout explains the
 * notation. */
#pragma once

#include "runtime/script_reader.h"

#define PHP_FIELDS(FIELD, NUMBER)                                                   \
	FIELD(GLOBALS_JUMP, "zend_executor_globals:bailout")                        \
	FIELD(GLOBALS_FRAME, "zend_executor_globals:current_execute_data")          \
	FIELD(GLOBALS_THROWING_OP, "zend_executor_globals:opline_before_exception") \
	FIELD(FRAME_OP, "zend_execute_data:opline")                                 \
	FIELD(FRAME_FUNCTION, "zend_execute_data:func")                             \
	FIELD(FRAME_OBJECT, "zend_execute_data:This.value")                         \
	FIELD(FRAME_FLAGS, "zend_execute_data:This.u1.type_info")                   \
	FIELD(FRAME_PREVIOUS, "zend_execute_data:prev_execute_data")                \
	NUMBER(FLAG_ENTRY, "ZEND_CALL_TOP")                                         \
	FIELD(FUNCTION_KIND, "zend_function:type")                                  \
	FIELD(FUNCTION_NAME, "zend_function:common.function_name")                  \
	FIELD(FUNCTION_CLASS, "zend_function:common.scope")                         \
	FIELD(FUNCTION_OPS, "zend_function:op_array.opcodes")                       \
	FIELD(FUNCTION_OP_COUNT, "zend_function:op_array.last")                     \
	FIELD(FUNCTION_FILE, "zend_function:op_array.filename")                     \
	NUMBER(KIND_INTERNAL, "ZEND_INTERNAL_FUNCTION")                             \
	NUMBER(KIND_USER, "ZEND_USER_FUNCTION")                                     \
	NUMBER(KIND_EVAL, "ZEND_EVAL_CODE")                                         \
	NUMBER(OP_SIZE, "sizeof(zend_op)")                                          \
	FIELD(OP_LINE, "zend_op:lineno")                                            \
	FIELD(OP_CODE, "zend_op:opcode")                                            \
	FIELD(OP_DETAIL, "zend_op:extended_value")                                  \
	NUMBER(CODE_INCLUDE, "ZEND_INCLUDE_OR_EVAL")                                \
	FIELD(CLASS_NAME, "zend_class_entry:name")                                  \
	FIELD(STRING_TYPE, "zend_string:gc.u.type_info")                            \
	FIELD(STRING_LENGTH, "zend_string:len")                                     \
	FIELD(STRING_TEXT, "zend_string:val")                                       \
	NUMBER(TYPE_MASK, "GC_TYPE_MASK")                                           \
	NUMBER(TYPE_STRING, "IS_STRING")                                            \
	FIELD(GENERATOR_FRAME, "zend_generator:execute_data")                       \
	FIELD(GENERATOR_DELEGATE, "zend_generator:node.parent")                     \
	FIELD(GENERATOR_PLACEHOLDER, "zend_generator:execute_fake")

enum {
	PHP_FIELDS(SCRIPT_FIELD_NAME, SCRIPT_FIELD_NAME) FIELD_COUNT
};
