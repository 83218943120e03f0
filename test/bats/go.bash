# shellcheck shell=bash
# For the tests of Go programs. GO names another toolchain; see mk/runtime-go.mk for versions and architectures.

export GOTRACEBACK=crash GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false GOCACHE=${GOCACHE:-$ROOT/build/go-cache}

go_build() {
	"${GO:-go}" build -ldflags='-s -w' -o "$PWD/exe" "$@"
}

# go_crash WAY: crashes ./exe, or the file's, under the emulator that QEMU names if there is one.
go_crash() {
	[[ -e exe ]] || cp "$BATS_FILE_TMPDIR/exe" .
	if [[ ${QEMU:-} ]]; then
		# The filter keeps the emulator's own core small.
		(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && "$QEMU" ./exe "$1") >log 2>&1 || true
		mv qemu_*.core core
	else
		crash ./exe "$1"
	fi
}

# die WAY: does that, and walks its core.
die() {
	go_crash "$1"
	walk --no-fold core exe
	rm core*
}
