#!/usr/bin/env bats
# Both kinds of page, as Chromium shows them. The browser's driver fails if a page fetches anything.

load helpers

MARKUP='</script><img src=x onerror=document.title=1>'
SHOWN='print:[...document.querySelectorAll("details")].filter(item => !item.hidden).length'
OPEN='print:document.querySelectorAll("details[open]").length'
SIDEWAYS='print:document.documentElement.scrollWidth > innerWidth'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build g++ text/exports.cc -O0 -pthread -o plain
	objcopy --redefine-sym "shown_as_markup=$MARKUP" plain exe
}

# browse STEP...: on ./page.html.
browse() {
	need chromium
	run -0 "$ROOT/test/support/browser.py" page.html "$@"
}

# bugs COUNT: so many reports, each of another bug, with 30 frames.
bugs() {
	awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) {
		printf "{\"core\":{\"path\":\"/var/crash/core.%d\"},\"crash\":{\"kind\":\"null-dereference\",\"signature\":\"%016x\",", i, i
		printf "\"summary\":\"null pointer dereference at 0x8 in ledger::account::settle%d at account.cc:120\"},\"threads\":[{\"frames\":[", i
		for (j = 0; j < 30; j++)
			printf "%s{\"function\":\"ledger::step%d\",\"file\":\"/src/ledger/account.cc\",\"line\":%d}", j ? "," : "", j, j + 1
		print "]}]}" } }'
}

@test "a function whose name is markup shows as text on both pages" {
	crash "$BATS_FILE_TMPDIR/exe" null
	for command in 'corewalk --format=html core' 'corewalk --json core | corewalk-group --html'; do
		eval "$command" >page.html
		browse print:document.images.length 'print:document.title == 1' 'print:document.querySelector("li b, pre").innerText'
		assert_line -n 0 0
		assert_line -n 1 false
		assert_line -n 2 --partial "$MARKUP"
	done
}

@test "threads can be searched, folded and reached by the graph's links, also by keyboard" {
	build gcc locks.c -O0 -g -pthread
	crash ./exe 2
	read -r first _ <<<"$(logged ring)"
	corewalk --format=html --no-fold core >page.html
	browse "$SHOWN" type:/transfer "$SHOWN" key:Tab key:Tab key:Enter "$OPEN" "click:svg a[href='#t$first']" \
		'print:[...document.querySelectorAll("details[open]")].map(item => item.id).join()' "click:#t$first summary" "$OPEN" \
		'print:document.querySelectorAll("svg path.bad").length' size:360x700 "$SIDEWAYS"
	assert_output "$(printf '%s\n' 4 3 0 "t$first" 0 2 false)"
}

@test "without scripts the cause, the source and the stack show, and in the dark the text is light" {
	build gcc chain.c -O0 -g
	crash ./exe
	corewalk --format=html --source --print "value + 1000" core >page.html
	walk core
	browse no-scripts dark 'print:document.querySelector("h1").innerText' 'print:document.querySelector("nav").checkVisibility()' \
		'print:document.querySelector("#origin").checkVisibility()' 'print:getComputedStyle(document.body).color.match(/\d+/)[0] > 200' \
		'print:document.querySelector("mark").innerText' 'print:document.querySelector("#details + details").innerText'
	assert_line --regexp '^ +value [+] 1000 = 10[0-9][0-9] '
	assert_line -n 0 "$(field .crash.summary)"
	assert_equal "${lines[*]:1:3}" 'false true true'
	assert_line -n 4 --regexp "^ *$(marked chain.c store) .*@store"
}

@test "the page of bugs has counts, times and a stack, and can be searched" {
	mkdir -p store/20240102T030400Z-exe-1 store/20250607T080900Z-exe-2 store/other
	bugs 1 | tee store/20240102T030400Z-exe-1/report.json >store/20250607T080900Z-exe-2/report.json
	bugs 2 | tail -n 1 | jq -S . >store/other/report.json
	touch -d '2023-11-14 22:13 UTC' store/other/report.json
	corewalk-group --html store >page.html
	browse 'print:document.querySelector("main").innerText' type:/settle1 "$SHOWN" size:360x700 "$SIDEWAYS"
	assert_line '2 bugs in 3 reports'
	assert_line --regexp '^2×.*settle0 '
	assert_line --partial 'first seen 2024-01-02 03:04, last 2025-06-07 08:09'
	assert_line --partial 'first seen 2023-11-14 22:13, last 2023-11-14 22:13'
	assert_equal "$(grep -cx 'ledger::step29  at /src/ledger/account.cc:30' <<<"$output")" 2
	assert_equal "${lines[*]: -2}" '1 false'
}

@test "2,000 threads with different stacks, or 10,000 bugs, are all on a page of less than 5 MB" {
	crash "$BATS_FILE_TMPDIR/exe" null 2000
	corewalk --format=html core >threads.html
	bugs 10000 | corewalk-group --html >bugs.html
	assert_equal "$(grep -c '^<details' threads.html) $(grep -c '<details.*ledger::step0' bugs.html)" '2001 10000'
	assert_equal "$(find . -name '*.html' -size -5000000c | grep -c '')" 2
}
