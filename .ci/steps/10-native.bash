# shellcheck shell=bash disable=SC2154
# These cores stay, for the later steps of .ci/run.
step "Known stacks, with the cache empty and then warm"
"$shared/corpus/native/make-cores.sh" "$scratch/native"
foreign=("$shared"/corpus/{s390x,aarch64,i386,arm,ppc64le,riscv64,ia64})
"$shared/corpus/score" "$scratch/native" "${foreign[@]}"
"$shared/corpus/score" "$scratch/native"
scripts/check-glance "$scratch/native"
