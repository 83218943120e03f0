/* A function under several names, which calls code that no symbol covers, which faults. */
	.text
	.type short_of_it, @function
short_of_it:
	ret
	.size short_of_it, . - short_of_it

.Lnameless:
	.cfi_startproc
	movl $1, 0
	ret
	.cfi_endproc

	.globl __transfer_internal, transfer_label
	.weak transfer
	.type transfer, @function
	.type __transfer_internal, @function
	.type t, @function
transfer_label:
t:
transfer:
__transfer_internal:
	.cfi_startproc
	call .Lnameless
	ret
	.cfi_endproc
	.size t, . - t
	.size transfer, . - transfer
	.size __transfer_internal, . - __transfer_internal

	.globl main
	.type main, @function
main:
	.cfi_startproc
	call __transfer_internal
	ret
	.cfi_endproc
	.size main, . - main

	.section .note.GNU-stack, "", @progbits
