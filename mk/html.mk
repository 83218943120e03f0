# The tests of the HTML pages.
TEST_PACKAGES += chromium
