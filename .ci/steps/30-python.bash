# shellcheck shell=bash disable=SC2154
step "Python's frames and tasks, in each version"
"$shared/corpus/runtimes/make-cores.sh" "$scratch/python" python
"$shared/corpus/score" "$scratch/python"
scripts/check-glance "$scratch/python"
rm -rf "$scratch/python"
