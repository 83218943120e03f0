# shellcheck shell=bash disable=SC2154
step "Values"
"$shared/corpus/inspect/make-cores.sh" "$scratch/values" values
"$shared/corpus/score" "$scratch/values"
rm -r "$scratch/values"
# Debian 12's libc++ cannot be installed beside libunwind, so the tests take the one that those cases have fetched.
LIBCXX=${TOOLCHAINS:-${XDG_DATA_HOME:-$HOME/.local/share}/corewalk-toolchains}/libcxx-14 bats -f 'libc\+\+' test/bats/values.bats
