# make check-runtimes-scripts [SCRIPT_VERSIONS='ruby=3.4 sid/amd64/perl=5.42']: see scripts/check-scripts.
# make check-script-moments [MOMENTS=200] [MOMENTS_FROM=--cores] stops Debian's at random moments.

TEST_PACKAGES += ruby perl php-cli lua5.3 lua5.4 luajit

SCRIPT_VERSIONS ?= ruby=3.1 ruby=3.2 ruby=3.3 ruby=3.4 ruby=4.0 \
	perl=5.20 perl=5.22 perl=5.26 perl=5.30 perl=5.32 bookworm/amd64/perl=5.36 trixie/amd64/perl=5.40 sid/amd64/perl=5.42 \
	perl=5.44 php=8.0 php=8.1 bookworm/amd64/php=8.2 trixie/amd64/php=8.4 php=8.5 lua=5.3 lua=5.4 luajit luajit-openresty \
	$(addprefix bookworm/arm64/,ruby=3.1 perl=5.36 php=8.2 lua=5.4)
MOMENTS ?= 200
sample_script = test/support/script_moments.py $(MOMENTS_FROM) $(BUILD)/corewalk test/cores/scripts/$1 $(MOMENTS)

.PHONY: check-runtimes-scripts check-script-moments

check-runtimes: check-runtimes-scripts

check-runtimes-scripts: $(PROGRAMS)
	BUILD=$(BUILD) test/run test/bats/scripts.bats
	BUILD=$(BUILD) scripts/check-scripts $(SCRIPT_VERSIONS)

check-script-moments: $(PROGRAMS)
	$(call sample_script,busy.rb) ruby --disable-gems
	$(call sample_script,busy.pl) perl
	$(call sample_script,busy.php) php -n
	$(call sample_script,busy.lua) lua5.3
	$(call sample_script,busy.lua) lua5.4
	$(call sample_script,busy.lua) luajit -joff
	$(call sample_script,busy.lua) luajit
