#!/bin/bash
# Repeats Tables 5 and 6 of the SFSNP paper on the demo server: faults, cases and time for each marking.
set -euo pipefail
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

printf '%-18s %6s %7s %7s %12s %8s\n' marking marks cases faults 'last found at' seconds
for options in '--marking none' '--marking paper' '--depth 1' '--depth 0'; do
    read -ra flags <<<"$options"
    marks=$("$build/nearmiss" plan smtp --json "${flags[@]}" | jq .marked)
    status=0
    "$build/nearmiss" run smtp --json --force -o "$scratch/out" "${flags[@]}" \
        -- "$build/demo-smtp" '{port}' >"$scratch/result" 2>/dev/null || status=$?
    ((status == 1)) || { jq -r '.error // "nothing was found"' "$scratch/result" >&2 && exit 1; }
    read -r cases faults last seconds < <(jq -r '[.cases, (.findings | map(select(.confirmed)) | length),
        (.findings | map(.first_case) | max), .seconds] | @tsv' "$scratch/result")
    printf '%-18s %6d %7d %7d %12d %8.1f\n' "$options" "$marks" "$cases" "$faults" "$last" "$seconds"
done
