#!/usr/bin/env bats
# V8. NODE names another folder with node.

load helpers

[[ ! ${NODE:-} ]] || PATH=$NODE:$PATH

setup_file() {
	need node
	need_kernel_cores
	VERSION=$(node -p 'parseInt(process.versions.node)')
	export VERSION
}

teardown() {
	rm -f core
}

# die [OPTION...] -- SCENE [TIER]
die() {
	local options=()
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	crash node --allow-natives-syntax "${options[@]}" "$CORES/javascript/scenes.js" "${@:2}"
	walk --no-fold core
}

known_version() {
	[[ $VERSION =~ ^(20|22|24|25|26)$ ]] || skip "the layout of Node.js $VERSION is not known"
}

OWN_FRAMES='[.threads[0].frames[] | select(.file // "" | endswith("scenes.js"))]'

assert_traceback() {
	assert_field "$OWN_FRAMES"' | map("\(.function):\(.line)") | join(" ")' "$(logged frame)"
	assert_field '.threads[0].complete' true
	assert_field '.warnings | length' 0
}

assert_inlined() {
	assert_field "$OWN_FRAMES"' | map(select(.inlined)) | length > 0' "$1"
}

@test "interpreted frames are those of V8's own traceback, through a built-in function and an await" {
	known_version
	die -- chain
	assert_traceback
	assert_inlined false
	assert_field '[.threads[0].frames[].function] | .[index("each") + 1:][:2] | join(" ")' 'forEach serve'
	assert_field '.crash | [.origin.language, .origin.function, .reason] | join(" ")' 'javascript leaf '
	field 'del(.core)' >whole
	corewalk --slim slim core >/dev/null
	walk --no-fold slim
	field 'del(.core)' | diff whole -
}

@test "baseline frames have their lines" {
	known_version
	die --sparkplug -- chain baseline
	assert_traceback
}

@test "Maglev's frames have their inlined functions" {
	known_version
	((VERSION >= 24)) || skip "Node.js $VERSION is built without Maglev"
	die -- chain maglev
	assert_traceback
	assert_inlined true
}

@test "TurboFan's frames have their inlined functions, also once the code has been given up" {
	known_version
	for scene in chain deoptimized; do
		die -- "$scene" turbofan
		assert_traceback
		assert_inlined true
	done
}

@test "a loop that was compiled while it ran has its inlined call at each instruction of a callee and its return" {
	known_version
	local script=$CORES/javascript/returns.js steps=120 tiers=(--no-maglev)
	((VERSION < 24)) || tiers+=(--no-turbofan)
	for tier in "${tiers[@]}"; do
		run -0 "$ROOT/test/support/call_graph.py" --steps corewalk "$script" $steps \
			node --no-concurrent-recompilation --no-concurrent-osr "$tier" "$script"
		assert_output --regexp "^$steps moments at [0-9]+ distinct pcs: 0 with an impossible function, $steps with every"
		read -r _ _ _ distinct _ <<<"$output"
		((distinct > 20 && distinct < steps)) || fail "the steps have not gone round the loop: $output"
	done
}

@test "an exhausted heap is told with V8's text, and an abort is not" {
	known_version
	die --max-old-space-size=16 -- fill
	assert_field '.crash | [.reason, .message, .origin.function] | join("|")' \
		"out-of-memory|$(sed -n 's/^FATAL ERROR: //p' log)|fill"
	die -- abort
	assert_field '.crash | [.reason, .message] | @text' '[null,null]'
}

@test "--abort-on-uncaught-exception gives the error, and not an older one" {
	known_version
	die --abort-on-uncaught-exception -- throw
	assert_field '.crash | [.reason, .exception_type, .message, .origin.line] | join("|")' \
		"uncaught-exception|PriceError|PriceError: no price for item number 43|$(marked javascript/scenes.js fail)"
	die --abort-on-uncaught-exception -- null
	assert_field .crash.message "TypeError: Cannot read properties of undefined (reading 'price')"
	die --abort-on-uncaught-exception -- string
	assert_field '.crash | [.exception_type, .message] | @text' '[null,"no price"]'
}

@test "an error's text is whole at its limits, and past them the report says so" {
	known_version
	die --abort-on-uncaught-exception -- long 4096
	assert_field '.crash.message == "x" * 4096' true
	die --abort-on-uncaught-exception -- long 4097
	assert_field '.crash.message == "x" * 4096 + "..."' true
	die --abort-on-uncaught-exception -- joined 512
	assert_field '.crash.message == "x" * 512' true
	die --abort-on-uncaught-exception -- joined 2000
	assert_field .crash.message null
	assert_warning 'joined from more parts than the limit of 512$'
}

@test "a failed check of V8's is a fatal error, and its other traps are not exceptions" {
	known_version
	die -- check
	assert_field .crash.reason fatal-error
	die --abort-on-uncaught-exception -- trap
	assert_field '.crash | [.reason != "uncaught-exception", .message] | @text' '[true,null]'
}

@test "a V8 without its constants gives native frames and a warning" {
	build gcc generated.c -O2 -g -DV8
	crash ./exe deoptimized
	walk core exe
	assert_warning 'JavaScript frames are not named for V8 .* in exe: it exports no v8dbg_ constants'
}
