#!/usr/bin/env bash
# Every export in FOLDER/definitions must get a verdict, and every file in FOLDER/spring a design
# that gets one. Usage: corpus.sh ACKCHECK FOLDER
set -euo pipefail
ackcheck=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Exit status 2 is a refusal, and anything above 3 a crash.
expect_verdict() {
  "$ackcheck" check "$1" --out "$scratch" >"$scratch/report" || (($? == 1 || $? == 3))
  printf '%s: %s\n' "${2##*/}" "$(tail -n 1 "$scratch/report")"
}

for export in "$2"/definitions/*.json; do
  expect_verdict "$export" "$export"
done
for file in "$2"/spring/*; do
  [[ $file != *.tsv ]] || continue
  "$ackcheck" import "$file" >"$scratch/design.yaml"
  expect_verdict "$scratch/design.yaml" "$file"
done
