# make check-runtimes-v8 [NODE_VERSIONS=24] runs test/bats/javascript.bats for conda-forge's Node.js.
# make check-moments-v8 looks at a busy program of the Node.js on the PATH at random moments.

TEST_PACKAGES += nodejs

NODE_VERSIONS ?= 20 22 24 25 26
MOMENTS ?= 200
BUSY_NODE_OPTIONS ?= --opt --no-opt

.PHONY: check-runtimes-v8 check-moments-v8

check-runtimes: check-runtimes-v8

check-runtimes-v8: $(PROGRAMS)
	@set -e; for version in $(NODE_VERSIONS); do \
		echo "Node.js $$version"; prefix=$$(scripts/script-toolchain nodejs=$$version); \
		NODE=$$prefix/bin BUILD=$(BUILD) test/run test/bats/javascript.bats; \
	done

check-moments-v8: $(PROGRAMS)
	@set -e; mkdir -p $(BUILD)/moments; cd $(BUILD)/moments; for option in $(BUSY_NODE_OPTIONS); do \
		echo "node $$option"; $(CURDIR)/test/support/call_graph.py $(MOMENTS_FROM) $(abspath $(BUILD))/corewalk \
			$(CURDIR)/test/cores/javascript/busy.js $(MOMENTS) node $$option $(CURDIR)/test/cores/javascript/busy.js; \
	done
