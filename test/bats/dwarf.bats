#!/usr/bin/env bats
# Our reader of DWARF against libdw, in the forms that compilers and packagers give it.

load helpers

# shapes COMPILER FLAG...: builds ./exe from two units.
shapes() {
	"$@" -O2 -c -I"$CORES" -fno-exceptions -x c++ "$CORES/dwarf/shapes.cc"
	"$@" -O2 -c -I"$CORES" "$CORES/dwarf/main.c"
	"$@" -O2 -Wl,--gc-sections shapes.o main.o -o exe
}

agrees() {
	run "$BUILD/test/tools/compare_dwarf" "$@"
	assert_success
	assert_output --regexp '^[1-9][0-9]+ addresses, [1-9][0-9]* inlined, '"${VARIABLES:-[1-9][0-9]*}"' with variables, 0 differences$'
}

need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# The frames that only DWARF's entries give.
assert_inlined_frames() {
	walk core exe
	assert_field '[.threads[0].frames[] | select(.inlined and .module == "exe") | .function | select(test("operator") | not)]
		| join(" ")' "shared outer::(anonymous namespace)::hidden outer::Shape::area shared"
	assert_lines dwarf/main.c poke main
	assert_lines dwarf/shapes.h shared
}

@test "gcc's DWARF 2 to 5 reads as in libdw" {
	for version in 2 3 4 5; do
		shapes gcc -gdwarf-$version -ffunction-sections
		agrees exe
	done
}

@test "clang's DWARF 4 and 5, which has no .debug_aranges, reads as in libdw" {
	for version in 4 5; do
		shapes clang -gdwarf-$version -ffunction-sections -fuse-ld=lld -w
		agrees exe
	done
}

@test "a unit is found by a list of hundreds of ranges" {
	{
		echo 'static inline int twice(volatile int *p) { return *p + *p; }'
		for i in {1..400}; do echo "int f$i(int *p) { return twice(p + $i); }"; done
		echo 'int main(void) { return f400(0); }'
	} >many.c
	for version in 4 5; do
		gcc -O1 -fno-inline-functions-called-once -gdwarf-$version -ffunction-sections many.c -o exe
		objcopy --remove-section .debug_aranges exe
		crash ./exe
		walk core exe
		assert_field '[.threads[0].frames[0:3][] | "\(.function):\(.line)"] | join(" ")' 'twice:1 f400:401 main:402'
	done
}

# far_relay SUFFIX FLAG...: crashes through relay(), whose small unit lies behind a large one in compressed DWARF.
far_relay() {
	printf '%s\n' 'void relay(void (*)(void));' 'static void fault(void) { *(volatile int *)0 = 0; }' \
		'int main(void) { relay(fault); }' >main.c
	echo "enum { $(echo e{1..170000},) } filler;" >filler.c
	printf '%s\n' 'static inline void hop(void (*next)(void)) { next(); __asm__ volatile(""); }' \
		'void relay(void (*next)(void)) { hop(next); }' >relay.c
	mkdir folder
	gcc -O2 -S relay.c -o folder/relay.s
	mv relay.c folder
	gcc -O2 -gdwarf-5 "${@:2}" -c "folder/relay.$1"
	gcc -gdwarf-5 -gz main.c filler.c relay.o -o exe
	crash ./exe
}

