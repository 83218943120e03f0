#!/usr/bin/env bats
# Go programs, without symbols or DWARF. GO names another toolchain; see mk/runtimes.mk for other architectures.

load helpers

export GOTRACEBACK=crash GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false GOCACHE=$ROOT/build/go-cache

go_build() {
	"${GO:-go}" build -ldflags='-s -w' -o "$PWD/exe" "$@"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	CGO_ENABLED=0 go_build "$CORES/goroutines.go"
}

# die WAY: crashes ./exe, under the emulator that QEMU names if there is one, and walks its core.
die() {
	[[ -e exe ]] || cp "$BATS_FILE_TMPDIR/exe" .
	if [[ ${QEMU:-} ]]; then
		# The filter keeps the emulator's own core small.
		(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && "$QEMU" ./exe "$1") >log 2>&1 || true
		mv qemu_*.core core
	else
		crash ./exe "$1"
	fi
	walk --no-fold core exe
	rm core*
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
