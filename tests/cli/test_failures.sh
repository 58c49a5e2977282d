#!/bin/bash
# Servers and disks that fail: each gets its cause named, and the right exit status.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

test_a_broken_spec_starts_no_server() {
    sed 's/h.name) <=/h.nmae) <=/' "$memo" >broken.nm
    memo=broken.nm run_mock 2 sound -o out
    error_says broken.nm: "no field 'nmae'"
    [[ ! -e out && ! -e connections ]] || fail "the run began"
}

test_a_closed_port() {
    start_mock closed
    nearmiss 3 run "$memo" --connect "$address" -o out --json
    error_says "cannot connect to $address: Connection refused"
    [[ ! -e out ]] || fail "a campaign was made"
    nearmiss 0 gen "$memo" --cases 1 -o suite
    nearmiss 3 replay suite --connect "$address" --json
    error_says "Connection refused"
}

test_a_server_that_cannot_start() {
    nearmiss 3 run "$memo" --json -- ./absent '{port}'
    error_says "cannot run ./absent: No such file"
    run_mock 3 stillborn
    error_says "ended during start-up: exit status 7" "the licence has expired"
    run_mock 3 closed --start-timeout 300ms
    error_says "did not listen" --start-timeout
}

test_a_server_that_does_not_start_again() {
    nearmiss 3 run "$memo" -o out --json -- sh -c "mkdir lock && exec '$mock' {port} crash"
    error_says "ended during start-up" "File exists" --resume
    json '[.findings[] | .kind, .confirmed] == ["crash", false]'
    run_mock 1 crash -o out --resume
    json '.cases == .suite and [.findings[] | .kind, .confirmed] == ["crash", true]'
}

test_a_server_that_never_answers() {
    run_mock 3 mute
    error_says "sent no greeting" --timeout
    start_mock mute
    nearmiss 3 run "$memo" --connect "$address" --timeout 200ms --json
    error_says "sent no greeting"
}

test_a_server_that_answers_without_end() {
    local mode
    for mode in endless-reply endless-replies endless-line; do
        run_mock 3 $mode
        error_says "answers without end" "  > " "  < 250"
        (($(wc -l <error) < 30)) || fail "the message is a flood too"
        run_mock 1 "provoked $mode" --rule text.size --cases 3 -o $mode
        json '[.findings[] | .kind, .summary, .confirmed] == ["hang", "answers without end", true]'
        nearmiss 1 replay $mode -- "$mock" '{port}' provoked $mode
    done
}

test_a_server_that_refuses_the_valid_conversation() {
    run_mock 3 only-carol
    error_says "refused the valid conversation at step 1" "> HELLO alice" "< 550 no such user" \
        "--set user=" "Check that it speaks memo"
}

test_a_server_that_dies_mid_run() {
    start_mock crash
    nearmiss 1 run "$memo" --connect "$address" -o out --json
    json '.target_died and .cases < .suite
          and [.findings[] | .kind, .rule, .confirmed] == ["crash", "text.size", false]'
    has stderr "stopped listening"
    nearmiss 1 replay out -- "$mock" '{port}' crash
    start_mock
    nearmiss 1 run "$memo" --connect "$address" -o out --resume --json
    json '(.target_died | not) and .cases == .suite and (.findings | length) == 1'
}

test_a_server_that_throttles_for_a_while() {
    local mode unhindered
    run_mock 0 sound
    unhindered=$(totals)
    for mode in throttle throttle-put ban; do
        rm connections
        start_mock $mode
        nearmiss 0 run "$memo" --connect "$address" --json
        has stderr "backing off"
        same "$(totals)" "$unhindered"
    done
}

test_a_file_size_limit() {
    exits 2 prlimit --fsize=65536 "$bin/nearmiss" run "$memo" -o out --json -- \
        "$mock" '{port}' crash lax
    error_says "cannot write out/" "File too large"
    run_mock 1 "crash lax" -o out --resume
    json '.cases == .suite and (.findings | length) == 2'
}

# on_disk SIZE ARGUMENT...: runs nearmiss with a disk of that size at ./disk.
on_disk() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    exits 2 unshare --mount sh -c 'mount -t tmpfs -o "size=$0" none disk && exec "$@"' \
        "$1" "$bin/nearmiss" "${@:2}"
}

test_a_full_disk() {
    local size
    mkdir disk
    unshare --mount mount -t tmpfs none disk 2>/dev/null || skip "mounting a small disk needs root"
    for size in 4k 40k 72k 100k; do
        on_disk $size run "$memo" -o disk/out --json -- "$mock" '{port}' crash lax
        error_says "cannot write disk/out/" "No space left on device" --resume
    done
    on_disk 100k gen "$memo" -o disk/out --json
    error_says "cannot write disk/out/" "No space left on device" --resume
}

run_tests
