# make check-runtimes-python [PYTHONS='3.12 3.14t arm64']: see scripts/check-python.

TEST_PACKAGES += python3 python3-dbg zstd
CI_PACKAGES += qemu-user

PYTHONS ?= 3.8 3.9 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15 arm64

.PHONY: check-runtimes-python

check-runtimes: check-runtimes-python

check-runtimes-python: $(PROGRAMS) $(BUILD)/test/tools/python-lines
	BUILD=$(BUILD) scripts/check-python $(PYTHONS)
