/* What is read of Lua's structures. scripts/read-layout explains the notation. */
#pragma once

#include "runtime/script_reader.h"

#define LUA_FIELDS(FIELD, NUMBER)                                              \
	FIELD(OBJECT_TAG, "GCObject:tt")                                       \
	FIELD(STATE_STATUS, "lua_State:status")                                \
	FIELD(STATE_GLOBAL, "lua_State:l_G")                                   \
	FIELD(STATE_CALL, "lua_State:ci")                                      \
	FIELD(STATE_FIRST_CALL, "lua_State:base_ci")                           \
	FIELD(STATE_JUMP, "lua_State:errorJmp")                                \
	FIELD(GLOBAL_REGISTRY, "global_State:l_registry")                      \
	FIELD(CALL_FUNCTION, "CallInfo:func")                                  \
	FIELD(CALL_PREVIOUS, "CallInfo:previous")                              \
	FIELD(CALL_PC, "CallInfo:u.l.savedpc")                                 \
	FIELD(CALL_STATUS, "CallInfo:callstatus")                              \
	NUMBER(STATUS_SCRIPT, "CIST_LUA")                                      \
	NUMBER(STATUS_NATIVE, "CIST_C")                                        \
	NUMBER(STATUS_FRESH, "CIST_FRESH")                                     \
	NUMBER(STATUS_TAIL, "CIST_TAIL")                                       \
	NUMBER(STATUS_INTERRUPTED, "CIST_HOOKED | CIST_FIN")                   \
	NUMBER(VALUE_SIZE, "sizeof(TValue)")                                   \
	FIELD(VALUE_OBJECT, "TValue:value_")                                   \
	FIELD(VALUE_TAG, "TValue:tt_")                                         \
	NUMBER(TAG_THREAD, "LUA_TTHREAD")                                      \
	NUMBER(TAG_TABLE, "LUA_TTABLE")                                        \
	NUMBER(TAG_SHORT_STRING, "LUA_VSHRSTR or LUA_TSHRSTR")                 \
	NUMBER(TAG_LONG_STRING, "LUA_VLNGSTR or LUA_TLNGSTR")                  \
	NUMBER(TAG_CLOSURE, "LUA_VLCL or LUA_TLCL")                            \
	NUMBER(TAG_NATIVE, "LUA_VLCF or LUA_TLCF")                             \
	NUMBER(TAG_NATIVE_CLOSURE, "LUA_VCCL or LUA_TCCL")                     \
	NUMBER(TAG_PROTOTYPE, "LUA_TPROTO")                                    \
	NUMBER(TAG_MASK, "BIT_ISCOLLECTABLE - 1")                              \
	NUMBER(STRING_TEXT, "&((TString *)0)->contents or sizeof(UTString)")   \
	FIELD(CLOSURE_PROTOTYPE, "LClosure:p")                                 \
	FIELD(CLOSURE_NATIVE, "CClosure:f")                                    \
	FIELD(PROTOTYPE_CODE, "Proto:code")                                    \
	FIELD(PROTOTYPE_CODE_COUNT, "Proto:sizecode")                          \
	FIELD(PROTOTYPE_SOURCE, "Proto:source")                                \
	FIELD(PROTOTYPE_FIRST_LINE, "Proto:linedefined")                       \
	FIELD(PROTOTYPE_LINES, "Proto:lineinfo")                               \
	FIELD(PROTOTYPE_MARKS, "Proto:abslineinfo")                            \
	FIELD(PROTOTYPE_MARK_COUNT, "Proto:sizeabslineinfo")                   \
	FIELD(PROTOTYPE_CONSTANTS, "Proto:k")                                  \
	FIELD(PROTOTYPE_CONSTANT_COUNT, "Proto:sizek")                         \
	FIELD(PROTOTYPE_LOCALS, "Proto:locvars")                               \
	FIELD(PROTOTYPE_LOCAL_COUNT, "Proto:sizelocvars")                      \
	FIELD(PROTOTYPE_UPVALUES, "Proto:upvalues")                            \
	FIELD(PROTOTYPE_UPVALUE_COUNT, "Proto:sizeupvalues")                   \
	NUMBER(MARK_SIZE, "sizeof(AbsLineInfo)")                               \
	FIELD(MARK_PC, "AbsLineInfo:pc")                                       \
	FIELD(MARK_LINE, "AbsLineInfo:line")                                   \
	NUMBER(LOCAL_SIZE, "sizeof(LocVar)")                                   \
	FIELD(LOCAL_NAME, "LocVar:varname")                                    \
	FIELD(LOCAL_START, "LocVar:startpc")                                   \
	FIELD(LOCAL_END, "LocVar:endpc")                                       \
	NUMBER(UPVALUE_SIZE, "sizeof(Upvaldesc)")                              \
	FIELD(UPVALUE_NAME, "Upvaldesc:name")                                  \
	FIELD(TABLE_NODES, "Table:node")                                       \
	FIELD(TABLE_NODES_LOG, "Table:lsizenode")                              \
	NUMBER(NODE_SIZE, "sizeof(Node)")                                      \
	FIELD(NODE_KEY, "Node:u.key_val or Node:i_key.nk.value_")              \
	FIELD(NODE_KEY_TAG, "Node:u.key_tt or Node:i_key.nk.tt_")              \
	NUMBER(OPCODE_BITS, "SIZE_OP")                                         \
	NUMBER(A_SHIFT, "POS_A")                                               \
	NUMBER(A_BITS, "SIZE_A")                                               \
	NUMBER(B_SHIFT, "POS_B")                                               \
	NUMBER(C_SHIFT, "POS_C")                                               \
	NUMBER(B_C_BITS, "SIZE_B")                                             \
	NUMBER(WIDE_SHIFT, "POS_Bx")                                           \
	NUMBER(JUMP_SHIFT, "POS_sJ or POS_Bx")                                 \
	NUMBER(JUMP_BIAS, "OFFSET_sJ or MAXARG_sBx")                           \
	NUMBER(C_IS_CONSTANT, "BITRK")                                         \
	NUMBER(SELF_IS_CONSTANT, "LUA_VERSION_NUM == 504 ? 1 << POS_k : 0")    \
	NUMBER(DO_MOVE, "OP_MOVE")                                             \
	NUMBER(DO_LOAD_CONSTANT, "OP_LOADK")                                   \
	NUMBER(DO_LOAD_NIL, "OP_LOADNIL")                                      \
	NUMBER(DO_GET_UPVALUE, "OP_GETUPVAL")                                  \
	NUMBER(DO_GET_GLOBAL, "OP_GETTABUP")                                   \
	NUMBER(DO_GET_ELEMENT, "OP_GETTABLE")                                  \
	NUMBER(DO_GET_FIELD, "OP_GETFIELD")                                    \
	NUMBER(DO_GET_METHOD, "OP_SELF")                                       \
	NUMBER(DO_JUMP, "OP_JMP")                                              \
	NUMBER(DO_CALL, "OP_CALL")                                             \
	NUMBER(DO_TAIL_CALL, "OP_TAILCALL")                                    \
	NUMBER(DO_ITERATE, "OP_TFORCALL")                                      \
	NUMBER(SETS_A, "{bit} < NUM_OPCODES && testAMode({bit})")              \
	NUMBER(SETS_A_32, "32 + {bit} < NUM_OPCODES && testAMode(32 + {bit})") \
	NUMBER(SETS_A_64, "64 + {bit} < NUM_OPCODES && testAMode(64 + {bit})")

enum {
	LUA_FIELDS(SCRIPT_FIELD_NAME, SCRIPT_FIELD_NAME) FIELD_COUNT
};
