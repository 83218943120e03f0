# make check-runtimes-rust [RUST_VERSIONS=1.80] runs Rust's tests with compilers of conda-forge, between which the
# standard library changed the data of a panic or of a thread.

TEST_PACKAGES += rustc
RUST_VERSIONS ?= 1.72 1.80 1.85

.PHONY: check-runtimes-rust

check-runtimes: check-runtimes-rust

check-runtimes-rust: $(PROGRAMS)
	@set -e; for version in $(RUST_VERSIONS); do \
		echo "Rust $$version"; prefix=$$(scripts/script-toolchain rust=$$version); \
		RUSTC=$$prefix/bin/rustc BUILD=$(BUILD) test/run test/bats/rust.bats; \
	done
