#!/bin/bash
# A run that is cut short and resumed ends as one that was not.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# survives 'MODE...' SIGNAL STATUS CONNECTION...: is interrupted at each connection in turn.
survives() {
    local unbroken files connection modes
    read -ra modes <<<"$1"
    run_mock 1 "$1" --cases 16 -o unbroken --force
    unbroken=$(totals)
    files=$(jq -c '{steps, earlier, finding: .finding.id}' unbroken/findings/*)
    for connection in "${@:4}"; do
        echo "SIG$2 at connection $connection"
        rm -rf out
        interrupt_at "$connection" "$2" "$3" run "$memo" --cases 16 -o out --timeout 60s -- \
            "$mock" '{port}' "${modes[@]}"
        run_mock 1 "$1" --cases 16 -o out --resume
        same "$(totals)" "$unbroken"
        same "$(jq -c '{steps, earlier, finding: .finding.id}' out/findings/*)" "$files"
    done
}

# These fall before, between and inside the confirming and minimising of the findings.
test_sigint() {
    survives "crash lax" INT 130 {1..28..3}
}

test_kill() {
    survives "crash lax" KILL 137 {2..29..3}
}

test_in_a_search_back() {
    survives late INT 130 6 7 9
    survives armed INT 130 4 5 8 12
    survives armed KILL 137 6 14
}

test_a_crash_that_does_not_repeat_is_not_lost() {
    interrupt_at 6 KILL 137 run "$memo" -o out --timeout 60s -- "$mock" '{port}' once
    [[ -e crashed ]] || fail "the interruption came before the crash"
    run_mock 1 once -o out --resume
    json '.cases == .suite and [.findings[] | .kind, .confirmed, .count] == ["crash", false, 1]'
}

test_an_interrupted_run_reports_what_it_has() {
    interrupt_at 40 TERM 130 run "$memo" -o out --timeout 60s --json -- "$mock" '{port}' crash
    json '.interrupted and .cases > 0 and .cases < .suite and .findings[0].confirmed'
    has stderr --resume
    interrupt_at 1 INT 130 replay out --timeout 60s --json -- "$mock" '{port}' crash
    json '.interrupted'
}

test_a_finished_campaign_resumes_to_the_same() {
    local finished
    run_mock 1 late -o out
    finished=$(totals)
    run_mock 1 late -o out --resume
    same "$(totals)" "$finished"
}

test_gen_resumes() {
    nearmiss 0 gen "$memo" -o whole
    nearmiss 0 gen "$memo" -o parts --cases 9
    nearmiss 0 gen "$memo" -o parts --resume
    diff -r whole/cases parts/cases || fail "the suites differ"
}

run_tests
