# shellcheck shell=bash disable=SC2154
step "Situations from the field, and aarch64's extensions"
"$shared/corpus/field/make-cores.sh" "$scratch/field"
"$shared/corpus/score" "$scratch/field" "$shared/corpus/aarch64-extensions"
rm -rf "$scratch/field"
