#!/usr/bin/env bats
# The stored cores of every architecture. test/cores/foreign/crashes.c says what each must show.

load helpers
load stored

ALL="aarch64 aarch64-64k aarch64_be arm armeb armeb-be32 i386 loongarch64 ppc ppc64 ppc64le riscv64 s390 s390x sparc64 x32 x86_64"
# qemu-user wrote these, and gives no address of a fatal fault.
EMULATED="aarch64-64k aarch64_be armeb armeb-be32 ppc ppc64 sparc64"

setup_file() {
	unpack_stored foreign "$ALL"
}

@test "a null store in a leaf, below an inlined call, alloca and a large frame" {
	for name in $ALL; do
		walk_stored "$name" chain
		if [[ " $EMULATED " == *" $name "* ]]; then
			assert_stacks "store scale variable_frame large_frame main"
		else
			assert_stacks "store scale variable_frame large_frame main" "null-dereference store"
		fi
		assert_field .core.arch "${name%-*}"
		assert_lines foreign/crashes.c store variable_frame
	done
}

@test "a call through a null pointer blames the caller" {
	for name in $ALL; do
		walk_stored "$name" call
		assert_stacks "dispatch main" "bad-call dispatch"
		assert_field '.threads[0].frames | "\(.[0].pc) \(.[1].method) \(.[1].line)"' \
			"0x0 bad-call $(marked foreign/crashes.c dispatch)"
	done
}

@test "a failed assertion" {
	for name in $ALL; do
		walk_stored "$name" assert
		assert_stacks "check main" "assertion check"
	done
}

@test "nested handlers of both kinds, the inner one on an alternate stack" {
	for name in $ALL; do
		walk_stored "$name" nested
		assert_stacks "info_handler store faulting_handler caught_nested main" "null-dereference store"
		assert_field '[.crash.original_signal, (.threads[0].frames | map(select(.method == "signal")) | length)] | join(" ")' \
			"SIGSEGV 2"
	done
}

@test "the fault is recovered from a signal frame without a siginfo" {
	for name in $ALL; do
		walk_stored "$name" plain
		case $name in
		aarch64-64k | armeb* | ppc) cause= ;; # qemu-user records no fault
		*) cause="null-dereference store" ;;
		esac
		assert_stacks "plain_handler store caught_plain main" "$cause"
	done
}

@test "no fault is made up for a handler of another signal" {
	for name in $ALL; do
		walk_stored "$name" async
		assert_stacks "plain_handler interrupted main" "abort plain_handler"
	done
}

@test "a second thread is walked to its start" {
	for name in $ALL; do
		walk_stored "$name" threads
		if [[ $name == armeb* ]]; then # the first function of this musl's threads has not saved its return address
			assert_field '.threads[0] | [.complete, .frames[].function] | join(" ")' "false store worker start"
			continue
		fi
		assert_stacks "store worker, spin threads main"
	done
}

