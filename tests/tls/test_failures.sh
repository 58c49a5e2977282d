#!/bin/bash
# Servers that fail in the handshake, and options that make no sense.
# shellcheck source=tests/tls/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"

test_a_crash_in_the_handshake() {
    run_locker 1 crash-in-handshake --rule secure.again
    only_finding '.kind == "crash" and (.summary | test("crash_in_handshake"))'
    replay_locker 1 crash-in-handshake
}

test_a_server_that_agrees_and_cannot() {
    run_locker 0 mute --timeout 300ms
    has stderr "no answer in 0.3 s" "The cases that need TLS go uncounted"
    alone secure.again '== 0'
    alone secure.last '== 0'
    alone text.size '> 0'
    # One for the case that met it, and one for a valid conversation.
    same "$(grep -c "plain ignored" events)" 2
    run_locker 0 hang-up --jobs 2
    same "$(grep -c "it closed the connection" stderr)" 1
}

test_a_handshake_that_fails_only_sometimes_is_a_finding() {
    cat "$locker" - >late.nm <<<"sequence plain = hello, quit
sequence late = hello, put, secure, hello, quit"
    locker=late.nm run_locker 1 hang-up-after-put
    json '.findings | length > 0 and all(.summary == "closed in the TLS handshake")'
    lacks stderr uncounted
}

test_the_first_handshake_fails() {
    run_locker 3 "" --tls
    error_says "its answer is not TLS" "220 ready" "leave out --tls"
    run_locker 3 "wrapped mute" --tls --timeout 100ms
    error_says "no answer in 0.1 s" "speaks TLS on this port"
    run_locker 3 hang-up --starttls
    error_says "the TLS handshake with" "it closed the connection"
}

test_starttls_is_not_on_offer() {
    run_locker 3 no-offer --starttls
    error_says "does not offer what step 2" "leave out --starttls"
}

test_an_alert_suggests_tls() {
    run_locker 3 alert
    error_says "add --tls"
}

test_interrupt_in_the_handshake() {
    local process status=0
    take_keys
    "$bin/nearmiss" run "$locker" -o out --timeout 10m -- "$mock" '{port}' mute >stdout 2>stderr &
    process=$!
    eventually grep -qs ignored events
    kill -TERM "$process"
    wait "$process" || status=$?
    same "$status" 130
    lacks stderr handshake
}

test_contradictions() {
    run_locker 2 "" --tls --starttls
    error_says "exclude each other"
    run_locker 2 "" --key client.key
    error_says "Add --cert"
    run_locker 2 "" --server-name "$(printf %0256d 0)"
    error_says "--server-name takes"
    [[ ! -e events && ! -e out ]] || fail "something was started"
    nearmiss 2 run "$memo" --json --starttls -- "$mock" '{port}'
    error_says "needs a transition with the clause"
    sed 's/ tcp / udp /; /on connect/d' "$memo" >datagrams.nm
    nearmiss 2 run datagrams.nm --json --insecure -- "$mock" '{port}'
    error_says "TLS needs TCP"
}

run_tests
