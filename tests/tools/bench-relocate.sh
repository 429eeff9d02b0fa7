#!/usr/bin/env bash
# usage: bench-relocate.sh DIR
# Scores relocation on the labelled elements in DIR. The last line printed is the result, as JSON.
set -euo pipefail
source "$(dirname "$0")/common.sh"

[[ -d ${1:-} ]] || die "usage: make bench-relocate DATA=DIR"
DATA=$(cd "$1" && pwd)
export DATA
log=$(mktemp)
trap 'rm -f "$log"' EXIT

cargo test --lib matching::likeness::bench::relocate -- --ignored --exact --nocapture | tee "$log" >&2
# On one thread, the test runner puts the test's name at the start of the line.
grep -o '{"top1".*' "$log" | tail -n 1 || die "the benchmark printed no result"