@test "a far assembler's unit gives its line without the units before it" {
	far_relay s
	walk core
	frame='.threads[0].frames[1] | "\(.function) \(.file):\(.line) \(.language)"'
	offset=$(field '.threads[0].frames[1].module_offset')
	expected="relay $(addr2line -e exe "$(printf %x $((offset - 1)))") assembly"
	assert_regex "$expected" '/folder/relay.s:[1-9]'
	assert_field "$frame" "$expected"

	read -r start size < <(readelf -SW exe | sed -n 's/.* \.debug_info *PROGBITS *[0-9a-f]* //p' | cut -d' ' -f1,2)
	dd if=/dev/zero of=exe bs=1 seek=$((16#$start + 16#$size - 500)) count=500 conv=notrunc status=none
	walk --no-cache core
	assert_field "$frame" "$expected"
	assert_field '.warnings | length' 0
}

@test "a far unit of C that is as small keeps its inlined call" {
	far_relay c -g1 -gno-column-info
	walk --no-cache core
	assert_field '[.threads[0].frames[1:3][] | "\(.function):\(.line) \(.language)"] | join(", ")' 'hop:1 c, relay:2 c'
}

@test "names and callers come from a program with megabytes of code and symbols" {
	awk 'BEGIN { print ".section .note.GNU-stack,\"\"\n.text"
		for (i = 0; i < 70000; i++) printf "a_bystander_with_a_long_name_%d: .fill 100, 1, 0\n", i }' >filler.s
	build gcc chain.c -O2 -o plain
	crash ./plain
	walk core
	expected=$(field '[.threads[0].frames[] | [.function, .method]] | tostring')
	build gcc chain.c -O2 filler.s
	crash ./exe
	walk core
	assert_field '[.threads[0].frames[] | [.function, .method]] | tostring' "$expected"
	assert_field '.crash.instruction != null and .threads[0].frames[0].function != null' true
}

@test "short and long names are read from a .debug_str of many megabytes" {
	long=$(printf 'n%.0s' {1..600})
	printf '%s\n' '.section .debug_str,"MS",@progbits,1' '.fill 9000000, 1, 65' '.byte 0' >filler.s
	cat >names.c <<-END
		static inline __attribute__((always_inline)) int $long(volatile int *p) { return *p; }
		static inline __attribute__((always_inline)) int brief(int *p) { return $long(p) + 1; }
		int main(int count, char **words) { return brief((int *)words[count]); }
	END
	gcc -O1 -g -Wa,--noexecstack filler.s names.c -o exe
	crash ./exe
	walk core exe
	assert_field '[.threads[0].frames[0:3][].function] | join(" ")' "$long brief main"
}

@test "a function that is called by one of its aliases keeps its line" {
	cat >library.c <<-'END'
		int __take(volatile int *p) { return *p; }
		int take(volatile int *) __attribute__((alias("__take"))), seize(volatile int *) __attribute__((alias("__take")));
	END
	echo 'int take(int *); int main(void) { return take(0) + 1; }' >main.c
	gcc -O2 -g library.c main.c -o exe
	crash ./exe
	walk core exe
	assert_field '.threads[0].frames[0] | "\(.function):\(.line)"' __take:1
}

@test "link-time optimization, type units and 64-bit DWARF read as in libdw" {
	shapes gcc -g -flto
	agrees exe
	shapes clang -g -flto -fuse-ld=lld -w
	agrees exe
	shapes gcc -g -gdwarf64 # libdw 0.192 cannot read clang's
	agrees exe
	shapes clang -g -fdebug-types-section
	agrees exe
}

@test "both byte orders and word sizes read as in libdw" {
	for target in s390x powerpc i686 arm; do
		printf 'static int g(int a) { return a * a + 3; }\nint _start(int a, int *b) { for (; a; a--) *b++ = g(*b); return g(a + *b); }' |
			clang --target=$target-linux-gnu -g -O2 -w -c -x c - -o one.o
		if [[ $target == s390x ]]; then linker=s390x-linux-gnu-ld; else linker=ld.lld; fi
		command -v $linker >/dev/null || continue
		$linker one.o -o exe
		agrees exe
	done
}

@test "Go's DWARF reads as in libdw" {
	need go
	GOCACHE=$BATS_RUN_TMPDIR/go go build -o exe "$CORES/dwarf/shapes.go"
	agrees exe exe 100
}

@test "Rust's DWARF reads as in libdw" {
	need rustc
	rustc -g -O -o exe "$CORES/dwarf/shapes.rs"
	# The standard library, which is most of the file, comes without variables.
	VARIABLES="[0-9]+" agrees exe exe 200
}

@test "the C library's debug file reads as in libdw" {
	id=$(readelf -n "$(gcc -print-file-name=libc.so.6)" | sed -n 's/.*Build ID: //p')
	file=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	agrees "$file" "$file" 100
}

@test "sections compressed with zlib, in GNU's older way and with zstd read as plain ones" {
	shapes gcc -g
	for format in zlib zlib-gnu zstd; do
		objcopy --compress-debug-sections=$format exe packed
		agrees packed exe
	done
}

@test "entries that dwz has moved to another file are followed there" {
	for flag in -q --dwarf-5; do
		shapes gcc -g
		crash ./exe
		cp exe twin
		dwz $flag -m "$PWD/common.debug" exe twin
		# libdw does not know DWARF 5's way to name that file.
		[[ $flag == --dwarf-5 ]] || agrees exe
		assert_inlined_frames
	done
}

@test "without dwz's file the lines remain, and a warning names it" {
	shapes gcc -g
	crash ./exe
	cp exe twin
	dwz -m common.debug exe twin
	rm common.debug
	walk core exe
	assert_lines dwarf/main.c poke main
	assert_warning common.debug
}

@test "split DWARF 4 and 5 reads the same from .dwo files and from a package" {
	# No packer in Debian 12 can take gcc's DWARF 5.
	shapes gcc -gdwarf-5 -gsplit-dwarf
	agrees exe
	need dwp
	for tools in "gcc 4 dwp" "clang 4 llvm-dwp" "clang 5 llvm-dwp"; do
		read -r compiler version packer <<<"$tools"
		rm -f ./*.dwp
		shapes "$compiler" -gdwarf-"$version" -gsplit-dwarf
		agrees exe
		cp exe packaged
		"$packer" shapes.dwo main.dwo -o packaged.dwp
		agrees packaged exe
		crash ./exe
		mv packaged.dwp exe.dwp
		rm ./*.dwo
		assert_inlined_frames
	done
}

@test "a .dwo of another build is not used, and a warning says so" {
	shapes gcc -g -gsplit-dwarf
	crash ./exe
	cp main.dwo shapes.dwo
	walk core exe
	assert_warning 'shapes.dwo.* is of another build'
	assert_field '[.threads[0].frames[] | select(.inlined and .module == "exe") | .function] | join(" ")' shared
	assert_field 'first(.threads[0].frames[] | select(.function == "run") | .file | test("shapes.cc$"))' true
}

@test "a broken unit costs only its own frames' lines, and a warning says so" {
	shapes gcc -g
	crash ./exe
	offset=$(readelf -SW exe | sed -n 's/.* \.debug_info  *PROGBITS  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')
	overwrite exe $((16#$offset)) '\xf0\xff\xff\x7f'
	walk core exe
	assert_warning 'the DWARF in .*exe is damaged'
	assert_field 'first(.threads[0].frames[] | select(.function == "run") | .line)' null
	assert_lines dwarf/main.c poke main
	assert_lines dwarf/shapes.h shared
}

@test "variables are sought in one unit, even if damage makes the units' ranges overlap" {
	tar -xf "$CORES/foreign/armeb-be32.tar.xz"
	# Both places are in .debug_abbrev.
	overwrite exe 0x6b4dc '\xff\xff'
	overwrite exe 0x6bf7a '\xa4'
	walk --full assert.core exe
	assert_field '[.threads[0].frames[].function | select(. == "check" or . == "main")] | join(" ")' "check main"
	assert_warning 'the DWARF in .*exe is damaged'
}
