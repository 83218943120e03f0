#!/usr/bin/env bats
# corewalk-hook, run by hand. test/guest has the tests that need a kernel to run it.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc chain.c -O2 -g -o chain
	crash ./chain
	mv core chain.core
	build gcc hooked.c -O2 -g -pthread -o hooked
	crash ./hooked
	mv core hooked.core
}

teardown() {
	[[ ! ${waiting:-} ]] || kill "$waiting"
	[[ ! ${own_map:-} ]] || rm "$own_map"
}

# hook [ARGUMENT...]: pipes $CORE in, and stores into ./store. Nothing goes to this machine's log.
hook() {
	corewalk-hook --syslog=no --config=/dev/null --dir store signal=11 dumpable=1 "$@" \
		< <(cat "${CORE:-$BATS_FILE_TMPDIR/chain.core}")
}

# load_report FOLDER
load_report() {
	tee -a "$BATS_FILE_TMPDIR/reports" <"$1/report.json" >report.json
}

# For each crash, oldest first: its pid, and a "c" if it has a core.
holdings() {
	local folder
	for folder in store/*/; do
		echo "$(cut -d . -f 3 <<<"$folder")$([[ ! -e $folder/core.zst ]] || echo c)"
	done | xargs
}

# Leaves a live process in $waiting, and its snapshot in $CORE.
snapshot() {
	cp "$BATS_FILE_TMPDIR/hooked" exe
	mkfifo ready
	./exe wait "$@" >ready 3>&- &
	waiting=$!
	read -r <ready
	gdb -nx -q -batch -p "$waiting" -ex 'gcore core' >log 2>&1 || skip "gdb may not attach here"
	CORE=core
}

@test "a crash leaves one private folder, whose core gives the stored report" {
	folder=$(hook pid=1 time=86400)
	assert_regex "$folder" '^store/19700102T000000Z\.chain\.1\.[0-9a-f]{16}$'
	assert_equal "$(find store -mindepth 1 -printf '%m %P\n' | sed "s,${folder#*/},F," | sort | xargs)" \
		"600 F/core.zst 600 F/report.json 600 F/report.txt 700 F"
	load_report "$folder"
	OWN=chain assert_functions "store scale^ update main"
	assert_warning "the process was gone"
	grep -q "^null pointer dereference at 0x0 in store" "$folder/report.txt"

	stored=$(field '[.crash, .threads]')
	walk "$folder/core.zst"
	assert_field '[.crash, .threads]' "$stored"
}

