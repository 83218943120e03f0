# musl has no unwind tables, and its checks end a process in ways of their own.
TEST_PACKAGES += musl-tools
# The runtime of clang's sanitizers, and a language whose library aborts for the program.
TEST_PACKAGES += libclang-rt-dev gfortran
