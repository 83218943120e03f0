# make check-runtimes-hotspot [JDK_VERSIONS=21] runs test/bats/java.bats with every collector, for Debian's JDK and
# conda-forge's. make check-moments-hotspot looks at a busy JVM at random moments. make check-java-ports runs Debian's
# arm64 JVM under qemu-user. make bench-hotspot compares with jhsdb.

TEST_PACKAGES += default-jdk-headless
BENCH_PARTS += bench-hotspot

JDK_VERSIONS ?= 11 21 25
MOMENTS ?= 200
BUSY_JAVA_OPTIONS ?= -XX:+TieredCompilation -Xint -XX:TieredStopAtLevel=3

.PHONY: check-runtimes-hotspot check-moments-hotspot check-java-ports bench-hotspot

check-runtimes: check-runtimes-hotspot

check-runtimes-hotspot: $(PROGRAMS)
	THOROUGH=1 BUILD=$(BUILD) test/run test/bats/java.bats
	@set -e; for version in $(JDK_VERSIONS); do \
		echo "OpenJDK $$version"; prefix=$$(scripts/script-toolchain openjdk=$$version); \
		JDK=$$prefix/bin THOROUGH=1 BUILD=$(BUILD) test/run test/bats/java.bats; \
	done

check-moments-hotspot: $(PROGRAMS)
	mkdir -p $(BUILD)/moments && javac -d $(BUILD)/moments test/cores/java/Busy.java
	@set -e; cd $(BUILD)/moments; for option in $(BUSY_JAVA_OPTIONS); do \
		echo "java $$option"; $(CURDIR)/test/support/call_graph.py $(abspath $(BUILD))/corewalk \
			$(CURDIR)/test/cores/java/Busy.java $(MOMENTS) java -Xmx32m $$option Busy; \
	done

check-java-ports: $(PROGRAMS)
	test/cores/java/foreign-jvm $(BUILD)/java-arm64
	FOREIGN_JVM=$(abspath $(BUILD))/java-arm64/root BUILD=$(BUILD) test/run test/bats/java.bats

bench-hotspot: $(PROGRAMS)
	python3 -B bench/hotspot.py $(BUILD)/corewalk
