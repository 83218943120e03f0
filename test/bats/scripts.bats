#!/usr/bin/env bats
# The frames of Ruby, Perl, PHP, Lua and LuaJIT, against each one's own traceback. RUBY, PERL, PHP, LUA and LUAJIT name
# other interpreters than Debian's, and each test's name begins with the one that it uses. If that runs the program
# EMULATED under qemu-user, its files lie under SYSROOT.

load helpers

if [[ ${EMULATED:-} ]]; then
	export FATAL_SIGNAL=TRAP # qemu-user writes no core for SIGXCPU

	crash() {
		# The filter keeps the emulator's own core small.
		(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && env --default-signal "$@") >log 2>&1 || true
		mv qemu_*.core core
	}

	corewalk() {
		command corewalk --sysroot "$SYSROOT" "$@" "$EMULATED"
	}
fi

# traced INTERPRETER SCENARIO [OPTION...]: the script's frames in each thread are those that it printed.
traced() {
	local variable=${1^^} command tid frames
	case $1 in
	ruby) command=("${RUBY:-ruby}" --disable-gems) script=traced.rb ;;
	perl) command=("${PERL:-perl}") script=traced.pl ;;
	php) command=("${PHP:-php}" -n) script=traced.php ;;
	*) command=("${!variable:-${1/%lua/lua5.4}}") script=traced.lua ;;
	esac
	need "${command[0]}"
	crash "${command[@]}" "${@:3}" "$CORES/scripts/$script" "$2"
	walk --no-fold core
	[[ $1/$2 == luajit/hot ]] && return
	assert_field '[.warnings[] | select(env.EMULATED and contains("is used unverified") | not)] | length' 0
	grep -q '^stack ' log || fail "no traceback: $(cat log)"
	while read -r _ tid frames; do
		assert_equal "$(script_frames ".tid == $tid")" "$frames"
	done < <(grep '^stack ' log)
}

# script_frames CONDITION: of the thread that meets it.
script_frames() {
	field "[.threads[] | select($1).frames[] | select(.file // \"\" | startswith(\"$CORES/scripts/$script\"))
		| \"\(.function):\(.line)\"] | join(\"|\")"
}

# assert_order NAME...: in the first thread, the frames with these names come in just this order.
assert_order() {
	assert_equal "$(jq -r '[.threads[0].frames[].function | select(IN($ARGS.positional[]))] | join(" ")' \
		--args "$@" <report.json)" "$*"
}

assert_origin() {
	assert_field '.crash.origin | "\(.language) \(.function)"' "$*"
}

assert_refused() {
	assert_warning "frames are left out, since $1"
	assert_field 'any(.threads[].frames[]; .method == "runtime")' false
	assert_field '.threads[0].complete' true
}

# assert_slim_is_same: a slim core has all that the frames were read from.
assert_slim_is_same() {
	local whole
	whole=$(field '.threads')
	corewalk --slim slim core >/dev/null
	walk --no-fold slim
	assert_field '.threads' "$whole"
}

# replace_bytes FILE OLD NEW: both are expressions of Python.
replace_bytes() {
	python3 -c 'import sys; old, new = (eval(text) for text in sys.argv[2:]); data = open(sys.argv[1], "rb").read()
assert old in data; open(sys.argv[1], "wb").write(data.replace(old, new))' "$@"
}

@test "ruby: every thread has its methods, blocks and rescues, among the native frames" {
	traced ruby calls
	assert_order rb_f_kill stop 'block in price' rb_yield rb_ary_each price calls '<main>' ruby_run_node
	assert_origin ruby stop
	assert_slim_is_same
}

@test "ruby: threads have their whole names, and methods in C theirs" {
	traced ruby calls
	assert_field '[.threads[].name | select(. == "the clerk of the morning shift")] | length' 1
	assert_order stop each price
}

@test "ruby: a recursion, a long method and a fiber" {
	traced ruby lengthy
	traced ruby fibered
	traced ruby spiral
	walk core
	(($(field '.threads[0].frames | length') < 100))
}

@test "ruby: each thread is listed once, as a task if it has no native thread" {
	for shares in 0 1; do
		RUBY_MN_THREADS=$shares traced ruby crowded
		assert_field '[.threads[], .tasks[]? | select(any(.frames[]; .function == "wait_for_work"))] | length' 3
	done
	"${RUBY:-ruby}" -e 'exit RUBY_VERSION < "3.3"' || assert_field '.tasks[0].kind' ruby-thread
}

@test "ruby: a damaged stack gives a warning and no frames" {
	traced ruby spiral
	# The frame at its bottom loses its mark.
	replace_bytes core "b'\x99\x79' + bytes(4)" "bytes(6)"
	walk core
	assert_refused 'Ruby [0-9.]+ in .* has structures that do not fit'
}

@test "ruby: frames that YJIT has compiled" {
	"${RUBY:-ruby}" --disable-gems --yjit -e 'exit RubyVM::YJIT.enabled?' || skip "this Ruby has no YJIT"
	traced ruby hot --yjit --yjit-call-threshold=2
}

@test "perl: subs and evals stand among the sorts, overloads and XS functions that call them" {
	traced perl calls
	assert_order main::stop Till::price Till::__ANON__ Perl_amagic_call main::total main::by_total main::handle \
		main::__ANON__ main::calls '(main)' perl_run
	assert_field '.threads[0].frames | map(.module + " " + .function)
		| [(.[] | select(test("main::__ANON__|^Util.so|main::calls")) | sub("^Util.*"; "XS") | sub(".* "; ""))]
		| join(" ")' 'main::__ANON__ XS main::calls'
	assert_origin perl main::stop
	assert_slim_is_same
}

