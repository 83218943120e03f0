# The differential tests of the DWARF reader. Those of Go and Rust are skipped without their compilers.

TEST_PACKAGES += dwz llvm
