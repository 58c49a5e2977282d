# shellcheck shell=bash disable=SC2034 # The tests that source this use its variables.
# Shared by the tests here. Each takes the build directory, and works in a directory of its own.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(cd "$1" && pwd)
clean=$build/tests/binary/vault-clean
faulty=$build/tests/binary/vault-faulty
vault=$here/vault.nm
psk=correct-horse-battery

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
printf %s "$psk" >psk

fail() {
    echo "failed: $*" >&2
    cat stderr result.json >&2
    exit 1
}

# nearmiss STATUS COMMAND ARGUMENT... leaves the JSON in result.json.
nearmiss() {
    local expected=$1 command=$2 status=0
    shift 2
    "$build/nearmiss" "$command" --json "$@" >result.json 2>stderr || status=$?
    ((status == expected)) || fail "$command exited with $status, not $expected"
}

expect() {
    jq -e "$1" result.json >/dev/null || fail "$1"
}
