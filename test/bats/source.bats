#!/usr/bin/env bats
# --source: finding the file, and telling whether it is the one that was compiled.

load helpers

# compile COMPILER: builds old/src/chain.c into ./exe, and crashes that.
compile() {
	mkdir -p old/src
	cp "$CORES/chain.c" old/src
	"$1" -g -O2 -I"$CORES" "$PWD/old/src/chain.c" -o exe
	crash ./exe
}

# assert_source FILE: the report shows the lines around the store, as read from that file.
assert_source() {
	local line
	line=$(marked chain.c store)
	assert_field .crash.source.file "$1"
	assert_field '.crash.source | [.first_line, .line] | join(" ")' "$((line - 5)) $line"
	assert_field '.crash.source.lines[]' "$(sed -n "$((line - 5)),$((line + 5))p" "$CORES/chain.c" | expand)"
	assert_field '.warnings | length' 0
}

assert_no_source() {
	assert_field .crash.source null
	assert_warning "$1"
}

@test "the lines around the blamed one are shown with tabs as spaces, and text marks that one" {
	compile gcc
	walk --source core exe
	assert_source "$PWD/old/src/chain.c"
	run corewalk --source core exe
	assert_line --regexp "^> +$(marked chain.c store) {10}\*null_pointer = value;"
}

@test "a moved tree is found beside the executable, the core or the working directory" {
	compile gcc
	mkdir -p new/build cores
	mv old/src new/
	mv exe new/build/
	mv core cores/
	echo 'another file of that name' >chain.c
	walk --source cores/core new/build/exe
	assert_source new/build/../src/chain.c

	mv new/src cores/
	walk --source cores/core new/build/exe
	assert_source cores/src/chain.c

	mv cores/src .
	walk --source cores/core new/build/exe
	assert_source src/chain.c
}

@test "a missing file gives a warning that names it, and the stack all the same" {
	compile gcc
	rm -r old
	walk --source core exe
	assert_equal "$status" 0
	assert_no_source "$PWD/old/src/chain.c is missing"
}

@test "an edited file is refused where DWARF has its MD5" {
	compile clang
	walk --source core exe
	assert_source "$PWD/old/src/chain.c"
	sed -i '1i /* one more line */' old/src/chain.c
	walk --source core exe
	assert_no_source 'its MD5 differs'
}

@test "a file that ends before the line, one in UTF-16 and a FIFO are refused, each with its cause" {
	compile gcc
	head -3 "$CORES/chain.c" >old/src/chain.c
	walk --source core exe
	assert_no_source "it has no line $(marked chain.c store)"

	iconv -t UTF-16 "$CORES/chain.c" >old/src/chain.c
	walk --source core exe
	assert_no_source UTF-16

	rm old/src/chain.c
	mkfifo old/src/chain.c
	walk --source core exe
	assert_no_source 'not a regular file'
}

@test "a checkout with CRLF and a byte order mark reads as the file that was compiled" {
	compile clang
	sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' old/src/chain.c
	walk --source core exe
	assert_source "$PWD/old/src/chain.c"
}

@test "under a sysroot the file is read from there, and not from the host" {
	compile gcc
	mkdir -p run "root/$PWD"
	mv core exe run/
	local top=$PWD
	cd run
	walk --source --sysroot ../root core exe
	assert_no_source 'chain.c is missing'

	mv ../old "../root/$top/"
	walk --source --sysroot ../root core exe
	assert_field .crash.source.file "$top/old/src/chain.c"
}
