#!/usr/bin/env bats
# The formats that other tools read, for a crash with two threads, a signal frame and a stripped library that has no
# build ID. Names and lines come from the source, IDs from binutils, and addresses from the JSON report.
# shellcheck disable=SC2016 # jq has variables too

load helpers

BUILD_ID=00112233445566778899aabbccddeeff01234567

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc exported.c -DLIBRARY -O1 -shared -fPIC -s -Wl,--build-id=none -o libbare.so
	build gcc exported.c -g -O0 -no-pie -pthread -Wl,--build-id=0x$BUILD_ID "$PWD/libbare.so"
	crash ./exe
	touch -d @1700000000 core
	walk core
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# export_as FORMAT [OPTION...]: leaves ./out.
export_as() {
	corewalk --format="$1" "${@:2}" core >out
}

# assert_out FILTER EXPECTED: with the JSON report as $report, `hex` to read an address, and `machine` for the frames of
# a thread that are on its stack.
assert_out() {
	assert_equal "$(jq -rc --slurpfile reports report.json '$reports[0] as $report
		| def hex: .[2:] | explode | reduce .[] as $c (0; 16 * . + $c - (if $c > 57 then 87 else 48 end));
		def machine: [.frames[] | select((.inlined or .method == "tail-call") | not)];'"$1" out)" "$2"
}

