#!/bin/bash
# Datagrams reach a server that listens on IPv6 alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/helpers.sh"

if ! grep -qs '^0*1 ' /proc/net/if_inet6; then
    echo "skipped: this machine has no IPv6 loopback address"
    exit 77
fi

nearmiss 1 run "$vault" --set-file psk=psk --rule value.length -- "$faulty" ::1 '{port}' psk
expect '.uncounted == 0 and [.findings[] | .kind, .rule, .confirmed] == ["crash", "value.length", true]'
