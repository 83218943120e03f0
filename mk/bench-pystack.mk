# make bench-pystack: a Python crash, against pystack from conda-forge.

BENCH_PARTS += bench-pystack

.PHONY: bench-pystack

PYSTACK_BENCH = python3 -B bench/pystack.py $(BUILD)/corewalk $$(scripts/script-toolchain pystack)/bin/pystack

# The second run has a mount namespace of its own, in which neither tool sees a debug file.
bench-pystack: $(PROGRAMS)
	$(PYSTACK_BENCH) debug
	unshare --map-root-user --mount sh -c 'mount -t tmpfs none /usr/lib/debug && $(PYSTACK_BENCH) shipped'
