# make check-runtimes-go [GO_VERSIONS='1.22 sid/1.27'] runs Go's tests with each toolchain of conda-forge or of a Debian
# suite, and with the installed one for arm64 under qemu-user. Each compiles the runtime once, into build/go-cache.
# make bench-go compares with dlv, and lists a million goroutines.

GO_VERSIONS ?= 1.18 1.19 1.20 1.21 1.22 1.23 1.24 1.25 1.26 sid/1.27
BENCH_PARTS += bench-go

.PHONY: check-runtimes-go bench-go

check-runtimes: check-runtimes-go

check-runtimes-go: $(PROGRAMS)
	@set -e; for version in $(GO_VERSIONS); do \
		echo "Go $$version"; number=$${version#*/}; \
		case $$version in \
		*/*) prefix=$$(scripts/debian-toolchain $${version%/*} amd64 golang-$$number-go)/usr/lib/go-$$number ;; \
		*) prefix=$$(scripts/script-toolchain go-nocgo=$$version) ;; \
		esac; \
		GO=$$prefix/bin/go BUILD=$(BUILD) test/run test/bats/goroutines.bats; \
	done
	@echo "Go arm64"
	GOARCH=arm64 QEMU=qemu-aarch64 BUILD=$(BUILD) test/run test/bats/goroutines.bats

bench-go: $(PROGRAMS) $(BUILD)/bench-measure
	prefix=$$(scripts/script-toolchain delve) && go=$$(scripts/script-toolchain go-nocgo=1.26) && \
		python3 -B bench/goroutines.py $(BUILD)/corewalk $(BUILD)/bench-measure $$prefix/bin/dlv $$go/bin/go