@test "it starts with descriptors 1 and 2 closed and no environment, and takes a file too" {
	env -i "$BUILD/corewalk-hook" --syslog=no --config=absent --dir store <"$BATS_FILE_TMPDIR/chain.core" >&- 2>&-
	load_report store/*
	assert_field .crash.function store
}

@test "the process gives thread names, the whole command line and a deleted executable" {
	long=$(seq -s - 100)
	snapshot "$long"
	rm exe
	load_report "$(hook pid="$waiting")"
	assert_field .process.command_line "./exe wait $long"
	assert_field '[.threads[].name] | join(",")' "exe,night shift"
	assert_field '.process.cgroup[0:1]' /
	assert_functions main
}

@test "another process with the same ID gives nothing" {
	snapshot stranger
	load_report "$(CORE=$BATS_FILE_TMPDIR/hooked.core hook pid="$waiting")"
	assert_field '[.process.command_line, .process.cgroup, .threads[].name] | tojson' \
		"$(corewalk --json "$BATS_FILE_TMPDIR/hooked.core" | jq -c '[.process.command_line, null, null, null]')"
	assert_field .crash.function fault
}

@test "root gives a crash to its user only if it was dumpable" {
	((EUID == 0)) || skip "needs root"
	assert_equal "$(stat -c %u:%g "$(hook uid=1234 gid=5678 pid=1)"{,/*} | sort -u)" 1234:5678
	assert_equal "$(stat -c %u "$(hook uid=1234 gid=5678 dumpable=2)"{,/*} | sort -u)" 0
	assert_equal "$(stat -c %u "$(hook uid=1234 gid=5678 dumpable=0)"{,/*} | sort -u)" 0
}

@test "a process that is gone gets no file that its user cannot read" {
	((EUID == 0)) || skip "needs root"
	install -m 700 "$BATS_FILE_TMPDIR/chain" exe
	crash ./exe
	load_report "$(CORE=core hook uid=1234 gid=1234)"
	assert_warning "exe.*Permission denied"
}

@test "--keep chooses the core" {
	zstd -dc "$(hook --keep=full)/core.zst" | cmp - "$BATS_FILE_TMPDIR/chain.core"
	assert_equal "$(cd "$(hook --keep=none)" && echo *)" "report.json report.txt"
}

@test "a full core is kept on a file system without O_TMPFILE" {
	folder=$("$BUILD/test/tools/without_tmpfile" corewalk-hook --syslog=no --config=/dev/null --dir store --keep=full \
		<"$BATS_FILE_TMPDIR/chain.core")
	zstd -dc "$folder/core.zst" | cmp - "$BATS_FILE_TMPDIR/chain.core"
	assert_equal "$(find store -mindepth 1 -maxdepth 1)" "$folder"
}

@test "the core size limit is honoured" {
	size=$(zstd -dc "$(hook time=1 pid=1)/core.zst" | wc -c)
	load_report "$(hook time=2 pid=2 limit=0)"
	assert_warning "no core is kept: .* limit of 0 bytes"
	hook time=3 pid=3 limit=$((size - 1))
	folder=$(hook time=4 pid=4 limit="$size" --keep=full)
	assert_equal "$(holdings)" "1c 2 3 4c"
	assert_equal "$(zstd -dc "$folder/core.zst" | wc -c)" "$size"
	load_report "$folder"
	assert_warning "the full core is not kept"
}

@test "a crash loop keeps the first cores and counts the rest, and another bug still gets its core" {
	for i in 1 2 3 4 5; do hook time=$i pid=$i --cores-per-signature=2 --reports-per-signature=3; done
	CORE=$BATS_FILE_TMPDIR/hooked.core hook time=6 pid=6 --cores-per-signature=2
	assert_equal "$(holdings)" "1c 2c 3 6c"
	assert_equal "$(cat store/*.chain.1.*/count)" 5
}

@test "by hand, it says when a core or a whole crash is left out" {
	run -0 hook --cores-per-signature=0
	assert_output --partial "no core is kept: there are enough with this signature"
	run -0 hook --cores-per-signature=0 --reports-per-signature=1
	assert_output "corewalk-hook: store: only counted; 2 crashes have had this signature"
}

@test "the quota costs the oldest cores before any report" {
	first=$(hook time=1 pid=1)
	all=$(du -B1 -s "$first" | cut -f1)
	core=$(du -B1 "$first/core.zst" | cut -f1)
	hook time=2 pid=2
	hook time=3 pid=3 --quota=$((3 * all - core / 2))
	assert_equal "$(holdings)" "1 2c 3c"
	hook time=4 pid=4 --quota=$((3 * (all - core) + 8191))
	assert_equal "$(holdings)" "2 3 4"
}

@test "a full core that fits the quota, but not beside its reports, is replaced by a slim one" {
	head -c 200K /dev/urandom | cat "$BATS_FILE_TMPDIR/chain.core" - >padded
	quota=$(stat -c %s "$(CORE=padded hook --keep=full --dir roomy)/core.zst")
	folder=$(CORE=padded hook --keep=full --quota="$quota")
	(($(stat -c %s "$folder/core.zst") < quota / 2))
	walk "$folder/core.zst"
	OWN=chain assert_functions "store scale^ update main"
}

