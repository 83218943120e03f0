#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollar signs are jq's and Java's
# HotSpot. JDK names another folder with java and javac, and THOROUGH=1 tries every collector. FOREIGN_JVM names a
# root with a JVM for aarch64, which is run under qemu-user.

load helpers

[[ ! ${JDK:-} ]] || PATH=$JDK:$PATH
SMALL=(-Xmx32m -Xshare:auto -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m -XX:-UsePerfData -Xbatch
	-XX:CompileCommand=quiet '-XX:CompileCommand=exclude,Scenes::leaf' -cp "$BATS_FILE_TMPDIR")

JAVA=(java)
if [[ ${FOREIGN_JVM:-} ]]; then
	FOREIGN_HOME=$FOREIGN_JVM/usr/lib/jvm/java-17-openjdk-arm64
	JAVA=(qemu-aarch64 -L "$FOREIGN_JVM" "$FOREIGN_HOME/bin/java")
fi

setup_file() {
	need javac
	javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn -d "$BATS_FILE_TMPDIR" "$CORES/java/Scenes.java" 2>&1
	VERSION=$(javac -version | sed -E 's/javac ([0-9]+).*/\1/')
	export VERSION
}

teardown() {
	stop
	rm -f core qemu_*.core
}

stop() {
	[[ ! ${pid:-} ]] || { kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
	pid=
}

walk_foreign() {
	mv qemu_*.core core
	walk --no-fold --sysroot "$FOREIGN_JVM" --lib-path "$FOREIGN_HOME/lib" --lib-path "$FOREIGN_HOME/lib/server" core \
		"$FOREIGN_HOME/bin/java"
}

# look SCENE OPTION...: the report on a JVM that waits in that scene.
look() {
	local end=$((SECONDS + 120))
	stop
	: >log
	[[ ! ${FOREIGN_JVM:-} ]] || ulimit -S -c unlimited
	"${JAVA[@]}" "${SMALL[@]}" "${@:2}" Scenes "$1" >log 2>&1 3>&- &
	pid=$!
	until grep -q '^ready' log; do
		kill -0 "$pid" || fail "the scene has ended: $(cat log)"
		((SECONDS < end)) || fail "the scene does not get ready: $(cat log)"
		sleep 0.05
	done
	if [[ ${FOREIGN_JVM:-} ]]; then
		kill -ABRT "$pid"
		wait "$pid" || pid=
		walk_foreign
	else
		walk --no-fold --pid "$pid"
	fi
}

die() {
	need_kernel_cores
	MALLOC_ARENA_MAX=1 crash "${JAVA[@]}" "${SMALL[@]}" -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions \
		-XX:+IgnoreUnrecognizedVMOptions -XX:-DumpSharedMappingsInCore "${@:2}" Scenes "$1"
	if [[ ${FOREIGN_JVM:-} ]]; then walk_foreign; else walk core; fi
}

# own FILTER: the scene's frames from `leaf` outward in that thread or task, as the scene prints them.
own() {
	field "[$1"'.frames[] | select(.file == "Scenes.java") | "\(.function)@\(.file):\(.line)"]
		| .[(map(startswith("Scenes.leaf")) | index(true)):] | join(" ")'
}

CLERK='(.threads[] | select(.name == "clerk"))'

assert_clerk() {
	assert_equal "$(own "$CLERK")" "$(logged frame)"
	assert_field "$CLERK.complete" true
	assert_field '[.warnings[] | select(contains("unverified") | not)] | length' 0
}

assert_inlined() {
	assert_field "$CLERK"'.frames[] | select(.function == "Scenes$Till.price") | .inlined' "$1"
}

@test "interpreted frames are those of the JVM's own traceback, among the native ones" {
	look chain -Xint
	assert_clerk
	assert_inlined false
	assert_field "[$CLERK"'.frames[].function] | index("Scenes.ready") < index("JavaCalls::call_helper")' true
	assert_field "first($CLERK"'.frames[] | select(.language == "java")) | [.method, .line, .function[:22]] | @text' \
		'["runtime",null,"java.lang.Thread.sleep"]'
}

@test "C1's and C2's frames have their inlined methods" {
	for option in -XX:TieredStopAtLevel=1 -XX:-TieredCompilation; do
		look chain "$option"
		assert_clerk
		assert_inlined true
	done
}

@test "a compiled frame that is marked for deoptimization keeps its place" {
	look deoptimized -XX:-TieredCompilation
	assert_clerk
	assert_inlined true
}

@test "a crash has its origin in Java, and a slim core is small and gives the same report" {
	die crash
	assert_clerk
	assert_field '.crash | [.kind, .origin.language, .origin.function, .origin.line] | join(" ")' \
		"null-dereference java Scenes.end $(marked java/Scenes.java Scenes.end)"
	assert_field .crash.reason null
	[[ ! ${FOREIGN_JVM:-} ]] || return 0
	field 'del(.core)' >whole
	corewalk --slim slim core >/dev/null
	walk slim
	field 'del(.core)' | diff whole -
	(($(stat -c %s slim) * 20 < $(stat -c %s core)))
}

# poke STATEMENTS: runs Python with the JVM's memory as words: peek(address), and poke(address, value, size).
poke() {
	python3 -c "
import json, os
memory = os.open('/proc/$pid/mem', os.O_RDWR)
peek = lambda address: int.from_bytes(os.pread(memory, 8, address), 'little')
poke = lambda address, value, size=8: os.pwrite(memory, value.to_bytes(size, 'little'), address)
report = json.load(open('report.json'))
$1"
}

@test "a frame with another method's record loses its name, and a version that is not known loses all" {
	[[ ! ${FOREIGN_JVM:-} ]] || skip "it changes a live process"
	look chain -Xint
	poke "
frames = next(thread for thread in report['threads'] if thread['name'] == 'clerk')['frames']
def method_slot(name):
    index = [frame['function'] for frame in frames].index(name)
    own, caller = frames[index:index + 2]
    return next(at for at in range(int(own['sp'], 16), int(caller['sp'], 16), 8) if peek(at) == int(caller['pc'], 16)) - 32
poke(method_slot('Scenes.weigh'), peek(method_slot('Scenes.handle')))"
	walk --no-fold --modules --pid "$pid"
	assert_equal "$(own "$CLERK")" "$(logged frame | sed -E 's/ Scenes.weigh[^ ]*//')"
	assert_warning 'half built or damaged, which costs the names of 1$'

	local module='(.modules[] | select(.name == "libjvm.so"))' version
	version=$(nm "$(field "$module.path")" | awk '$3 == "_ZN19Abstract_VM_Version17_vm_major_versionE" { print $1 }')
	[[ $version ]] || skip "libjvm.so is stripped"
	poke "poke($(field "$module.start") + 0x$version, 99, 4)"
	walk --pid "$pid"
	assert_field '[.threads[].frames[] | select(.language == "java")] | length' 0
	assert_warning "not named for HotSpot $VERSION.*: only versions 11 to 25 are known"
}

waits() {
	field '(.threads | map({key: "\(.tid)", value: .name}) | from_entries) as $names | '"$1"
}

assert_locks() {
	assert_equal "$(waits '[.threads[] | select(.name // "" | test("^(monitor|lock)-"))
		| "\(.name)>\($names["\(.waits_for.owner)"])"] | sort | join(" ")')" \
		"$(sed -n 's/^holder //p' log | sort | paste -sd ' ')"
	assert_equal "$(waits '[.deadlocks[] | [$names["\(.tids[])"]] | sort | join("+")] | sort | join(" ")')" \
		'lock-1+lock-2 monitor-1+monitor-2'
	assert_field '[.threads[] | select(.name // "" | test("-1$|^(joiner|listener|permit-.*)$"))
		| "\(.name):\(.waits_for.kind)"] | sort | join(" ")' \
		'joiner:join listener:condition lock-1:rwlock monitor-1:monitor permit-é世:semaphore timed-1:mutex'
	assert_equal "$(waits '.threads[] | select(.name == "joiner") | $names["\(.waits_for.owner)"]')" monitor-1
}

