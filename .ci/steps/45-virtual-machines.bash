# shellcheck shell=bash disable=SC2154
step "Java and JavaScript"
command -v javac >/dev/null || scripts/install-packages default-jdk-headless
command -v node >/dev/null || scripts/install-packages nodejs
"$shared/corpus/runtimes/make-cores.sh" "$scratch/machines" jvm v8
"$shared/corpus/score" "$scratch/machines"
scripts/check-glance "$scratch/machines"
rm -rf "$scratch/machines"
