#!/usr/bin/env bats
# The threads of Go programs, without symbols or DWARF.

load helpers
load go

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	CGO_ENABLED=0 go_build "$CORES/goroutines.go"
}

# assert_stack PATTERN: the functions of the first thread, which is complete, match it.
assert_stack() {
	assert_regex "$(functions)" "$1"
	assert_field '.threads[0].complete' true
}

WORKER='main\.\(\*ledger\)\.apply\^? main\.worker main\.main\.(func|gowrap)1 runtime\.goexit$'

assert_fault() {
	assert_stack "runtime.sigtramp .* runtime.gopanic .* runtime.sigpanic main.store\\^ main.post $WORKER"
	assert_lines goroutines.go main.store main.post main.worker
	assert_field '.threads[0].frames[] | select(.function == "main.(*ledger).apply") | .line' "$(marked goroutines.go fault)"
	assert_field '.threads[0].frames[] | select(.function == "main.post") | .method' go
}

@test "a fault in a leaf is found behind the signal handler and sigpanic, with lines and inlined calls" {
	die fault
	assert_fault
}

@test "a position-independent program has the same stack" {
	[[ ! ${GOARCH:-} ]] || skip "most architectures need a C toolchain for this"
	CGO_ENABLED=0 go_build -buildmode=pie "$CORES/goroutines.go"
	die fault
	assert_fault
}

@test "a stack overflow leads from morestack back to the goroutine" {
	die overflow
	assert_stack "runtime.newstack runtime.morestack (main.descend )+$WORKER"
}

@test "a fatal error leads from systemstack back to the goroutine" {
	die fatal
	assert_stack "runtime.systemstack runtime.fatalthrow .* main.release $WORKER"
	assert_lines goroutines.go main.release
}

@test "calls between Go and C are followed from stack to stack" {
	[[ ! ${GOARCH:-} ]] || skip "this needs a C toolchain"
	cp "$CORES"/cgo/* .
	CGO_ENABLED=1 CGO_CFLAGS='-O0 -g' "${GO:-go}" build -buildmode=pie -o exe
	die abort
	assert_field '[.threads[0].frames[].function // "" | select(test("^(relay|enter|main\\..n|main.main)"))] | join(" ")' \
		'relay main.enter enter relay main.enter enter relay main.main'
	assert_lines cgo/main.go main.enter main.main
	assert_field '.threads[0].frames[-1].function' runtime.goexit
}

@test "a goroutine that is parked in a callback from C has the Go frames on both sides" {
	[[ ! ${GOARCH:-} ]] || skip "this needs a C toolchain"
	cp "$CORES"/cgo/* .
	CGO_ENABLED=1 CGO_CFLAGS='-O0 -g' "${GO:-go}" build -buildmode=pie -o exe
	die park
	assert_field '.tasks[] | select(.state == "select (no cases)") | [.frames[].function | select(test("^main.(enter|main)$"))] | join(" ")' \
		'main.enter main.main'
	# The other goroutine's abort in C came first, whichever thread the runtime ended the process from.
	assert_field '.crash | "\(.kind) \(.function)"' 'abort relay'
}

@test "a thread that has just been cloned has no caller, and its maker has" {
	[[ ! ${GOARCH:-} && $(uname -m) == x86_64 ]] || skip "this reads the result of clone from rax"
	cp "$BATS_FILE_TMPDIR/exe" .
	# shellcheck disable=SC2016
	timeout 60 gdb -nx -q -batch -iex 'set auto-load off' -ex 'catch syscall clone' -ex 'run fault' -ex continue \
		-ex 'gcore core' ./exe >log 2>&1
	walk --registers core exe
	local in_clone='.threads[] | select(.frames[0].function == "runtime.clone")'
	assert_field "[$in_clone | select(.registers.rax != \"0x0\") | any(.frames[]; .function == \"runtime.newosproc\")] | any" true
	assert_field "[$in_clone | select(.registers.rax == \"0x0\") | .complete and (.frames | length) == 1] | all" true
}
