# make check-runtimes: crashes a program under every supported version of each runtime, and compares the frames with
# the runtime's own traceback. The versions come from conda-forge and Debian. Each mk/runtime-NAME.mk adds its part.

.PHONY: check-runtimes

check-runtimes:
