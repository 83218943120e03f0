# Installing Debian's packages. A tool that only tests need is left out if the release lacks it, and its tests are
# skipped. `make deps demo` installs none of those but gdb, which writes the core where the kernel would not.

.PHONY: deps ci-deps

deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES)) \
		--optional $(if $(filter-out deps demo,$(MAKECMDGOALS))$(filter-out $(MAKECMDGOALS),demo),$(sort $(TEST_PACKAGES)),gdb)

ci-deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(CI_PACKAGES)) --optional $(sort $(TEST_PACKAGES))
