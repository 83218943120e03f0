# shellcheck shell=bash disable=SC2154
step "Ruby's, Perl's, PHP's and Lua's frames"
"$shared/corpus/runtimes/make-cores.sh" "$scratch/scripts" scripts
"$shared/corpus/score" "$scratch/scripts"
scripts/check-glance "$scratch/scripts"
rm -rf "$scratch/scripts"
