#!/usr/bin/env bats
# corewalk-group.

load helpers

# report SIGNATURE CORE [SUMMARY]
report() {
	printf '{"schema":1,"core":{"path":"%s"},"crash":{"kind":"abort","summary":"%s","function":"f","signature":"%s"},' \
		"$2" "${3:-abort in f}" "$1"
	printf '"threads":[{"frames":[{"function":"a\\"}]\\\\"}]},{"frames":[]}],"warnings":[]}\n'
}

# counts [OPERAND...]
counts() {
	corewalk-group --json "$@" | jq -r '"\(.signature)=\(.count)"' | xargs
	return "${PIPESTATUS[0]}"
}

# many COUNT: reports with 1,000 signatures of uneven frequency, whose summaries and cores keep falling.
many() {
	awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++)
		printf "{\"core\":{\"path\":\"core.%07d\"},\"crash\":{\"summary\":\"at %07d\",\"signature\":\"%x\"},\"threads\":[{}]}\n",
			count - i, count - i, i % 1000 % (1 + i % 997) }'
}

@test "there is one row for each signature, the most frequent first, with the least summary and examples" {
	{ report bb e && report aa d z && report aa b y && report aa c && report aa a && report aa a && report ab f; } >reports
	run -0 corewalk-group --json reports
	assert_output - <<-'END'
		{"signature":"aa","count":5,"kind":"abort","function":"f","summary":"abort in f","examples":["a","b","c"]}
		{"signature":"ab","count":1,"kind":"abort","function":"f","summary":"abort in f","examples":["f"]}
		{"signature":"bb","count":1,"kind":"abort","function":"f","summary":"abort in f","examples":["e"]}
	END
	run -0 corewalk-group <reports
	assert_line -n 0 'COUNT  SIGNATURE         KIND                FUNCTION              SUMMARY  (EXAMPLE)'
	assert_line -n 1 '    5  aa                abort               f                     abort in f  (a)'
}

@test "merging two halves gives the same as the whole" {
	many 20000 >whole
	split -n l/2 whole half.
	corewalk-group --json half.aa >first
	corewalk-group --json half.ab >second
	corewalk-group --json whole >expected
	corewalk-group --json second first | cmp - expected
	corewalk-group --json first - <half.ab | cmp - expected
	assert_equal "$(jq -r '"\(.count) \(.signature)"' expected | sort)" \
		"$(jq -r .crash.signature whole | sort | uniq -c | awk '{ print $1, $2 }' | sort)"
}

need_plain_build() {
	! ldd "$BUILD/corewalk-group" | grep -q libasan || skip "a sanitizer's memory would be measured"
}

@test "a million reports take less than 64 MiB" {
	need_plain_build
	many 1000000 | command time -f %M -o kibibytes corewalk-group --json >groups
	assert_equal "$(jq -s 'map(.count) | add' groups)" 1000000
	assert [ "$(<kibibytes)" -lt 65536 ]
}

@test "so does one report of 80 MB" {
	need_plain_build
	{
		printf '{"crash":{"signature":"aa"},"threads":['
		yes '{"frames":[{"pc":"0x401000"},{"pc":0}]},' | head -n 2000000 | tr -d '\n'
		echo '{}]}'
	} | command time -f %M -o kibibytes corewalk-group --json >groups
	assert_equal "$(jq .count groups)" 1
	assert [ "$(<kibibytes)" -lt 65536 ]
}

@test "a bad line is reported by its number and skipped" {
	{
		report aa a
		report aa cut | head -c 140
		printf '\n\nThread 1\n{"crash":{"signature":7}}\n{"schema":1}\n{"signature":"aa","count":-1}\n{"a" 1}\n'
		report aa twice | tr -d '\n'
		report aa twice
		echo '{"signature":"aa","count":9223372036854775807}'
		report aa long "$(head -c 1100000 /dev/zero | tr '\0' x)"
		printf '{\0}\n'
		report aa last | tr -d '\n'
	} >reports
	run -1 --separate-stderr corewalk-group --json reports
	assert_equal "$(jq -c '[.count, .examples]' <<<"$output")" '[2,["a","last"]]'
	# shellcheck disable=SC2154
	diff - <(echo "${stderr//corewalk-group: reports: /}") <<-'END'
		line 2: the JSON object is cut off
		line 4: not a JSON object
		line 5: the report has no crash.signature
		line 6: neither a report nor a group: it has no signature
		line 7: the count is not a positive integer
		line 8: not valid JSON
		line 9: not valid JSON
		line 10: the count is too large
		line 11: longer than the limit of 1 MiB, without its threads and modules
		line 12: not UTF-8 text: it holds a NUL byte
	END
}

