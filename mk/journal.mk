# corewalk-journal's library and unit, and make check-journal, which runs it under Debian's systemd in QEMU.

BUILD_PACKAGES += libsystemd-dev
CI_PACKAGES += systemd
INSTALLED += etc/corewalk-journal.service:share/corewalk/corewalk-journal.service

$(BUILD)/corewalk-journal: LIBS += -lsystemd

.PHONY: check-journal

check-journal: $(PROGRAMS)
	BUILD=$(BUILD) test/guest/run-journal
