# make install and make uninstall, with PREFIX and DESTDIR.
# INSTALLED lists SOURCE:TARGET pairs, each target relative to PREFIX. What goes to bin/ is executable.

INSTALLED += $(foreach program,$(PROGRAMS),$(program):bin/$(notdir $(program)))
INSTALLED += $(foreach page,$(wildcard man/*.[1-8]),$(page):share/man/man$(subst .,,$(suffix $(page)))/$(notdir $(page)))
INSTALLED += report/corewalk.schema.json:share/corewalk/corewalk.schema.json
INSTALLED += completion/corewalk.bash:share/bash-completion/completions/corewalk
INSTALLED += completion/corewalk.bash:share/bash-completion/completions/corewalk-group
INSTALLED += completion/corewalk.bash:share/bash-completion/completions/corewalk-hook
INSTALLED += completion/_corewalk:share/zsh/$(ZSH_FOLDER)/_corewalk
INSTALLED += etc/corewalk-hook.conf:share/corewalk/corewalk-hook.conf
INSTALLED += etc/60-corewalk-hook.conf:share/corewalk/60-corewalk-hook.conf

ZSH_FOLDER ?= site-functions

.PHONY: install uninstall

install: all
	@set -e; for pair in $(INSTALLED); do \
		case $${pair#*:} in bin/*) mode=755 ;; *) mode=644 ;; esac; \
		install -v -D -m $$mode "$${pair%%:*}" "$(DESTDIR)$(PREFIX)/$${pair#*:}"; \
	done

uninstall:
	@set -e; for pair in $(INSTALLED); do rm -v -f "$(DESTDIR)$(PREFIX)/$${pair#*:}"; done
	@[ ! -d "$(DESTDIR)$(PREFIX)/share/corewalk" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(PREFIX)/share/corewalk"
