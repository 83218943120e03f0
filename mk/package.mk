# make dist       the source of the last commit as build/corewalk-VERSION.tar.gz
# make deb        Debian's packages, built from that in build/deb
# make check-deb  runs lintian on them, and installs them in a fresh Debian; needs root and the network

PACKAGING_PACKAGES = git dpkg-dev debhelper build-essential
VERSION := $(shell sed -n 's/.*PROGRAM_VERSION "\(.*\)"/\1/p' cmd/program.h)
DIST = corewalk-$(VERSION)

.PHONY: dist deb check-deb

# An unpacked tarball is no repository, and holds nothing but the source and what was built.
dist:
	@mkdir -p $(BUILD)
	if [ -e .git ]; then git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD; \
	else tar --exclude=./build --exclude=./$(BUILD) --transform 's,^\.,$(DIST),S' -czf $(BUILD)/$(DIST).tar.gz .; fi

deb: dist
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(PACKAGING_PACKAGES))
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar -C $(BUILD)/deb -xzf $(BUILD)/$(DIST).tar.gz
	cd $(BUILD)/deb/$(DIST) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CFLAGS dpkg-buildpackage --no-sign
	@ls $(BUILD)/deb/*.deb

check-deb: deb
	@scripts/install-packages lintian debootstrap
	lintian --fail-on error $(BUILD)/deb/*.changes
	test/install-debs $(BUILD)/deb
