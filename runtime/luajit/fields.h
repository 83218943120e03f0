/* What is read of LuaJIT's structures, as a build with 64-bit references has them. scripts/read-layout explains the
 * notation. */
#pragma once

#include "runtime/script_reader.h"

#define LUAJIT_FIELDS(FIELD, NUMBER)                                 \
	FIELD(OBJECT_TYPE, "GChead:gct")                             \
	NUMBER(TYPE_STRING, "~LJ_TSTR")                              \
	NUMBER(TYPE_THREAD, "~LJ_TTHREAD")                           \
	NUMBER(TYPE_PROTOTYPE, "~LJ_TPROTO")                         \
	NUMBER(TYPE_FUNCTION, "~LJ_TFUNC")                           \
	NUMBER(TYPE_TRACE, "~LJ_TTRACE")                             \
	FIELD(STRING_LENGTH, "GCstr:len")                            \
	NUMBER(STRING_TEXT, "sizeof(GCstr)")                         \
	FIELD(STATE_GLOBAL, "lua_State:glref")                       \
	FIELD(STATE_BASE, "lua_State:base")                          \
	FIELD(STATE_STACK, "lua_State:stack")                        \
	FIELD(STATE_STACK_SLOTS, "lua_State:stacksize")              \
	FIELD(STATE_ENTRY, "lua_State:cframe")                       \
	FIELD(STATE_GLOBALS, "lua_State:env")                        \
	FIELD(GLOBAL_ACTIVITY, "global_State:vmstate")               \
	FIELD(GLOBAL_CURRENT, "global_State:cur_L")                  \
	FIELD(GLOBAL_TRACE_BASE, "global_State:jit_base")            \
	NUMBER(ACTIVITY_INTERPRETING, "~LJ_VMST_INTERP")             \
	NUMBER(ACTIVITY_LEAVING, "~LJ_VMST_EXIT")                    \
	NUMBER(ENTRY_PREVIOUS, "CFRAME_OFS_PREV")                    \
	NUMBER(ENTRY_PC, "CFRAME_OFS_PC")                            \
	NUMBER(ENTRY_STATE, "CFRAME_OFS_L")                          \
	NUMBER(ENTRY_RESULTS, "CFRAME_OFS_NRES")                     \
	NUMBER(ENTRY_SIZE, "CFRAME_SIZE")                            \
	FIELD(FUNCTION_KIND, "GCfuncC:ffid")                         \
	FIELD(FUNCTION_CODE, "GCfuncC:pc")                           \
	NUMBER(PROTOTYPE_CODE, "sizeof(GCproto)")                    \
	FIELD(PROTOTYPE_CODE_COUNT, "GCproto:sizebc")                \
	FIELD(PROTOTYPE_SIZE, "GCproto:sizept")                      \
	FIELD(PROTOTYPE_CONSTANTS, "GCproto:k")                      \
	FIELD(PROTOTYPE_CONSTANT_COUNT, "GCproto:sizekgc")           \
	FIELD(PROTOTYPE_SOURCE, "GCproto:chunkname")                 \
	FIELD(PROTOTYPE_FIRST_LINE, "GCproto:firstline")             \
	FIELD(PROTOTYPE_LINE_COUNT, "GCproto:numline")               \
	FIELD(PROTOTYPE_LINES, "GCproto:lineinfo")                   \
	FIELD(PROTOTYPE_UPVALUES, "GCproto:uvinfo")                  \
	FIELD(PROTOTYPE_LOCALS, "GCproto:varinfo")                   \
	NUMBER(HIDDEN_LOCALS, "VARNAME__MAX")                        \
	FIELD(TABLE_NODES, "GCtab:node")                             \
	FIELD(TABLE_LAST_NODE, "GCtab:hmask")                        \
	NUMBER(NODE_SIZE, "sizeof(Node)")                            \
	FIELD(NODE_VALUE, "Node:val")                                \
	FIELD(NODE_KEY, "Node:key")                                  \
	FIELD(TRACE_NUMBER, "GCtrace:traceno")                       \
	FIELD(TRACE_CODE, "GCtrace:mcode")                           \
	FIELD(TRACE_CODE_SIZE, "GCtrace:szmcode")                    \
	FIELD(TRACE_INSTRUCTIONS, "GCtrace:ir")                      \
	FIELD(TRACE_SNAPSHOTS, "GCtrace:snap")                       \
	FIELD(TRACE_SNAPSHOT_COUNT, "GCtrace:nsnap")                 \
	FIELD(TRACE_SLOTS, "GCtrace:snapmap")                        \
	NUMBER(SNAPSHOT_SIZE, "sizeof(SnapShot)")                    \
	FIELD(SNAPSHOT_FIRST_SLOT, "SnapShot:mapofs")                \
	FIELD(SNAPSHOT_SLOT_COUNT, "SnapShot:nent")                  \
	FIELD(SNAPSHOT_CODE, "SnapShot:mcofs")                       \
	NUMBER(FIRST_PRIMITIVE, "REF_TRUE")                          \
	NUMBER(DO_MOVE, "BC_MOV")                                    \
	NUMBER(DO_LOAD_NIL, "BC_KNIL")                               \
	NUMBER(DO_GET_GLOBAL, "BC_GGET")                             \
	NUMBER(DO_GET_FIELD, "BC_TGETS")                             \
	NUMBER(DO_GET_UPVALUE, "BC_UGET")                            \
	NUMBER(DO_FIRST_CALL, "BC_CALLM")                            \
	NUMBER(DO_LAST_CALL, "BC_CALLT")                             \
	NUMBER(SETS_A, "(modes[{bit}] & 7) == BCMdst")               \
	NUMBER(SETS_A_32, "(modes[32 + {bit}] & 7) == BCMdst")       \
	NUMBER(SETS_A_64, "(modes[64 + {bit}] & 7) == BCMdst")       \
	NUMBER(SETS_FROM_A, "(modes[{bit}] & 7) == BCMbase")         \
	NUMBER(SETS_FROM_A_32, "(modes[32 + {bit}] & 7) == BCMbase") \
	NUMBER(SETS_FROM_A_64, "(modes[64 + {bit}] & 7) == BCMbase")

enum {
	LUAJIT_FIELDS(SCRIPT_FIELD_NAME, SCRIPT_FIELD_NAME) FIELD_COUNT
};
