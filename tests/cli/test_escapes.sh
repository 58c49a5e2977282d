#!/bin/bash
# Bytes from a server or a file reach neither the terminal nor the JSON as they are.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

is_harmless() {
    ! LC_ALL=C grep -aq '[^[:print:]]' "$@" || fail "raw bytes in one of: $*"
}

# shown_harmless STATUS COMMAND ARGUMENT...: as text and as JSON.
shown_harmless() {
    nearmiss "$@"
    is_harmless stdout stderr
    grep -qF '\x1b' stdout stderr || fail "the bytes are not shown at all"
    nearmiss "$1" "$2" --json "${@:3}"
    is_harmless stdout stderr
    json '[.. | strings | explode[] | select(. < 32 and . != 10 or . > 126)] == []'
}

test_in_replies_and_last_words() {
    shown_harmless 1 run "$memo" --cases 6 -- "$mock" '{port}' escapes crash
    json '[.findings[].kind] == ["bad_reply", "crash"]'
    is_harmless nearmiss-out/findings/*
    has "nearmiss-out/findings/$(jq -r '.findings[1].id' stdout).json" 'last words \\x1b'
    shown_harmless 1 replay "$(jq -r '.findings[0].case' stdout)" -- "$mock" '{port}' escapes
}

test_in_errors() {
    shown_harmless 3 run "$memo" -- "$mock" '{port}' escapes only-carol
    shown_harmless 3 run "$memo" -- "$mock" '{port}' escapes stillborn
}

test_in_names_and_files() {
    shown_harmless 0 gen "$memo" --cases 1 --force -o $'out\e[2J\xff'
    shown_harmless 2 check $'\e[2J.nm'
    sed 's/"Memo 3" "A text/"Memo \\x1b[2J" "\\x1b[2J\\xff/; s/"a name that/"\\x1b[2J/' "$memo" >odd.nm
    shown_harmless 0 check odd.nm
    run_mock 1 crash --cases 6 -o out
    jq '.site = "\u001b[2J" | .finding.id = "\u001b[2J"' out/findings/* >odd.json
    shown_harmless 1 replay odd.json -- "$mock" '{port}' crash
}

run_tests
