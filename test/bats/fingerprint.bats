#!/usr/bin/env bats
# The fingerprint, and corewalk-group --by.

load helpers

export ASAN_OPTIONS=abort_on_error=1:disable_coredump=0:unmap_shadow_on_exit=1:detect_leaks=0:symbolize=0

# record PROGRAM ARGUMENT...: adds its crash to ./reports.
record() {
	crash "$@"
	walk core
	cat report.json >>reports
	rm core
}

@test "four bugs that end in two routines give four fingerprints, which outlast a move of their lines" {
	need_kernel_cores
	for round in first second; do
		cp "$CORES"/fingerprint/bugs.{c,py} .
		[[ $round == first ]] || sed -i '1s/^/\n\n\n/' bugs.c bugs.py
		gcc -g -fsanitize=address bugs.c -o exe
		for bug in one two; do
			record ./exe $bug
			record /usr/bin/python3 -IS bugs.py $bug
		done
	done
	assert_equal "$(jq -r '.crash.origin | "\(.function):\(.line)"' reports | sort -u | wc -l)" 8
	corewalk-group --by=fingerprint --json reports >rows
	assert_equal "$(jq -r .count rows | paste -sd ' ')" '2 2 2 2'
	assert_equal "$(jq -r .fingerprint rows | sort)" "$(jq -r .crash.fingerprint reports | sort -u)"
}

report() {
	printf '{"crash": {"signature": "%s", "fingerprint": %s}}\n' "$@"
}

@test "--json counts by signature and the table by fingerprint, unless --by says otherwise" {
	report s '"a"' s '"a"' s '"b"' >reports
	assert_equal "$(corewalk-group --json reports | jq -r '"\(.signature) \(.count)"')" 's 3'
	assert_equal "$(corewalk-group reports | awk '{print $1, $2}' | paste -sd ,)" 'COUNT FINGERPRINT,2 a,1 b'
	assert_equal "$(corewalk-group --by=signature reports | awk '{print $1, $2}' | paste -sd ,)" 'COUNT SIGNATURE,3 s'
	run -64 corewalk-group --by=colour reports
}

@test "rows by fingerprint merge, and a report without one counts by its signature" {
	report s '"a"' a null | corewalk-group --by=fingerprint --json >rows
	assert_equal "$(corewalk-group --by=fingerprint --json rows rows | jq -c '[.fingerprint, .signature, .count]' | paste -sd ' ')" \
		'["a",null,2] [null,"a",2]'
	run -1 corewalk-group --json rows
	assert_output --partial 'needs --by=fingerprint'
}
