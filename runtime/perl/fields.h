/* What is read of Perl's structures, as a build with threads has them. scripts/read-layout explains the notation. */
#pragma once

#include "runtime/script_reader.h"

#define PERL_FIELDS(FIELD, NUMBER)                                        \
	FIELD(INTERPRETER_OP, "struct interpreter:Iop")                   \
	FIELD(INTERPRETER_STATEMENT, "struct interpreter:Icurcop")        \
	FIELD(INTERPRETER_STACK, "struct interpreter:Icurstackinfo")      \
	FIELD(INTERPRETER_MAIN, "struct interpreter:Imain_root")          \
	FIELD(INTERPRETER_JUMP, "struct interpreter:Itop_env")            \
	FIELD(JUMP_PREVIOUS, "JMPENV:je_prev")                            \
	FIELD(STACK_ARRAY, "PERL_SI:si_stack")                            \
	FIELD(STACK_CONTEXTS, "PERL_SI:si_cxstack")                       \
	FIELD(STACK_PREVIOUS, "PERL_SI:si_prev")                          \
	FIELD(STACK_TOP, "PERL_SI:si_cxix")                               \
	FIELD(STACK_LAST, "PERL_SI:si_cxmax")                             \
	NUMBER(CONTEXT_SIZE, "sizeof(PERL_CONTEXT)")                      \
	FIELD(CONTEXT_TYPE, "PERL_CONTEXT:cx_type")                       \
	FIELD(CONTEXT_STATEMENT, "PERL_CONTEXT:blk_oldcop")               \
	FIELD(CONTEXT_RETURN, "PERL_CONTEXT:blk_sub.retop")               \
	FIELD(CONTEXT_SUB, "PERL_CONTEXT:blk_sub.cv")                     \
	FIELD(CONTEXT_DEPTH, "PERL_CONTEXT:blk_sub.olddepth")             \
	FIELD(CONTEXT_FORMAT, "PERL_CONTEXT:blk_format.cv")               \
	NUMBER(KIND_MASK, "CXTYPEMASK")                                   \
	NUMBER(KIND_SORT, "CXt_NULL")                                     \
	NUMBER(KIND_SUB, "CXt_SUB")                                       \
	NUMBER(KIND_FORMAT, "CXt_FORMAT")                                 \
	NUMBER(KIND_EVAL, "CXt_EVAL")                                     \
	NUMBER(SUB_IS_FAKE, "CXp_SUB_RE_FAKE")                            \
	NUMBER(EVAL_IS_BLOCK, "CXp_EVALBLOCK or CXp_TRYBLOCK")            \
	NUMBER(EVAL_IS_TRY, "CXp_TRY")                                    \
	FIELD(STATEMENT_LINE, "COP:cop_line")                             \
	FIELD(STATEMENT_FILE, "COP:cop_file")                             \
	FIELD(OP_FOLLOWING, "OP:op_next")                                 \
	FIELD(OP_SIBLING, "OP:op_sibparent or OP:op_sibling")             \
	FIELD(OP_TARGET, "OP:op_targ")                                    \
	FIELD(OP_FLAGS, "OP:op_flags")                                    \
	FIELD(OP_FIRST_CHILD, "UNOP:op_first")                            \
	NUMBER(OP_HAS_CHILDREN, "OPf_KIDS")                               \
	NUMBER(OP_TYPE_MASK, "((const U16 *)&of_type.op_flags)[-1]")      \
	NUMBER(OP_HAS_SIBLING, "((const U16 *)&of_sibling.op_flags)[-1]") \
	NUMBER(OP_TYPE_STATEMENT, "OP_NEXTSTATE")                         \
	NUMBER(OP_TYPE_CALL, "OP_ENTERSUB")                               \
	NUMBER(OP_TYPE_SCOPE, "OP_SCOPE")                                 \
	FIELD(VALUE_BODY, "SV:sv_any")                                    \
	FIELD(VALUE_FLAGS, "SV:sv_flags")                                 \
	FIELD(VALUE_BUCKETS, "SV:sv_u.svu_hash")                          \
	NUMBER(TYPE_MASK, "SVTYPEMASK")                                   \
	NUMBER(TYPE_LIST, "SVt_PVAV")                                     \
	NUMBER(TYPE_HASH, "SVt_PVHV")                                     \
	NUMBER(TYPE_CODE, "SVt_PVCV")                                     \
	NUMBER(TYPE_FORMAT, "SVt_PVFM")                                   \
	NUMBER(TYPE_GLOB, "SVt_PVGV")                                     \
	FIELD(CODE_PACKAGE, "XPVCV:xcv_stash")                            \
	FIELD(CODE_NAME, "XPVCV:xcv_gv_u")                                \
	FIELD(CODE_ROOT, "XPVCV:xcv_root_u")                              \
	FIELD(CODE_FILE, "XPVCV:xcv_file")                                \
	FIELD(CODE_FLAGS, "XPVCV:xcv_flags")                              \
	FIELD(CODE_DEPTH, "XPVCV:xcv_depth")                              \
	NUMBER(CODE_IS_NAMED, "CVf_NAMED")                                \
	NUMBER(CODE_IS_LEXICAL, "CVf_LEXICAL")                            \
	FIELD(GLOB_NAME, "XPVGV:xiv_u.xivu_namehek")                      \
	FIELD(GLOB_PACKAGE, "XPVGV:xnv_u.xgv_stash")                      \
	NUMBER(HASH_HAS_EXTRA, "SVf_OOK")                                 \
	FIELD(HASH_LAST_BUCKET, "XPVHV:xhv_max")                          \
	FIELD(HASH_EXTRA, "struct xpvhv_with_aux:xhv_aux")                \
	FIELD(EXTRA_NAME, "struct xpvhv_aux:xhv_name_u")                  \
	FIELD(EXTRA_NAME_COUNT, "struct xpvhv_aux:xhv_name_count")        \
	FIELD(KEY_LENGTH, "HEK:hek_len")                                  \
	FIELD(KEY_TEXT, "HEK:hek_key")

enum {
	PERL_FIELDS(SCRIPT_FIELD_NAME, SCRIPT_FIELD_NAME) FIELD_COUNT
};
