# shellcheck shell=bash disable=SC2154
step "Goroutines, and the panics of Go and Rust"
scripts/install-packages golang-go rustc
"$shared/corpus/runtimes/make-cores.sh" "$scratch/go-rust" go rust
"$shared/corpus/score" "$scratch/go-rust"
scripts/check-glance "$scratch/go-rust"
rm -rf "$scratch/go-rust"
