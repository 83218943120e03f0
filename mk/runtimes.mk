# make check-go-ports [GO_PORTS=arm64:qemu-aarch64] runs Go's tests for other architectures. Each is Go's name
# for it and its emulator, if it needs one.

TEST_PACKAGES += golang-go libunwind-dev python3-dbg
CI_PACKAGES += qemu-user

GO_PORTS ?= arm64:qemu-aarch64 arm:qemu-arm ppc64le:qemu-ppc64le s390x:qemu-s390x 386:

.PHONY: check-go-ports

check-go-ports: $(PROGRAMS)
	@set -e; for port in $(GO_PORTS); do \
		echo "$${port%:*}"; GOARCH=$${port%:*} QEMU=$${port#*:} BUILD=$(BUILD) test/run test/bats/go.bats test/bats/goroutines.bats; \
	done
