# make check-runtimes-hotspot [JDK_VERSIONS=21] runs test/bats/java.bats with every collector, for conda-forge's JDKs.
# make check-moments-hotspot looks at a busy JVM at random moments. make check-java-ports runs Debian's arm64 JVM under
# qemu-user. make bench-hotspot compares with jhsdb.

TEST_PACKAGES += default-jdk-headless
BENCH_PARTS += bench-hotspot

JDK_VERSIONS ?= 11 17 21 25
MOMENTS ?= 200
BUSY_JAVA_OPTIONS ?= -XX:+TieredCompilation -Xint -XX:TieredStopAtLevel=3

.PHONY: check-runtimes-hotspot check-moments-hotspot check-java-ports bench-hotspot

check-runtimes: check-runtimes-hotspot check-java-ports

check-runtimes-hotspot: $(PROGRAMS)
	@set -e; for version in $(JDK_VERSIONS); do \
		echo "OpenJDK $$version"; prefix=$$(scripts/script-toolchain openjdk=$$version); \
		JDK=$$prefix/bin THOROUGH=1 BUILD=$(BUILD) test/run test/bats/java.bats; \
	done

check-moments-hotspot: $(PROGRAMS)
	mkdir -p $(BUILD)/moments && javac -d $(BUILD)/moments test/cores/java/Busy.java
	@set -e; cd $(BUILD)/moments; for option in $(BUSY_JAVA_OPTIONS); do \
		echo "java $$option"; $(CURDIR)/test/support/call_graph.py $(MOMENTS_FROM) $(abspath $(BUILD))/corewalk \
			$(CURDIR)/test/cores/java/Busy.java $(MOMENTS) java -Xmx32m -cp $$PWD $$option Busy; \
	done

check-java-ports: $(PROGRAMS)
	@echo "OpenJDK 17 arm64"
	root=$$(scripts/debian-toolchain bookworm arm64 openjdk-17-jre-headless) && \
		jdk=$$(scripts/script-toolchain openjdk=17) && \
		FOREIGN_JVM=$$root JDK=$$jdk/bin BUILD=$(BUILD) test/run test/bats/java.bats

bench-hotspot: $(PROGRAMS)
	python3 -B bench/hotspot.py $(BUILD)/corewalk
