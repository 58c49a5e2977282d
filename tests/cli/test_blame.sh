#!/bin/bash
# Finding the case that is to blame when the one at hand is not, or not alone.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

test_a_crash_after_the_conversation() {
    local culprit
    run_mock 1 crash
    culprit=$(jq '.findings[0].first_case' stdout)
    run_mock 1 late -o out
    json "[.findings[] | .rule, .confirmed, .first_case] == [\"text.size\", true, $culprit]
          and .cases == .suite and .uncounted == 0"
    json '.finding.stack[0].function == "crash_late" and (has("earlier") | not)' out/findings/*
    nearmiss 1 replay out -- "$mock" '{port}' late
    run_mock 1 late --cases "$culprit"
    json "[.findings[] | .rule, .confirmed, .first_case] == [\"text.size\", true, $culprit]"
}

test_late_crashes_in_a_row_are_all_seen() {
    local crashes
    run_mock 1 crash --rule text.size
    crashes=$(jq '.findings[0].count' stdout)
    run_mock 1 late --rule text.size
    json "[.findings[].count] == [$crashes]"
}

test_a_crash_that_needs_an_earlier_connection() {
    run_mock 1 armed -o out
    json '[.findings[] | .rule, .confirmed] == ["text.size", true]'
    json '.finding.stack[0].function == "crash_when_armed" and (.earlier | length) == 1' \
        out/findings/*
    nearmiss 1 replay out -- "$mock" '{port}' armed
    jq 'del(.earlier)' out/findings/* >alone.json
    nearmiss 0 replay alone.json -- "$mock" '{port}' armed
}

test_a_crash_that_does_not_repeat() {
    run_mock 1 once -o out
    json '.cases == .suite and [.findings[] | .kind, .confirmed, .count] == ["crash", false, 1]'
    has stderr "crash (unconfirmed)"
    json '.finding | .confirmed == false and .stack[0].function == "crash_only_once"' out/findings/*
    nearmiss 0 replay out -- "$mock" '{port}' once
}

run_tests
