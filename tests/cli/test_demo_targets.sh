#!/bin/bash
# The faulty demo server in each of the ways that it can be built and reached.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

few=(smtp --rule ipv4.range --rule order.data.rcpt --cases 8 --json)

found_both_with_stacks() {
    json '[.findings[] | .kind, .confirmed, (.summary | split(" in ")[-1])]
          == ["crash", true, "pack_address", "crash", true, "share_quota"]'
}

needs_ptrace() {
    local scope=/proc/sys/kernel/yama/ptrace_scope
    [[ $EUID == 0 || ! -e $scope || $(<$scope) == 0 ]] || skip "attaching to a server needs root"
}

test_ids_survive_a_rebuild() {
    nearmiss 1 run "${few[@]}" -- "$bin/demo-smtp" '{port}'
    mv stdout before
    nearmiss 1 run "${few[@]}" -- "$bin/cli_demo_rebuilt" '{port}'
    found_both_with_stacks
    same "$(jq '.findings[].id' stdout)" "$(jq '.findings[].id' before)"
    [[ $(jq '.findings[].location' stdout) != "$(jq '.findings[].location' before)" ]] ||
        fail "the rebuild moved no line"
}

test_a_forked_child() {
    nearmiss 1 run "${few[@]}" -- "$bin/demo-smtp" --fork '{port}'
    found_both_with_stacks
}

test_a_sanitizer() {
    nearmiss 1 run smtp --rule domain.size --cases 60 -o out --json -- "$bin/demo-smtp-asan" '{port}'
    json 'all(.findings[]; .confirmed) and ([.findings[].summary] | sort) == [
              "AddressSanitizer: heap-buffer-overflow in fold_domain",
              "AddressSanitizer: stack-buffer-overflow in log_sender"]'
    json '.finding.report | contains("ERROR: AddressSanitizer")' "$(jq -r '.findings[0].case' stdout)"
}

# From outside, a child's crash is a connection that closes.
connects_to() {
    start_demo "$1" demo-smtp --fork
    nearmiss 1 run "${few[@]}" --connect "$address" -o out
    json '.cases == 8 and (.target_died | not) and all(.findings[]; .kind == "closed" and .confirmed)
          and ([.findings[].rule] | unique) == ["ipv4.range", "order.data.rcpt"]'
    nearmiss 1 replay out --connect "$address" --json
    json '.repeated == .cases'
}

watches() {
    needs_ptrace
    start_demo "$1" demo-smtp --fork
    nearmiss 1 run "${few[@]}" --connect "$address" --pid "$server" -o watched
    found_both_with_stacks
    has "/proc/$server/status" $'TracerPid:\t0' "(sleeping)"
}

test_connect() {
    connects_to 127.0.0.1
}

test_connect_with_pid() {
    watches 127.0.0.1
}

test_ipv6() {
    grep -qs '^0\{31\}1 ' /proc/net/if_inet6 || skip "there is no IPv6 loopback address"
    connects_to '[::1]'
    watches '[::1]'
}

test_a_watched_server_that_dies() {
    needs_ptrace
    start_demo 127.0.0.1 demo-smtp
    nearmiss 1 run "${few[@]}" --connect "$address" --pid "$server"
    json '.target_died and [.findings[].summary] == ["SIGABRT in pack_address"]'
}

test_a_running_server_that_stays_stuck_ends_the_run() {
    start_demo 127.0.0.1 demo-smtp
    nearmiss 1 run smtp --json --rule quoted.close --connect "$address"
    json '.target_died and .cases < .suite'
    json '[.findings[] | [.kind, .rule, .site]] == [["hang", "quoted.close", "Vrfy.argument"]]'
}

run_tests
