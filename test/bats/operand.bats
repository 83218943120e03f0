#!/usr/bin/env bats
# crash.operand, --maps, --env, --disassemble, and what registers point at.

load helpers

# assert_operand WAY OPERAND DETAILS
assert_operand() {
	crash ./exe "$1"
	walk core
	assert_field '"\(.crash.operand); \(.crash.summary | split(": ")[1])"' "$2; $3"
}

@test "the access is spelled as in the source, and the summary names the null pointer" {
	for compiler in gcc clang; do
		for level in -O0 -O2; do
			echo $compiler $level
			build $compiler values/operands.c -g $level
			assert_operand chain "order->customer->home->zip" "order->customer->home is null"
			assert_operand store "order->customer->home->flat.rooms[2]" "order->customer->home is null"
			assert_operand argument "order->id" "order is null"
			assert_operand global "absent->id" "absent is null"
			assert_operand element "order->prices[3]" "order->prices is null"
			assert_operand overlaid null "order->customer->home is null"
		done
	done
}

@test "the access is spelled alike from every form of DWARF" {
	for options in 'gcc -gdwarf-2' 'gcc -gdwarf-4' 'clang -gdwarf-4' 'gcc -g -gz' \
		'gcc -gdwarf-4 -gsplit-dwarf' 'gcc -gdwarf-5 -gsplit-dwarf' 'gcc -gdwarf-4 -fdebug-types-section' \
		'gcc -g -gvariable-location-views=incompat5' 'g++ -g'; do
		echo "$options"
		read -ra words <<<"$options"
		build "${words[0]}" values/operands.c -O2 "${words[@]:1}"
		assert_operand store "order->customer->home->flat.rooms[2]" "order->customer->home is null"
		assert_operand argument "order->id" "order is null"
		assert_operand global "absent->id" "absent is null"
	done
}

@test "bit fields, tables and virtual bases beside a member do not change its name" {
	for options in 'g++ -gdwarf-3' 'g++ -gdwarf-5' 'clang++ -gdwarf-5'; do
		echo "$options"
		read -ra words <<<"$options"
		build "${words[0]}" values/layouts.cc -O2 "${words[@]:1}"
		assert_operand flagged "cell->weight" "cell is null"
		assert_operand table "cell->grid[1][2]" "cell is null"
		assert_operand derived "leaf->own" "leaf is null"
		assert_operand scoped "store::current->weight" "store::current is null"
	done
}

@test "a static member keeps the name of its class, also under link-time optimization" {
	for optimization in -fno-lto -flto; do
		build g++ values/layouts.cc -g -O2 "$optimization"
		assert_operand member "Shelf::top->weight" "Shelf::top is null"
	done
}

@test "a pointer that is text or poison is called so, with or without DWARF" {
	[[ $(uname -m) == x86_64 ]] || skip "the values are those of a 64-bit, little-endian machine"
	build gcc values/operands.c -g -O2
	assert_operand text "order->customer->home->zip" 'order->customer->home is 0x776f6c667265764f, the text "Overflow"'
	assert_operand poison "order->customer->home->zip" \
		"order->customer->home is 0xfefefefefefefefe, the pattern of gcc's -ftrivial-auto-var-init"
	build gcc values/operands.c -O2
	assert_operand text null 'the pointer is the text "Overflow"'
	assert_operand chain null null
}

@test "where two ways meet before the access, the nearer one is not taken for the true one" {
	[[ $(uname -m) == x86_64 ]] || skip "the function is written in x86's assembler"
	build gcc values/operands.c -g -O2
	assert_operand joined null null
}

@test "the operand on other architectures" {
	for name in ppc64le riscv64; do
		mkdir $name
		tar -xf "$CORES/foreign/$name.tar.xz" -C $name
		walk $name/chain.core $name/exe
		assert_field .crash.operand "*null_pointer"
	done
}

@test "--maps lists every mapping, and marks the stack" {
	build gcc values/operands.c -g
	crash ./exe chain
	walk --maps -P '&known' core
	assert_field '[.maps[] | select(.path == env.PWD + "/exe" and .permissions == "r-x")] | length' 1
	assert_field '[.maps[] | select(.name // "" | startswith("stack")) | .name] | join(",")' "stack of $(field .crash.tid)"
	assert_field '.maps | length' "$(readelf -lW core | grep -c ' LOAD ')"
}

@test "only --env prints the environment" {
	build gcc values/operands.c -g -static
	SECRET_TOKEN='hunter two' crash ./exe chain
	walk --env core
	assert_field '.environment | index("SECRET_TOKEN=hunter two") != null' true
	strip exe
	walk --env core
	assert_field '.environment | index("SECRET_TOKEN=hunter two") != null' true
	run corewalk --full --heap core
	refute_output --partial hunter
}

@test "--disassemble shows objdump's instructions around the fault" {
	build gcc values/operands.c -g -no-pie
	crash ./exe chain
	walk --disassemble core
	assert_field '[.disassembly[] | select(.current) | .address] == [.threads[0].frames[0].pc]' true
	objdump -dw exe | awk -F'\t' '{gsub(/[ :]/, ""); print "0x" $1, $2}' >listing
	field '.disassembly[] | "\(.address) \(.bytes)"' >shown
	(($(wc -l <shown) >= 9))
	run -1 grep -vxFf listing shown
	walk --disassemble --frame 1 core
	assert_regex "$(field '.disassembly[] | select(.current) | .text')" '^(call|bl|bctrl|jalr|basr)'
}

@test "--disassemble on other architectures" {
	for name in aarch64 aarch64_be arm armeb armeb-be32 i386 ppc64le s390x sparc64; do
		mkdir $name
		tar -xf "$CORES/foreign/$name.tar.xz" -C $name
		walk --disassemble $name/chain.core $name/exe
		assert_regex "$(field '.disassembly[] | select(.current) | .text')" '^(st|mov|mvhi)'
	done
}

@test "--registers says what they point at" {
	[[ $(uname -m) == x86_64 ]] || skip "the registers are x86_64's"
	build gcc values/operands.c -g -O2
	crash ./exe text
	walk --registers core
	assert_field '.threads[0].register_targets | [.rdi, .rsp, .rax, .rip[:7]] | join(" ")' \
		'<the_order> stack the text "Overflow" <chain+'
}

@test "an address whose bytes are printable is not shown as text" {
	[[ $(uname -m) == x86_64 ]] || skip "the registers are x86_64's"
	build gcc values/spelled.c -g
	crash ./exe
	walk --registers core
	assert_field '.threads[0].register_targets | "\(.rdi), \(.rsi)"' '<address>, <text> "BBBBBB"'
}
