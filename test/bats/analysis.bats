#!/usr/bin/env bats
# Code analysis against the truth: the calls that a running program makes, and the tables of compilers.

load helpers

NO_TABLES=(-fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer -fstack-clash-protection
	-Xlinker --no-ld-generated-unwind-info)

assert_true_at_each_step() {
	[[ $(uname -m) == x86_64 ]] || skip "the program is for x86_64"
	build "$1" stepped.c "${NO_TABLES[@]}" "${@:2}"
	run -0 "$BUILD/test/tools/single-step" ./exe
	assert_output --regexp '^[3-9][0-9]{2} cores, [3-9][0-9]{2} true stacks$'
}

@test "a program without tables or frame pointers has its true stack at each instruction" {
	assert_true_at_each_step gcc -O2
	readelf -s exe | grep -q with_cold_part.cold
}

@test "so has a stripped one" {
	assert_true_at_each_step gcc -O2 -s
}

@test "so has one from clang" {
	assert_true_at_each_step clang -O2 -s
}

@test "frames of every shape agree with clang's tables on each architecture, with bounds and without" {
	local target level probes
	for target in x86_64 i686 aarch64 armv7a thumbv7a powerpc64le riscv64; do
		[[ $target == *v7a ]] && target+=-linux-gnueabihf || target+=-linux-gnu
		# On PowerPC they leave only the back chain, which the measure cannot compare with a distance from sp.
		[[ $target == powerpc* ]] && probes=() || probes=(-fstack-clash-protection)
		for level in -O0 -O2 -Oz; do
			build clang shapes.c --target="$target" "$level" -g -fasynchronous-unwind-tables -fPIC -shared \
				-nostdlib -fuse-ld=lld -mno-relax -mno-outline "${probes[@]}" -w
			echo "$target $level"
			# clang 19 puts one case of a jump table behind a call that is not known never to return, with another
			# sp that is as well aligned. Nothing in the code tells the two ways to it apart.
			[[ "$target $level $(clang -dumpversion)" == "i686-linux-gnu -O"[2z]" 19."* ]] && wrong=3 || wrong=0
			run -0 "$BUILD/test/tools/analysis-accuracy" --verbose --agree $((100 - wrong)) exe
			run -0 "$BUILD/test/tools/analysis-accuracy" --verbose --without-bounds --agree 90 --wrong "$wrong" exe
		done
	done
}

@test "a sample of the C library agrees with its tables at every instruction" {
	run -0 "$BUILD/test/tools/analysis-accuracy" --every-instruction --stride 10 --agree 99 \
		"$(realpath "$(gcc -print-file-name=libc.so.6)")"
}

@test "the measure fails on tables that misstate a frame" {
	[[ $(uname -m) == x86_64 ]] || skip "the code is for x86_64"
	gcc -shared -nostdlib -x assembler - -o exe <<-'END'
		.cfi_startproc
		push %rbx
		.cfi_adjust_cfa_offset 16
		call *%rax
		pop %rbx
		ret
		.cfi_endproc
	END
	run -1 "$BUILD/test/tools/analysis-accuracy" --wrong 50 exe
	assert_output --partial '1 calls, 0.000% agree'
}

@test "a callee that returns only from an exception handler is not taken for one that never returns" {
	g++ -O1 -x c++ - -o exe <<-'END'
		__attribute__((noipa)) void catches() { try { throw 1; } catch (int) {} }
		__attribute__((noipa)) void dies() { catches(); __builtin_trap(); }
		int main() { dies(); return 1; }
	END
	crash ./exe
	walk --unwind code-analysis core
	assert_functions "dies main"
}
