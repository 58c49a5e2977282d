#!/bin/bash
# What goes where: JSON, colour, pipes and graphs.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# on_terminal STATUS COMMAND...
on_terminal() {
    command -v script >/dev/null || skip "script(1) is needed for a terminal"
    TERM=xterm SHELL=$BASH exits "$1" script -qec "$(printf '%q ' "${@:2}")" /dev/null </dev/null
}

has_contract_keys() {
    json '.format == 1 and all(.cases, .seconds, .conversations, .messages, .valid, .semi_valid,
              .invalid, .undecided; type == "number")
          and .conversations == .valid + .semi_valid + .invalid + .undecided
          and .messages > .conversations and (has("error") | not)'
}

has_coverage_keys() {
    json '(.coverage | all(.rules, .covered, .violated, .vacuous, .svcov; type == "number")
              and .svcov == .covered / .rules)
          and (.rules | length) == .coverage.rules
          and all(.rules[]; (.id, .source | type == "string")
              and (.applied, .violated, .alone, .accepted, .tolerated | type == "number")
              and .alone <= .violated and .violated <= .applied)'
}

test_json_of_gen() {
    nearmiss 0 gen "$memo" --json
    has_contract_keys
    has_coverage_keys
    json '.findings == [] and .coverage.rules == 5'
}

test_json_of_run_and_replay() {
    run_mock 1 "crash lax" -o out
    has_contract_keys
    has_coverage_keys
    json '[.findings[] | [.kind, .rule]] == [["crash", "text.size"], ["accepted", "order.put"]]
          and all(.findings[]; .confirmed and .count >= 1 and .first_case >= 1
              and .case == "out/findings/\(.id).json")'
    json '.rules | INDEX(.id) | .["order.put"].accepted == 1 and .["text.size"].crashed > 0
          and (.["name.letters"] | .accepted == 0 and .tolerated > 0)'
    has stderr "crash: text.size" "accepted: order.put"
    nearmiss 1 replay out --json -- "$mock" '{port}' crash lax
    has_contract_keys
    json '.repeated == 2 and (.findings | length) == 2'
}

test_closing_table() {
    nearmiss 1 run "$memo" -o out -- "$mock" '{port}' crash
    grep -qE '^rule .* refused +tolerated +accepted .* hung +crashed$' stdout || fail "no table"
    has stdout "SVCov 100.0%" "Memo 3: A text has at most 32 bytes" out/findings/ "1 finding: 1 crash"
}

test_colour_only_on_a_terminal() {
    local run=("$bin/nearmiss" run "$memo" --cases 6 -- "$mock" '{port}' crash)
    on_terminal 1 "${run[@]}"
    has stdout $'\e[1;31mcrash'
    on_terminal 1 env NO_COLOR=1 "${run[@]}"
    lacks stdout $'\e'
    on_terminal 1 env TERM=dumb "${run[@]}"
    lacks stdout $'\e'
    on_terminal 0 "$bin/nearmiss" gen "$memo" --json
    json '.cases > 0'
}

test_pipes_get_plain_text() {
    TERM=xterm nearmiss 1 run "$memo" -- "$mock" '{port}' crash
    ! grep -q $'[\e\r]' stdout stderr || fail "control codes in a pipe"
}

test_a_reader_may_leave_early() {
    local pipe
    exec {pipe}> >(true)
    wait $!
    "$bin/nearmiss" plan "$memo" 1>&"$pipe" 2>stderr || fail "status $?"
    same "$(<stderr)" ""
}

test_lost_results_are_an_error() {
    local status=0
    "$bin/nearmiss" check "$memo" >/dev/full 2>stderr || status=$?
    same "$status" 2
    has stderr "cannot write the results: No space left on device"
}

test_a_closed_standard_error_does_no_harm() {
    exits 1 sh -c 'exec "$@" 2>&-' sh "$bin/nearmiss" run "$memo" --json -- "$mock" '{port}' crash lax
    json '.cases == .suite and [.findings[].confirmed] == [true, true]'
}

test_graphviz_takes_the_rule_tree() {
    command -v dot >/dev/null || skip "Graphviz is not installed"
    nearmiss 0 plan smtp --dot
    mv stdout tree.dot
    exits 0 dot -Tsvg tree.dot
    same "$(<stderr)" ""
    has stdout '>request<' '>response<' '>Rcpt<' '>local.size<'
}

run_tests
