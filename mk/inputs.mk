# Compressed cores, Apport's reports and the search for files.

# For b64_pton().
LDLIBS += -lresolv

TEST_PACKAGES += zstd xz-utils lz4 debuginfod dwz qemu-user
