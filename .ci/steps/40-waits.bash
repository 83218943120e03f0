# shellcheck shell=bash disable=SC2154
step "Waits and heaps"
"$shared/corpus/inspect/make-cores.sh" "$scratch/waits" waits heap
"$shared/corpus/causes/make-cores.sh" "$scratch/waits" no-deadlock
"$shared/corpus/score" "$scratch/waits"
rm -r "$scratch/waits"
