#!/usr/bin/env bats
# Completion in bash.

load helpers

# complete_words WORD...: what is offered for the last one.
complete_words() {
	# shellcheck source=../../completion/corewalk.bash
	source "$ROOT/completion/corewalk.bash"
	COMP_WORDS=("$@")
	COMP_CWORD=$(($# - 1))
	_corewalk "$1"
	echo "${COMPREPLY[*]}"
}

@test "options are completed for each command" {
	assert_equal "$(complete_words corewalk --sl)" --slim
	assert_equal "$(complete_words corewalk core --max)" --max-frames
	assert_equal "$(complete_words corewalk-hook --walk)" "--walk-memory --walk-timeout"
}

@test "values are completed, behind = and in a list too" {
	assert_equal "$(complete_words corewalk --format = s)" sentry
	assert_equal "$(complete_words corewalk-hook --keep =)" "slim full none"
	assert_equal "$(complete_words corewalk --unwind cfi,fr)" cfi,frame-pointer
}
