# shellcheck shell=bash
# bash completion for corewalk, corewalk-group and corewalk-hook. The options come from the command's own --help.

_corewalk_values() {
	case $1 in
	--format) echo text json html gdb sentry abrt ;;
	--color) echo auto always never ;;
	--keep) echo slim full none ;;
	--syslog) echo yes no ;;
	-t | --thread) echo crashed ;;
	--unwind) echo signal cfi exidx ia64 jit go code-analysis frame-pointer bad-call tail-call scan ;;
	esac
}

_corewalk() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} values list=

	# Bash splits --option=value into three words.
	if [[ $word == = ]]; then
		word=
	elif [[ $before == = ]]; then
		before=${COMP_WORDS[COMP_CWORD - 2]}
	fi
	values=$(_corewalk_values "$before")
	[[ $before != --unwind || $word != *,* ]] || list=${word%,*},

	COMPREPLY=()
	if [[ $values ]]; then
		mapfile -t COMPREPLY < <(compgen -P "$list" -W "$values" -- "${word#"$list"}")
	elif [[ $before == --sysroot || $before == --lib-path || $before == --*dir ]]; then
		compopt +o default -o dirnames 2>/dev/null
	elif [[ $word == -* ]]; then
		values=$("$1" --help 2>/dev/null | sed -nE 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p')
		mapfile -t COMPREPLY < <(compgen -W "$values" -- "$word")
	fi
}

complete -o default -F _corewalk corewalk corewalk-group corewalk-hook
