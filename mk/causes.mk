# musl has no unwind tables, and its checks end a process in ways of their own.
TEST_PACKAGES += musl-tools
