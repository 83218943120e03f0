# What the tests of unusual stacks and modules run.

TEST_PACKAGES += libboost-context-dev gnat valgrind musl-tools lld
CI_PACKAGES += gfortran
