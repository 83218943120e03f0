# shellcheck shell=bash disable=SC2154
step "Causes and blame that are easily got wrong"
"$shared/corpus/causes/make-cores.sh" "$scratch/causes"
"$shared/corpus/score" "$scratch/causes"
scripts/check-glance "$scratch/causes"
rm -rf "$scratch/causes"
