# Installing Debian's packages.

.PHONY: deps ci-deps

deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES))

ci-deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(TEST_PACKAGES) $(CI_PACKAGES))