@test "without symbols, the starts of the process and of a thread are known by their code" {
	for name in $ALL; do
		[[ $name != aarch64_be && $name != armeb* ]] || continue # musl's start leaves no frame to know it by
		cp "$BATS_FILE_TMPDIR/$name/exe" exe
		# The sections stay, but the symbol table gets the type SHT_NULL.
		header=$(readelf -hW exe | awk '/Start of section headers/ { at = $5 } /Size of section headers/ { print at, $5 }')
		index=$(readelf -SW exe | sed -nE 's/^ *\[ *([0-9]+)\] \.symtab .*/\1/p')
		dd if=/dev/zero of=exe bs=1 count=4 seek=$((${header% *} + index * ${header#* } + 4)) conv=notrunc status=none
		walk "$BATS_FILE_TMPDIR/$name/threads.core" exe
		assert_field "\"$name \([.threads[] | .complete, .frames[-1].function])\"" "$name [true,null,true,null]"
	done
}

@test "frame pointers and back chains lead through code without tables" {
	for name in $ALL; do
		walk_stored "$name" pointers --unwind cfi,exidx,frame-pointer
		assert_stacks "store bare_inner without_tables frame_pointers main"
		assert_field '[.threads[0].frames[2, 3].method] | join(" ")' "frame-pointer frame-pointer"
	done
}

@test "the caller of a leaf that made no frame record is not skipped" {
	for name in aarch64 aarch64_be arm loongarch64 ppc ppc64 ppc64le riscv64 s390 s390x sparc64; do
		walk_stored "$name" leaf --unwind cfi,exidx,frame-pointer
		assert_field '[.threads[0].frames[0, 1].function] | join(" ")' "bare_leaf bare_inner"
	done
}

@test "with every method, a leaf without tables leads to all its callers" {
	for name in $ALL; do
		walk_stored "$name" leaf
		assert_stacks "bare_leaf bare_inner without_tables frameless_leaf main"
	done
}

@test ".ARM.exidx alone gives the same frames as .debug_frame" {
	walk_stored arm chain --unwind exidx
	assert_stacks "store scale variable_frame large_frame main"
	by_exidx=$(field '.threads[0].frames[:5][] | "\(.pc) \(.sp)"')
	walk_stored arm chain --unwind cfi
	assert_field '.threads[0].frames[:5][] | "\(.pc) \(.sp)"' "$by_exidx"
}

@test "--registers has the pc and sp under each architecture's names" {
	for row in aarch64:pc:sp arm:pc:sp i386:eip:esp ppc:pc:r1 ppc64le:pc:r1 riscv64:pc:sp s390x:pswa:r15 x32:rip:rsp \
		aarch64_be:pc:sp armeb:pc:sp loongarch64:pc:sp; do
		IFS=: read -r name pc sp <<<"$row"
		walk_stored "$name" chain --registers
		assert_field ".threads[0].registers | [.$pc, .$sp]" "$(field '.threads[0].frames[0] | [.pc, .sp]')"
	done
}

@test "on sparc64 a frame's sp is an address, and its register is 2047 lower" {
	walk_stored sparc64 chain --registers
	assert_equal $(($(field '.threads[0] | "\(.frames[0].sp) - \(.registers.sp)"'))) 2047
	assert_field '.threads[0].registers.pc' "$(field '.threads[0].frames[0].pc')"
	walk_stored sparc64 chain --args
	assert_field '.threads[0].frames[] | select(.function == "main") | .args[0] | "\(.name) \(.value)"' "argc 2"
}

@test "a label without a type names the first frame of a thread" {
	for name in s390 s390x; do
		walk_stored "$name" threads
		assert_field '.threads[0].frames[-1].function' thread_start
	done
}

@test "an unknown machine still gives the process, the signal and the modules" {
	cp "$BATS_FILE_TMPDIR/x86_64/chain.core" core
	overwrite core 18 '\x34\x12'
	walk core
	assert_equal "$status" 1
	assert_field '"\(.process.command_line), \(.crash.signal), \(.modules[0].path)"' "/exe chain, SIGSEGV, /exe"
	assert_field '.threads[0].end' "machine number 4660 is not supported"
}

@test "--sysroot never falls back to the host's file" {
	build gcc chain.c -O2 -g
	crash ./exe
	libc='.modules[] | select(.name == "libc.so.6")'
	walk core exe
	assert_field "$libc | .status" found
	path=$(field "$libc | .path")

	mkdir -p "root${path%/*}"
	walk --sysroot root core exe
	assert_field "$libc | .status" missing
	ln -s "$path" "root$path"
	walk --sysroot root core exe
	assert_field "$libc | .status" missing
	cp --remove-destination "$path" "root$path"
	walk --sysroot root core exe
	assert_field "$libc | .status" found
}

@test "a PLT stub without tables, as on most architectures, has a name and a caller" {
	need_kernel_cores
	build gcc stub.c -O2 -Wl,-z,now,--no-ld-generated-unwind-info
	crash ./exe
	walk core exe
	assert_functions "getppid@plt ask main"
	assert_equal "$status" 0
}