@test "perl: a native stack that is lost in the C library keeps the script's frames" {
	[[ -z ${PERL:-} ]] || skip "another Perl may be in a library"
	traced perl calls
	expected=$(script_frames .crashed)
	mkdir root
	walk --no-fold --sysroot root core "$(command -v perl)"
	assert_field '.threads[0].complete' false
	assert_equal "$(script_frames .crashed)" "$expected"
}

@test "perl: a recursion, and a second thread" {
	traced perl spiral
	traced perl threaded
	assert_equal "$(grep -c '^stack ' log)" 2
}

@test "perl: a recursion that overflows the native stack is told by its subs" {
	[[ ! ${EMULATED:-} ]] || skip "qemu-user's cores have no address of a fault"
	need perl
	# shellcheck disable=SC2016
	(ulimit -s 256 && crash "${PERL:-perl}" -e 'use overload q("") => \&text; sub text { "$_[0]." } print bless {}')
	walk core
	assert_field '.crash.kind' stack-overflow
	assert_origin perl main::text
}

@test "perl: a sub that is stopped at a statement which is not its own has no line" {
	[[ ! ${EMULATED:-} ]] || skip "qemu-user writes no core for SIGXCPU"
	need perl
	local line='.threads[0].frames[] | select(.function == "main::spin").line' own other
	# shellcheck disable=SC2016
	(ulimit -S -t 1 && crash "${PERL:-perl}" -MB -e 'sub other { 1 }' -e 'sub spin { 1 while 1 }' \
		-e 'syswrite STDOUT, join(" ", map ${B::svref_2object($_)->ROOT}, \&spin, \&other) . "\n"; spin()')
	walk core
	assert_field "$line" 2
	read -r own other <log
	replace_bytes core "($own).to_bytes(8, 'little')" "($other).to_bytes(8, 'little')"
	walk core
	assert_field "$line" null
}

@test "perl: a name is whole at its limit, and is marked where it is cut" {
	need perl
	local marks=('' ...) extra
	for extra in 0 1; do
		# shellcheck disable=SC2016
		crash "${PERL:-perl}" -e 'eval qq(#line 1 "@{["x" x shift]}"\nkill \$ENV{FATAL_SIGNAL} // "XCPU", $$)' $((16384 + extra))
		walk core
		assert_field "any(.threads[0].frames[]; .file == \"x\" * 16384 + \"${marks[extra]}\")" true
	done
}

@test "php: methods, closures and evals stand among the functions that call them" {
	traced php calls
	assert_order exec stop Till::price array_map Till::__get zend_std_read_property eval calls '{main}'
	assert_slim_is_same
}

@test "php: generators that wait in yield from, and a recursion" {
	traced php generated
	assert_order items shelves aisles zend_generator_resume generated
	traced php spiral
}

@test "php: a fiber goes on with the frames that started it" {
	"${PHP:-php}" -n -r 'exit((int)!class_exists("Fiber"));' || skip "this PHP has no fibers"
	traced php fibered
}

@test "php: another version gives a warning and no frames" {
	traced php calls
	interface=$("${PHP:-php}" -n -i | sed -n 's/^PHP Extension => //p')
	replace_bytes core "($interface).to_bytes(4, 'little')" "(20990101).to_bytes(4, 'little')"
	walk core
	assert_refused 'PHP 8[0-9.]+ in php.* is not a supported version'
}

@test "lua: functions have the names of globals, locals, upvalues, fields and methods" {
	traced lua calls
	assert_order os.execute stop price sum handle compare lua_pcallk pcall lua_callk table.sort calls 'main chunk' \
		lua_pcallk lua_pcallk
	assert_slim_is_same
}

@test "lua: a recursion, a long function, and a coroutine above its resumer" {
	traced lua spiral
	traced lua lengthy
	traced lua fibered
	assert_order stop calls lua_resume fibered
}

@test "lua: another version gives a warning and no frames, and so does one that is not what it says" {
	[[ ! ${EMULATED:-} ]] || skip "it changes the host's interpreter"
	need lua5.4
	for lie in '5.9:is not a supported version' '5.3:has structures that do not fit'; do
		cp "$(command -v lua5.4)" lua
		replace_bytes lua "b'Version: Lua 5.4'" "b'Version: Lua ${lie%:*}'"
		crash ./lua "$CORES/scripts/traced.lua" calls
		walk core
		assert_refused "Lua ${lie%:*}.* in lua ${lie#*:}"
	done
}

@test "lua: 5.3" {
	[[ -z ${LUA:-} ]] || skip "another version was asked for"
	for scenario in calls lengthy fibered; do
		LUA=lua5.3 traced lua $scenario
	done
}

@test "luajit: the interpreter's frames have their names, among the native ones" {
	traced luajit calls -joff
	assert_order execute stop price sum handle compare pcall sort calls 'main chunk' lua_pcall main
	assert_slim_is_same
}

@test "luajit: a recursion, a long function, and a coroutine above its resumer" {
	traced luajit spiral -joff
	traced luajit lengthy
	traced luajit fibered
}

@test "luajit: a trace is unwound, and has the call that it inlined" {
	traced luajit hot
	assert_warning "runs LuaJIT's trace"
	assert_field '.threads[0] | [.frames[0].function, .complete] | join(" ")' 'kill true'
	assert_equal "$(script_frames .crashed)" \
		"deliver:$(marked scripts/traced.lua deliver)|hot:$(marked scripts/traced.lua hot)|main chunk:$(marked scripts/traced.lua main)"
	assert_slim_is_same
}