@test "where no room can be made, nothing is written and nothing is dropped" {
	hook time=1 pid=1
	run -2 hook --quota=1K
	assert_output --partial "store: the quota is too small"
	run -2 hook --keep-free=100000T
	assert_output --partial "store: the disk is too full"
	assert_equal "$(holdings) $(find store -mindepth 1 -maxdepth 1 | wc -l)" "1c 1"
}

@test "after a walk that fails, the kept pages are a core, beside a short report" {
	run -1 --separate-stderr hook --walk-memory=0 pid=7
	load_report "$output"
	assert_field '"\(.crash.signal) \(.process.name) \(.process.pid)"' "SIGSEGV chain 7"
	assert_warning "the walk"
	walk "$output/core.zst"
	OWN=chain assert_functions "store scale^ update main"
}

@test "room on the disk for a full core does not let the stream fill the memory" {
	# Without its notes there is no telling what to keep of a core.
	CORE=<(head -c 64 "$BATS_FILE_TMPDIR/chain.core" && yes | head -c 200M) \
		run -1 hook --keep=full --quota=1T --walk-memory=1M
	assert_output --partial "does not fit in 128 MiB of memory"
}

@test "a stream that stalls is walked as a truncated core" {
	mkfifo stream
	exec 7<>stream
	timeout 20 head -c -4096 "$BATS_FILE_TMPDIR/chain.core" >stream 3>&- &
	load_report "$(corewalk-hook --syslog=no --config=/dev/null --dir store --read-timeout=1 <stream)"
	assert_warning "had not ended after 1 s"
}

@test "what is no core gets a short report that says so" {
	echo rubbish >rubbish
	CORE=rubbish run -1 --separate-stderr hook
	assert_regex "${stderr:-}" "a process \(uid $UID\) crashed with SIGSEGV: no stacks"
	load_report "$output"
	assert_warning "not an ELF file"
	assert_equal "$(zstd -dc "$output/core.zst")" rubbish
}

@test "a hostile name stays out of the path, and a name that is taken is not reused" {
	name=$'..\n$(x) \e[2J\xff'
	cp "$BATS_FILE_TMPDIR/chain" "$name"
	crash "./$name"
	first=$(CORE=core hook time=0)
	assert_regex "$first" '^store/19700101T000000Z\.[A-Za-z0-9_]+\.0\.[0-9a-f]{16}$'
	assert_equal "$(CORE=core hook time=0)" "$first-2"
}

@test "the folder is made with its parents" {
	load_report "$(hook --dir new//crashes/here/)"
	assert_field .crash.function store
	touch file
	run -2 hook --dir file/crashes
	assert_output --partial "file/crashes: Not a directory"
}

@test "no symbolic link is followed" {
	mkdir elsewhere
	ln -s elsewhere link
	run -2 hook --dir link/
	assert_output --partial "link/: a symbolic link"

	first=$(hook time=1 pid=1)
	echo precious | tee elsewhere/{core.zst,count} >/dev/null
	ln -s "$PWD/elsewhere/count" "$first/count"
	ln -s ../elsewhere store/19700101T000000Z.x.1.0123456789abcdef
	ln -s ../elsewhere store/.new-1
	hook time=2 pid=2 --cores-per-signature=1 --quota="$(du -B1 -s "$first" | cut -f1)"
	[[ ! -e $first/core.zst ]]
	assert_equal "$(cat elsewhere/* | xargs)" "precious precious"
}

@test "what a killed hook left is swept, and other files are not" {
	mkdir -p store/.new-1 store/mine
	touch store/.new-1/report.json store/mine/core.zst
	hook
	[[ ! -e store/.new-1 && -e store/mine/core.zst ]]
}

@test "the configuration file is read, a bad line is skipped, and options win" {
	printf '\xef\xbb\xbfkeep = none # for now\r\nquota = lots\r\n' >hook.conf
	run -0 hook --config=hook.conf time=1 pid=1
	assert_output --partial "hook.conf: line 2 is ignored: quota needs a size"
	hook --keep=slim --config=hook.conf time=2 pid=2
	assert_equal "$(holdings)" "1 2c"
}

