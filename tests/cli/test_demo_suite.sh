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
    json '.findings == [] and .cases == .suite and .uncounted == 0 and .coverage.svcov >= 0.97'
}

run_tests
