# The tests assemble and link IA-64 code, and unpack stored cores.

TEST_PACKAGES += binutils-ia64-linux-gnu xz-utils
