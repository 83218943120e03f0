// Assembled with PROGRAM defined, this is a program; without, the shared library that it calls.
// The label NAME_returns is the return address of the call in NAME.
	.macro function name, callee, frame
	.global \name
	.proc \name
\name:
	.prologue 12, 32
	.save ar.pfs, r33
	alloc r33 = ar.pfs, 0, 2, 1, 0
	.save rp, r32
	mov r32 = b0
	.fframe \frame
	adds sp = -\frame, sp
	.body
	br.call.sptk.many b0 = \callee
\name\()_returns:
	break.m 0
	.endp \name
	.endm

	.text
	.auto
	.ifdef PROGRAM
	.global _start
	.proc _start
_start:
	.prologue
	.save rp, r0
	.body
	alloc r2 = ar.pfs, 0, 2, 1, 0
	br.call.sptk.many b0 = main
_start_returns:
	break.m 0
	.endp _start
	function main, exported, 32
	.else
	function exported, inner, 64
	function inner, inner, 128
	.endif
