#!/usr/bin/env bash
# Opens a review in headless Chromium, wide and narrow. Usage: browser.sh ACKCHECK
set -euo pipefail
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" review "$here/awkward-names.yaml" --against-set broker.nodes=3 --out "$scratch" >/dev/null
echo "<script>$(cat "$here/browser.js")</script>" >>"$scratch/index.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --enable-logging=stderr --user-data-dir="$scratch/profile")
if ((EUID == 0)); then flags+=(--no-sandbox); fi
for width in 1280 500; do
  chromium "${flags[@]}" --window-size="$width,900" --dump-dom "file://$scratch/index.html" \
    >"$scratch/dom" 2>"$scratch/log"
  if grep ':CONSOLE' "$scratch/log" || ! grep -q '<title>passed</title>' "$scratch/dom"; then
    echo "The review failed in Chromium, $width pixels wide."
    exit 1
  fi
done
echo "The review passed in Chromium."
