#!/bin/bash
# The tutorial shows the spec that is in examples/, and its commands do what it says.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"
spec=$here/../../examples/tutorial.nm

test_the_page_shows_the_whole_spec() {
    local shown
    shown=$(awk '/^## 5/ { exit } /^```/ { inside = !inside; next } inside && NF' \
        "$here/../../docs/tutorial.md")
    same "$shown" "$(grep -v -e '^#' -e '^$' "$spec")"
}

test_every_rule_is_broken_alone() {
    nearmiss 0 gen "$spec" --json
    json '.coverage.svcov == 1'
}

test_it_finds_the_two_faults() {
    nearmiss 1 run "$spec" -o out -- "$bin/demo-smtp" '{port}'
    has stdout 'crash: space.single at Helo: SIGSEGV in skip_blanks' \
        'hang: quoted.close at Vrfy.user: no reply to Vrfy: busy in measure_quoted' '2 findings'
    nearmiss 1 replay out -- "$bin/demo-smtp" '{port}'
    has stdout '2 of 2 findings repeated'
}

run_tests
