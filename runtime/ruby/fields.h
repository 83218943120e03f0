/* What is read of Ruby's structures. scripts/read-layout explains the notation. */
#pragma once

#include "runtime/script_reader.h"

#define RUBY_FIELDS(FIELD, NUMBER)                                                          \
	FIELD(CONTEXT_STACK, "rb_execution_context_t:vm_stack")                             \
	FIELD(CONTEXT_STACK_WORDS, "rb_execution_context_t:vm_stack_size")                  \
	FIELD(CONTEXT_FRAME, "rb_execution_context_t:cfp")                                  \
	FIELD(CONTEXT_TAG, "rb_execution_context_t:tag")                                    \
	FIELD(CONTEXT_THREAD, "rb_execution_context_t:thread_ptr")                          \
	FIELD(THREAD_CONTEXT, "rb_thread_t:ec")                                             \
	FIELD(THREAD_NEXT, "rb_thread_t:lt_node.next")                                      \
	FIELD(THREAD_NAME, "rb_thread_t:name")                                              \
	NUMBER(FRAME_SIZE, "sizeof(rb_control_frame_t)")                                    \
	FIELD(FRAME_PC, "rb_control_frame_t:pc")                                            \
	FIELD(FRAME_CODE, "rb_control_frame_t:iseq")                                        \
	FIELD(FRAME_ENVIRONMENT, "rb_control_frame_t:ep")                                   \
	NUMBER(MAGIC_MASK, "VM_FRAME_MAGIC_MASK")                                           \
	NUMBER(MAGIC_NATIVE, "VM_FRAME_MAGIC_CFUNC")                                        \
	NUMBER(MAGIC_RESCUE, "VM_FRAME_MAGIC_RESCUE")                                       \
	NUMBER(MAGIC_DUMMY, "VM_FRAME_MAGIC_DUMMY")                                         \
	NUMBER(FLAG_FINISH, "VM_FRAME_FLAG_FINISH")                                         \
	NUMBER(FLAG_NATIVE, "VM_FRAME_FLAG_CFRAME")                                         \
	FIELD(OBJECT_FLAGS, "struct RBasic:flags")                                          \
	NUMBER(TYPE_MASK, "RUBY_T_MASK")                                                    \
	NUMBER(TYPE_STRING, "RUBY_T_STRING")                                                \
	NUMBER(TYPE_LIST, "RUBY_T_ARRAY")                                                   \
	NUMBER(MEMO_MASK, "RUBY_T_MASK | 15 << RUBY_FL_USHIFT")                             \
	NUMBER(MEMO_CODE, "RUBY_T_IMEMO | imemo_iseq << RUBY_FL_USHIFT")                    \
	NUMBER(MEMO_METHOD, "RUBY_T_IMEMO | imemo_ment << RUBY_FL_USHIFT")                  \
	NUMBER(STRING_OUTSIDE, "RSTRING_NOEMBED")                                           \
	FIELD(STRING_LENGTH, "struct RString:len or struct RString:as.heap.len")            \
	FIELD(STRING_POINTER, "struct RString:as.heap.ptr")                                 \
	FIELD(STRING_INSIDE, "struct RString:as.embed.ary")                                 \
	NUMBER(ARRAY_IS_INSIDE, "RARRAY_EMBED_FLAG")                                        \
	FIELD(ARRAY_POINTER, "struct RArray:as.heap.ptr")                                   \
	FIELD(ARRAY_INSIDE, "struct RArray:as.ary")                                         \
	FIELD(CODE_BODY, "rb_iseq_t:body")                                                  \
	FIELD(BODY_WORDS, "struct rb_iseq_constant_body:iseq_size")                         \
	FIELD(BODY_INSTRUCTIONS, "struct rb_iseq_constant_body:iseq_encoded")               \
	FIELD(BODY_PATH, "struct rb_iseq_constant_body:location.pathobj")                   \
	FIELD(BODY_LABEL, "struct rb_iseq_constant_body:location.label")                    \
	FIELD(BODY_PLACES, "struct rb_iseq_constant_body:insns_info.body")                  \
	FIELD(BODY_PLACE_COUNT, "struct rb_iseq_constant_body:insns_info.size")             \
	FIELD(BODY_PLACE_INDEX, "struct rb_iseq_constant_body:insns_info.succ_index_table") \
	NUMBER(PLACE_SIZE, "sizeof(struct iseq_insn_info_entry)")                           \
	FIELD(PLACE_LINE, "struct iseq_insn_info_entry:line_no")                            \
	FIELD(METHOD_DEFINITION, "rb_method_entry_t:def")                                   \
	FIELD(DEFINITION_ID, "rb_method_definition_t:original_id")                          \
	NUMBER(ID_SHIFT, "RUBY_ID_SCOPE_SHIFT")

enum {
	RUBY_FIELDS(SCRIPT_FIELD_NAME, SCRIPT_FIELD_NAME) FIELD_COUNT
};
