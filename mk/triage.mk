# The tests of corewalk-group and of the export formats.
# make check-sentry also hands the Sentry format to Sentry's own parser, sentry-cli, which it installs with npm.

TEST_PACKAGES += parallel time

SENTRY_CLI_PACKAGE = @sentry/cli-linux-$(if $(filter aarch64,$(shell uname -m)),arm64,x64)

.PHONY: check-sentry

check-sentry:
	npm install --prefix $(BUILD)/npm --ignore-scripts --no-audit --no-fund --no-save $(SENTRY_CLI_PACKAGE)@3.8.0
	SENTRY_CLI=$(abspath $(BUILD))/npm/node_modules/$(SENTRY_CLI_PACKAGE)/bin/sentry-cli \
		$(MAKE) check TESTS=test/bats/formats.bats
