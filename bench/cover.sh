#!/bin/bash
# Compares `nearmiss cover` with tshark on one capture, and then measures it on one of ten times the
# size. Needs about 30 KB of disk for each of the CONVERSATIONS. Usage: bench/cover.sh [CONVERSATIONS]
set -euo pipefail
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"
count=${1:-100000}
capture=$scratch/capture.pcap

# measure LABEL CONVERSATIONS COMMAND...: prints a row, and sets $seconds and $megabytes.
measure() {
    local kilobytes
    command time -f '%e %M' -o "$scratch/time" "${@:3}" >"$scratch/out" 2>"$scratch/err" ||
        { cat "$scratch/err" >&2 && exit 1; }
    read -r seconds kilobytes <"$scratch/time"
    megabytes=$((kilobytes / 1024))
    printf '%-8s %14d %10d %9.1f %10d\n' "$1" "$2" $(($(stat -c %s "$capture") >> 20)) \
        "$seconds" "$megabytes"
}

measure_cover() {
    "$build/bench-capture" "$root/specs/smtp.nm" "$1" "$capture"
    measure cover "$1" "$build/nearmiss" cover smtp "$capture" --json
    jq -e ".conversations == $1" "$scratch/out" >/dev/null
}

printf '%-8s %14s %10s %9s %10s\n' '' conversations 'file MB' seconds 'memory MB'
measure_cover "$count"
ours=$seconds our_megabytes=$megabytes
measure tshark "$count" tshark -r "$capture" -Y smtp
theirs=$seconds
measure_cover $((10 * count))
printf 'cover is %.1f times as fast as tshark\n' "$(jq -n "$theirs / $ours")"
printf 'ten times the conversations take %.1f times as long, and %.2f times the memory\n' \
    "$(jq -n "$seconds / $ours")" "$(jq -n "$megabytes / $our_megabytes")"