# pc FUNCTION: as gdb pads it.
pc() {
	printf '0x%016x' "$(field "first(.threads[].frames[] | select(.function == \"$1\")).pc")"
}

source_line() {
	echo "$CORES/exported.c:$(marked exported.c "$1")"
}

@test "gdb: each kind of frame has gdb's form, under a header for each thread" {
	run -0 --keep-empty-lines corewalk --format=gdb core
	assert_line -n 0 ''
	assert_line -n 1 'Program received signal SIGSEGV, Segmentation fault.'
	assert_line -n 2 "#0  $(pc store) in store () at $(source_line store)"
	assert_line -n 3 ''
	assert_line -n 4 "Thread 1 (LWP $(field .crash.tid)):"
	assert_line -n 5 "${lines[2]}"
	assert_line -n 6 "#1  on_signal () at $(source_line on_signal)"
	assert_line -n 7 '#2  <signal handler called>'
	assert_line --regexp "^#[0-9]+ +$(pc notify) in notify \(\) at $(source_line notify)\$"
	assert_line --regexp "^#[0-9]+ +0x[0-9a-f]{16} in \?\? \(\) from $PWD/libbare.so\$"
	assert_line --regexp "^#[0-9]+ +$(pc library_call) in library_call \(\) from $PWD/libbare.so\$"
	assert_line "Thread 2 (LWP $(field '.threads[1].tid')):"
	assert_line --regexp "^#[0-9]+ +$(pc sleeper) in sleeper \(\) at $(source_line sleeper)\$"
	assert_equal "$(grep -o '^#[0-9]*' <<<"$output" | xargs)" "#0 $(field '[.threads[].frames | .[:(map(.function) | index("main") // length) + 1][] | "#\(.index)"] | join(" ")')"
	run -1 grep -vE '^(|Program received .*|Thread [12] \(LWP [0-9]+\):|#[0-9]+ +(<signal handler called>|(0x[0-9a-f]{16} in )?[^ ]+ \(\) (at .+:[0-9]+|from .+)))$' <<<"$output"
}

@test "gdb: one thread has no frame twice, and a cut is said" {
	run -1 --keep-empty-lines corewalk --format=gdb -t crashed -n 2 core
	assert_line -n 3 "Thread 1 (LWP $(field .crash.tid)):"
	assert_line -n 4 "#0  $(pc store) in store () at $(source_line store)"
	assert_line -n 5 "#1  on_signal () at $(source_line on_signal)"
	assert_line -n 6 --partial 'Backtrace stopped: --max-frames cut off'
}

@test "abrt: frames run from the innermost out, with decimal addresses and offsets from their modules' starts" {
	export_as abrt
	assert_out '[.signal, .executable, [.stacktrace[].crash_thread]]' "[11,\"$PWD/exe\",[true,null]]"
	assert_out '[.stacktrace[] | [.frames[] | [.address, .build_id_offset]]]
		== [$report.threads[] | machine | .[:map(.function // "" | startswith("__libc_start_main")) | index(true)] | map([(.pc | hex), (.module_offset | hex)])]' true
	assert_out '.stacktrace[0].frames[0] | [.function_name, .file_name, .build_id, .address - .build_id_offset]' \
		"[\"on_signal\",\"$PWD/exe\",\"$BUILD_ID\",$(($(readelf -lW exe | awk '$1 == "LOAD" { print $3; exit }')))]"
	assert_out '[.stacktrace[].frames[] | select(.build_id == "'$BUILD_ID'").function_name] | join(" ")' \
		"on_signal notify main sleeper"
	assert_out '[.stacktrace[0].frames[] | select(.file_name == "'"$PWD"'/libbare.so") | keys]' \
		'[["address","build_id_offset","file_name"],["address","build_id_offset","file_name","function_name"]]'
	assert_out '[.. | nulls]' '[]'
}

@test "sentry: the event names the signal, and the crashed thread's stack is on the exception" {
	export_as sentry
	assert_equal "$(wc -l <out)" 1
	assert_regex "$(jq -r .event_id out)" '^[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}$'
	assert [ "$(jq .event_id out)" != "$(corewalk --format=sentry core | jq .event_id)" ]
	assert_out '[.timestamp, .platform, .level]' '[1700000000,"native","fatal"]'
	assert_out '.exception.values[] | [.type, .value, .thread_id]' \
		"[\"SIGSEGV\",\"$(field .crash.summary)\",$(field .crash.tid)]"
	assert_out '.exception.values[].mechanism' \
		'{"type":"signalhandler","handled":false,"synthetic":true,"meta":{"signal":{"number":11,"code":1,"name":"SIGSEGV","code_name":"SEGV_MAPERR"}}}'
	assert_out '[.threads.values[] | [.id, .crashed, has("stacktrace")]]' \
		"[[$(field .crash.tid),true,false],[$(field '.threads[1].tid'),false,true]]"
	assert_out '.tags == {"corewalk.kind": "null-dereference", "corewalk.signature": $report.crash.signature}' true
	assert_out '[.. | nulls]' '[]'
}

@test "sentry: frames run from the outermost in, with addresses that are adjusted already behind a signal frame" {
	export_as sentry
	assert_out '[.threads.values[1].stacktrace.frames[].instruction_addr] == ($report.threads[1] | machine | map(.pc) | reverse)' true
	# The first three frames are the fault, the signal's trampoline and the interrupted instruction.
	assert_out '.exception.values[0].stacktrace | [.instruction_addr_adjustment,
		([(.frames | reverse | map(.instruction_addr | hex)), ($report.threads[0] | machine | map(.pc | hex))]
		| transpose | map(.[1] - .[0]) | .[0], .[2], (.[3:] | unique))]' '["none",0,0,[1]]'
	assert_out '.exception.values[0].stacktrace.frames[-1] | "\(.function) \(.package) \(.filename) \(.abs_path):\(.lineno) \(.trust)"' \
		"on_signal $PWD/exe exported.c $(source_line on_signal) context"
	assert_out '[.exception.values[0].stacktrace.frames[] | select(.package == "'"$PWD"'/libbare.so") | [.function, .trust]]' \
		'[["library_call","cfi"],[null,"cfi"]]'
}

@test "sentry: an image's debug ID comes from its build ID, or else from its code" {
	export_as sentry
	assert_out '[.debug_meta.images[] | [.type, .code_file, .image_addr, .image_size]]
		== [$report.modules[] | ["elf", .path // .name, .start, (.end | hex) - (.start | hex)]]' true
	assert_out '.debug_meta.images[0] | [.code_id, .debug_id, .image_vmaddr == .image_addr]' \
		"[\"$BUILD_ID\",\"33221100-5544-7766-8899-aabbccddeeff\",true]"
	objcopy -O binary -j .text libbare.so text
	id=$(python3 -c 'import functools, operator, uuid
code = open("text", "rb").read(4096)
print(uuid.UUID(bytes_le=bytes(functools.reduce(operator.xor, code[i::16]) for i in range(16))))')
	assert_out '.debug_meta.images[] | select(.code_file | endswith("/libbare.so")) | [.code_id, .debug_id, .image_vmaddr]' \
		"[null,\"$id\",\"0x0\"]"
}

@test "sentry: a thread without frames has no stacktrace" {
	export_as sentry --skip 1000
	assert_out '[.exception.values[], .threads.values[] | has("stacktrace")]' '[false,false,false]'
}

@test "sentry: sentry-cli sends the event, parses it without loss, and finds the same debug IDs" {
	[[ ${SENTRY_CLI:-} ]] || skip "make check-sentry runs this"
	export_as sentry
	"$ROOT/test/support/sentry_sink.py" "$SENTRY_CLI" --raw out | cmp - out
	# Its parser knows ELF images only by their old type and field names, and has no place for a frame's trust.
	jq '.debug_meta.images |= map(.type = "symbolic" | .name = .code_file | .id = .debug_id | del(.code_file, .debug_id))
		| del(.. | .trust?)' out >legacy
	"$ROOT/test/support/sentry_sink.py" "$SENTRY_CLI" legacy >arrived
	same='[.event_id, .timestamp, .platform, .level, .tags, .exception, .threads, .debug_meta]
		| del(.. | objects | select(.crashed == false).crashed, select(.image_vmaddr == "0x0").image_vmaddr, .arch, .instruction_addr_adjustment)'
	diff <(jq -S "$same" legacy) <(jq -S "$same" arrived)
	for file in exe libbare.so; do
		assert_out '.debug_meta.images[] | select(.code_file == "'"$PWD/$file"'").debug_id' \
			"$(SENTRY_DISABLE_UPDATE_CHECK=true "$SENTRY_CLI" debug-files check --json $file | jq -r '.variants[0].debug_id')"
	done
}
