#!/bin/bash
# The default SMTP suite, with no server and against the fault-free demo.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

test_the_suite_is_small_and_covers_the_rules() {
    nearmiss 0 gen smtp --json
    json '.cases == .suite and .cases < 7884 and .ambiguous < 0.05 * .cases'
    json 'all(.rules[] | select(.alone == 0); .blocked_by != [])'
    nearmiss 0 gen smtp --json --cases "$(jq '2 * .coverage.rules' stdout)"
    json '.coverage.svcov >= 0.97'
}

test_the_clean_server_gives_no_finding() {
    patience=240 nearmiss 0 run smtp --json -- "$bin/demo-smtp-clean" '{port}'
    json '.findings == [] and .cases == .suite and .uncounted < 0.15 * .cases'
    json '.coverage | .covered == .offered and .reached_at_case <= 2 * .rules'
    # Of the extensions it has only SIZE, with a limit that is not the sample's.
    json '[.rules[] | select(.offered == false) | .source] | all(test("RFC (5321|1870)") | not)'
    json '[.rules[] | select(.id == "size.declared" or .id == "size.limit") | .refused == .violated and .alone > 0] == [true, true]'
    json '.rules[] | select(.id == "auth.again") | .offered == false'
}

run_tests
