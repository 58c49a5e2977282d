#!/bin/bash
# Whole runs through TLS: what is found inside it, and around the switch to it.
# shellcheck source=tests/tls/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"

test_waiting() {
    take_keys
    exits 0 "$build/tests/tls/test_tls_waiting"
}

test_a_self_signed_server_needs_no_options() {
    take_keys
    cp stranger.pem server.pem
    run_locker 0 ""
    json '.coverage.svcov == 1'
    has events "tls TLSv1.3 unnamed" "tls line PUT buy milk" "plain line PUT buy milk"
    same "$(<stderr)" ""
}

test_tls_from_the_first_byte() {
    run_locker 0 wrapped --tls
    has events "tls line PUT buy aaaa 65543"
    lacks events "plain line"
    alone text.size '> 0'
    alone wait.greeting '> 0'
}

test_half_close_still_reads() {
    run_locker 1 "wrapped take-unended" --tls --rule line.end
    only_finding '.kind == "accepted" and .rule == "line.end"'
    has events "tls close_notify and shutdown 12"
    run_locker 1 "wrapped take-unended tls-1.2" --tls --rule line.end
    only_finding '.kind == "accepted"'
    run_locker 1 "wrapped look-ahead" --tls --rule line.end
    only_finding '.kind == "accepted"'
}

test_a_crash_behind_the_switch() {
    run_locker 1 crash-on-text --jobs 2
    only_finding '.kind == "crash" and .rule == "text.size" and (.summary | test("crash_on_text"))'
    # Minimising keeps the switch, and finds the least size.
    json '[.steps[].send] == ["hello", "secure", "hello", "put"]' out/findings/*.json
    has out/findings/*.json "PUT buy aaaaaaaaaaaaaaaaaaaaaaaaa"
    lacks out/findings/*.json "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
    replay_locker 1 crash-on-text
    replay_locker 0 ""
    replay_locker 3 hang-up
    error_says "the TLS handshake with" "it closed the connection"
}

test_a_hang_behind_the_switch() {
    run_locker 1 spin-on-text --rule text.size --timeout 300ms
    only_finding '.kind == "hang" and (.summary | test("spin_on_text"))'
}

test_a_close_without_close_notify_is_a_close() {
    run_locker 1 close-on-text --rule text.size
    only_finding '.kind == "closed" and .summary == "closed with no reply to Put"'
}

test_a_finding_under_tls_names_the_flag() {
    run_locker 1 "wrapped crash-on-text" --tls --rule text.size
    replay_locker 1 "wrapped crash-on-text" --tls
    lacks stderr --tls
    replay_locker 3 "wrapped crash-on-text" --timeout 100ms
    has stderr "was found with --tls"
    error_says "sent no greeting" "add --tls"
}

test_starttls() {
    run_locker 3 insist
    error_says "530 SECURE first" "add --starttls"
    run_locker 1 "insist crash-on-text" --starttls
    only_finding '.kind == "crash"'
    lacks events "plain line PUT buy aaaa"
    alone wait.greeting '== 0'
    alone secure.last '> 0'
    alone order '> 0'
    # The finding's file holds the way into TLS.
    replay_locker 1 "insist crash-on-text"
    replay_locker 1 "insist crash-on-text" --starttls
    run_locker 3 decline --starttls
    error_says "502 no TLS here" "leave out --starttls"
}

test_injected_plain_text() {
    local mode
    run_locker 1 keep-input --rule secure.last
    only_finding '.kind == "accepted" and .rule == "secure.last"'
    replay_locker 1 keep-input
    for mode in "" close-if-followed answer-at-once answer-late; do
        patience=20 run_locker 0 "$mode" --rule secure.last --timeout 1m
        alone secure.last '> 0'
        same "$(<stderr)" ""
    done
    run_locker 0 decline --rule secure.last
    alone secure.last '== 0'
}

test_injection_into_a_running_server() {
    take_keys
    start_mock keep-input
    nearmiss 1 run "$locker" --json -o out --rule secure.last --connect "$address"
    only_finding '.rule == "secure.last"'
    start_mock
    patience=20 nearmiss 0 run "$locker" --json -o out2 --rule secure.last --timeout 1m \
        --connect "$address"
    alone secure.last '> 0'
}

test_a_tolerated_request_leads_to_a_handshake() {
    run_locker 0 tolerant --rule secure.argument
    grep -A 2 -F "plain line SECURE now" events >sequel
    has sequel "tls TLSv1.3"
    json '.rules[] | select(.id == "secure.argument") | .tolerated > 0'
}

test_tls_is_not_nested() {
    run_locker 1 agree-twice --rule secure.again
    json '.findings | length > 0 and all(.kind == "accepted")'
}

test_key_log() {
    SSLKEYLOGFILE=keys.log run_locker 0 wrapped --tls --jobs 3
    same "$(stat -c %a keys.log)" 600
    same "$(grep -c '^CLIENT_TRAFFIC_SECRET_0 ' keys.log)" "$(grep -c handshake events)"
    same "$(grep -cvE '^[A-Z_0]+ [0-9a-f]{64} [0-9a-f]{64,96}$' keys.log)" 0
    cp keys.log earlier.log
    SSLKEYLOGFILE=keys.log run_locker 0 "wrapped tls-1.2" --tls --cases 1
    has keys.log CLIENT_RANDOM "$(head -n 1 earlier.log)"
    SSLKEYLOGFILE=nowhere/keys.log run_locker 2 wrapped --tls
    error_says "cannot write nowhere/keys.log" SSLKEYLOGFILE
    SSLKEYLOGFILE=unused.log run_locker 0 decline
    [[ ! -e unused.log ]] || fail "TLS was set up without need"
}

run_tests
