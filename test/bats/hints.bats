#!/usr/bin/env bats
# How units are found: .gdb_index and .debug_names, and the second thread.

load helpers

# program COMPILER FLAG...: builds ./exe from three units.
program() {
	echo 'struct Pair { int left, right; } pair = {3, 4}; int one(void) { return pair.left; }' >one.c
	echo 'struct Cell { long held; } cell = {7}; int two(volatile int *place) { return *place + cell.held; }' >two.c
	echo 'int one(void), two(volatile int *); int main(void) { return one() + two(0); }' >main.c
	"$@" -g -rdynamic main.c one.c two.c -o exe
}

assert_names() {
	run -0 "$BUILD/test/tools/hinted_units" exe Cell pair absent cell PAIR main
	assert_output "$(printf '%s\n' two.c one.c '' two.c '' main.c)"
}

assert_addresses() {
	run -0 "$BUILD/test/tools/hinted_units" exe "0x$(nm exe | sed -n 's/ T two$//p')" "0x$(nm exe | sed -n 's/ T one$//p')"
	assert_output "$(printf '%s\n' two.c one.c)"
}

assert_report() {
	walk --print '*(struct Pair *)&pair' core exe
	assert_field '[.threads[0].frames[:2][].file | sub(".*/"; "")] | join(" ")' "two.c main.c"
	grep -q 'left = 3, right = 4' report.json
}

@test "the .gdb_index of lld and of gdb gives units by name and by address" {
	program clang -ggnu-pubnames -fuse-ld=lld -Wl,--gdb-index
	assert_names
	assert_addresses
	crash ./exe
	assert_report
	program gcc
	gdb-add-index exe
	assert_names
	assert_addresses
}

@test "clang's .debug_names gives units by name, with an index for each unit or one for all" {
	for flag in -gdwarf64 -flto -gz; do
		program clang -gdwarf-5 -gpubnames -fuse-ld=lld $flag
		assert_names
	done
	crash ./exe
	assert_report
}

@test "an index that points to the wrong units changes nothing" {
	program clang -ggnu-pubnames -fuse-ld=lld -Wl,--gdb-index
	crash ./exe
	python3 - <<-'END'
		import struct
		from pathlib import Path
		import subprocess
		subprocess.run(["objcopy", "--dump-section", ".gdb_index=index", "exe", "copy"], check=True)
		index, exe = Path("index").read_bytes(), Path("exe").read_bytes()
		start, end = struct.unpack_from("<II", index, 4)
		turned = index[:start] + index[start + 16:end] + index[start:start + 16] + index[end:]
		Path("exe").write_bytes(exe.replace(index, turned))
	END
	run -0 "$BUILD/test/tools/hinted_units" exe Cell
	assert_output main.c
	assert_report
}

# chain: writes 40 units, in which stepN calls the next from an inlined function on line 2, and the last one faults.
chain() {
	local i
	for ((i = 0; i < 40; i++)); do
		printf '%s\n' "int step$((i + 1))(void);" \
			"static inline __attribute__((always_inline)) int relay$i(void) { return step$((i + 1))(); }" \
			"int step$i(void) { return relay$i() + 1; }" >"unit$i.c"
	done
	echo 'int step0(void); int step40(void) { return *(volatile int *)0; } int main(void) { return step0(); }' >main.c
}

@test "frames in many units, which two threads index, have their inlined calls" {
	chain
	gcc -g -w unit*.c main.c -o exe
	crash ./exe
	walk core exe
	assert_field '[.threads[0].frames[] | select(.file // "" | test("unit[0-9]+.c$")) | "\(.function):\(.line)"] | join(" ")' \
		"$(for ((i = 39; i >= 0; i--)); do echo "relay$i:2 step$i:3"; done | xargs)"
}