# Each line is one set of options.
collectors() {
	echo -XX:+UseG1GC
	echo -XX:+UseSerialGC -XX:-UseCompressedOops -XX:-UseCompressedClassPointers
	[[ ${THOROUGH:-} ]] || return 0
	local experimental=-XX:+UnlockExperimentalVMOptions
	echo -XX:+UseParallelGC
	echo -XX:+UseG1GC -XX:-UseCompressedOops
	echo $experimental -XX:+UseZGC -Xmx128m
	echo $experimental -XX:+UseEpsilonGC -Xmx128m
	! java $experimental -XX:+UseShenandoahGC -version 2>/dev/null || echo $experimental -XX:+UseShenandoahGC
	((VERSION != 21)) || echo $experimental -XX:+UseZGC -XX:+ZGenerational -XX:LockingMode=2 -Xmx128m
	((VERSION < 25)) || echo -XX:+UseCompactObjectHeaders
	((VERSION < 25)) || echo -XX:LockingMode=1
}

@test "monitors and locks have their holders, and only waits without a timeout make a deadlock" {
	while read -ra options; do
		echo "${options[*]}"
		look locks -XX:TieredStopAtLevel=1 "${options[@]}"
		assert_locks
	done < <(collectors)
}

@test "virtual threads are tasks, parked or running" {
	((VERSION >= 21)) || skip "virtual threads came with version 21"
	while read -ra options; do
		echo "${options[*]}"
		look virtual "${options[@]}"
		assert_field '[.tasks[] | "\(.kind) \(.state) \(.complete)"] | group_by(.) | map("\(length) \(.[0])") | join(", ")' \
			'101 virtual-thread PARKED true, 1 virtual-thread RUNNING true'
		assert_equal "$(own '(.tasks[] | select(.name == "hot"))')" "$(logged parked)"
		assert_field '.tasks[] | select(.name == "spinner") | [.frames[] | select(.function == "Scenes.resume")] | length' 21
	done < <(echo -Xint && collectors)
}

@test "a circle in a list of virtual threads ends the search of that list alone" {
	((VERSION >= 21)) || skip "virtual threads came with version 21"
	look knot -Xint
	assert_field '[.tasks[].state] | join(" ")' RUNNING
	assert_field '[.warnings[] | select(contains("virtual"))] | join("|")' \
		'a list of virtual threads runs in a circle, so some may be missing'
}

@test "running out of memory is told with its text and its line" {
	die fill -XX:+CrashOnOutOfMemoryError
	assert_field '.crash | [.reason, .message, .origin.line] | join("|")' \
		"out-of-memory|OutOfMemory encountered: Java heap space|$(marked java/Scenes.java Scenes.fill)"
}

@test "an internal error has the text of the JVM's own log" {
	die throw -XX:AbortVMOnException=java.lang.ArithmeticException
	assert_field .crash.reason fatal-error
	assert_field .crash.message "$(sed -En 's/^# +(Internal Error \(.*\)),.*/\1/p' log): $(sed -En 's/^# +(fatal error)/\1/p' log)"
}