@test "every setting in the shipped configuration file is valid" {
	sed 's/^#\([a-z]\)/\1/' "$ROOT/etc/corewalk-hook.conf" >hook.conf
	run -0 --separate-stderr hook --config=hook.conf
	assert_equal "${stderr:-}" ""
}

@test "wrong usage" {
	for argument in --keep=some pid=-1 uid=4294967295 colour=red --quota=1X; do
		run -64 hook "$argument"
	done
	[[ ! -e store ]]
}

@test "a value may be quoted, and a keep that cannot be read keeps no core" {
	for line in 'keep = "none"' 'keep = nothing'; do
		echo "$line" >hook.conf
		assert_equal "$(cd "$(hook --config=hook.conf)" && echo *)" "report.json report.txt"
	done
}

@test "the perf map in the process's /tmp names its generated code" {
	[[ $(uname -m) == x86_64 ]] || skip "the generated code is x86_64's"
	build gcc generated.c -O2 -g
	crash ./exe nothing
	map=/tmp/perf-$(corewalk --json core | jq .process.pid).map
	[[ ! -e $map ]] || skip "$map is another program's"
	cp names "$map"
	own_map=$map
	load_report "$(CORE=core hook)"
	assert_field '.threads[0].frames[1].function' 'JS:~kernel ü.js:1'
}

@test "a pidfd of another process keeps the hook from this one, and an empty one is no fault" {
	snapshot
	with_pidfd() {
		python3 -c 'import os, sys
os.dup2(os.pidfd_open(int(sys.argv[1])), 9)
os.execvp("corewalk-hook", ["corewalk-hook", "pidfd=9", *sys.argv[2:]])' "$1" --syslog=no --config=/dev/null --dir store \
			pid="$waiting" <core
	}
	load_report "$(with_pidfd "$waiting")"
	assert_field '.threads[1].name' "night shift"
	load_report "$(with_pidfd $$)"
	assert_field '.threads[1].name' null
	load_report "$(hook pid="$waiting" pidfd=)"
	assert_field '.threads[1].name' "night shift"
}

@test "the socket is for its owner alone, and takes nothing from a process that has not crashed" {
	corewalk-hook --syslog=no --config=/dev/null --dir store --listen socket 2>errors 3>&- &
	waiting=$!
	for _ in {1..200}; do
		python3 -c 'import socket
peer = socket.socket(socket.AF_UNIX)
peer.connect("socket")
peer.recv(1)' 2>/dev/null && break
		sleep 0.05
	done
	assert_equal "$(stat -c %a socket)" 600
	assert_regex "$(<errors)" "socket: a connection is refused"
	[[ ! -e store ]]
	run -2 corewalk-hook --syslog=no --config=/dev/null --listen socket
	assert_output --partial "Address already in use"
}

@test "a deep stack that does not fold takes a small part of the quota, and its core has all frames" {
	build gcc frames/oddities.c -O1 -g
	crash ./exe wander
	folder=$(CORE=core hook --quota=64M)
	(($(cat "$folder"/report.* | wc -c) <= 1 << 20))
	load_report "$folder"
	assert_field '"\(.crash.function) \(.threads[0].complete) \(.threads[0].frames | length > 500)"' "wander false true"
	assert_warning "shortened to spare the quota"
	run -0 corewalk --names-only "$folder/core.zst"
	assert_output --regexp '#30001 .* main'
}

@test "one user's crashes do not push out another's reports" {
	((EUID == 0)) || skip "needs root"
	size=$(du -B1 -s "$(hook --keep=none uid=1234 time=1 pid=1)" | cut -f1)
	for i in 2 3 4 5 6; do hook --keep=none uid=5678 time=$i pid=$i --quota=$((size * 4 + size / 2)); done
	assert_equal "$(holdings)" "1 4 5 6"
}