@test "CRLF and a byte order mark read the same, also where files were concatenated" {
	{ report aa a && report bb b; } >plain
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain && printf '\r\n'; } >windows
	run -0 corewalk-group < <(cat windows windows)
	assert_output "$(corewalk-group plain plain)"
}

@test "folders are searched for reports, and those are the examples" {
	mkdir -p store/{one,two/deeper,.unfinished}
	report aa - | tee store/{one,two/deeper,.unfinished}/report.json >store/one/report.txt
	{ report bb core && report aa core; } >store/old.jsonl
	ln -s .. store/one/circle
	mkfifo store/pipe.json
	run -0 corewalk-group --json store/
	assert_equal "$(jq -c '[.count, .examples]' <<<"$output" | xargs)" \
		'[3,[store/old.jsonl:2,store/one/report.json,store/two/deeper/report.json]] [1,[store/old.jsonl]]'
}

@test "the table escapes control characters" {
	report 'a\u001b[2J' 'b\u0007' 'two\nlines\u009b' >reports
	run -0 corewalk-group reports
	assert_equal "${#lines[@]}" 2
	assert_line -n 1 --regexp '^ +1  a\\x1b\[2J .* two\\x0alines\\xc2\\x9b  \(b\\x07\)$'
}

@test "reports without a signature form one group, which merges" {
	echo '{"crash":{"signature":null}}' >reports
	corewalk-group --json reports reports >merged
	assert_equal "$(counts merged reports)" null=3
}

@test "the exit status tells no input from missing input and from wrong usage" {
	run -0 corewalk-group </dev/null
	assert_output ''
	run -2 corewalk-group absent
	assert_output 'corewalk-group: absent: No such file or directory'
	report aa a >reports
	run -1 corewalk-group absent reports
	assert_line --partial 'abort in f'
	run -2 bash -c 'corewalk-group reports >/dev/full'
	run -64 corewalk-group --unknown
}

@test "GNU parallel maps cores to reports, as the documentation has it" {
	build gcc chain.c -g
	crash ./exe
	mkdir cores
	for name in 1 2 'with space'; do cp core "cores/core.$name"; done
	mv exe chain
	build gcc handlers.c -g -o handlers
	crash ./handlers plain
	mv core cores/core.3
	mv chain exe
	export PARALLEL_HOME=$PWD
	commands=$(sed -n '/^## On one host/,/^## On many/ s|/var/cores|cores|p' "$ROOT/docs/triage.md")
	assert_equal "$(wc -l <<<"$commands")" 2
	while read -r command; do
		run -0 --separate-stderr bash -o pipefail -c "$command --json" </dev/null
		assert_equal "$(jq -c '[.count, .examples]' <<<"$output" | xargs -d '\n')" \
			'[3,["cores/core.1","cores/core.2","cores/core.with space"]] [1,["cores/core.3"]]'
	done <<<"$commands"
}

@test "indented objects and arrays, as jq writes them, count as lines do" {
	{ report aa a && report bb b && report aa c; } >reports
	for flags in -S --tab -s -sc; do
		jq "$flags" . reports | sed 's/$/\r/' >other
		assert_equal "$(corewalk-group --json other other)" "$(corewalk-group --json reports reports)"
	done
	run -0 corewalk-group <<<'[]'
	assert_output ''
}

@test "a cut indented report does not take the next with it, and a cut array is said" {
	{ report aa a | jq . | head -n 7 && report bb b | jq .; } >reports
	run -1 --separate-stderr counts reports
	assert_output 'bb=1'
	assert_equal "$stderr" 'corewalk-group: reports: line 1: the JSON object is cut off'
	{ report aa a && report bb b; } | jq -s . | head -n -1 >reports
	run -1 --separate-stderr counts reports
	assert_output 'aa=1 bb=1'
	assert_regex "$stderr" 'the JSON array is cut off$'
}

@test "given cores, it says how to walk them" {
	build gcc chain.c
	mkdir cores
	crash ./exe
	mv core cores/
	for operand in cores cores/core; do
		run -2 corewalk-group $operand
		assert_output --regexp "^corewalk-group: $operand: .*corewalk --json .* [|] corewalk-group\$"
	done
}
