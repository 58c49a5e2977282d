#!/bin/bash
# Wireshark finds no fault in a written capture, and reads SMTP in it, even inside TLS.
# Usage: test_wireshark.sh CAPTURE_SAMPLE
set -euo pipefail
command -v tshark >/dev/null || exit 77
file=$(mktemp)
trap 'rm -f "$file"' EXIT
"$1" "$file"

# expect WANTED FILTER FIELD
expect() {
    local found
    found=$(tshark -n -r "$file" -o ip.check_checksum:TRUE -o tcp.check_checksum:TRUE \
        -o udp.check_checksum:TRUE -Y "$2" -T fields -e "$3" | xargs)
    if [[ $found != "$1" ]]; then
        echo "$3 of '$2' is '$found', not '$1'" >&2
        exit 1
    fi
}

expect '' 'tcp.analysis.flags || _ws.malformed || _ws.expert.severity >= warning' frame.number
expect 'DATA QUIT STAR EHLO' smtp.req.command smtp.req.command
expect '9 5008' 'udp.checksum.status == 1' udp.length
