#!/bin/bash
# `cover` on captures of real clients, as they are and as Wireshark's tools rewrite them.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.sh"
captures=$here/../measure/captures

no_rule_is_broken() {
    json 'all(.rules[], .reply_rules[]; .violated == 0)'
}

counts() {
    jq -S 'del(.seconds, .warnings)' stdout
}

test_real_clients_are_valid() {
    nearmiss 0 cover smtp "$captures" --json -o out
    json '.conversations == 5 and .messages == 32 and .valid == 4
          and .undecided_reasons == {encrypted: 1} and .coverage.svcov == 0'
    no_rule_is_broken
    has stderr "left out as no tests, unless you name them: $captures/README.md" \
        "ftp-control.pcap has no TCP conversation on port 25" "TCP port 21"
}

test_the_format_changes_nothing() {
    local format
    mergecap -F pcap -a -w all.pcap "$captures"/*.pcap
    nearmiss 0 cover smtp all.pcap all.pcap all.pcap all.pcap - --json <"$captures/smtp-helo.pcap"
    json '.conversations == 21 and .messages == 4 * 32 + 6'
    counts >before
    for format in pcapng nsecpcap modpcap; do
        editcap -F "$format" all.pcap "as.$format"
    done
    editcap -F pcapng -C 14 -T rawip all.pcap - | gzip >raw.pcapng.gz
    nearmiss 0 cover smtp as.* raw.pcapng.gz - --json < <(gzip <"$captures/smtp-helo.pcap")
    same "$(counts)" "$(<before)"
}

test_what_cannot_be_judged() {
    local whole=$captures/smtp-ehlo.pcap
    editcap -s 80 "$whole" short.pcap
    tshark -r "$whole" -Y '!(smtp.req.command == "RCPT")' -w gap.pcap 2>/dev/null
    tshark -r "$whole" -Y 'tcp.srcport == 25' -w server.pcap 2>/dev/null
    editcap -r "$whole" late.pcap 10-99
    editcap -r "$whole" early.pcap 1-10
    nearmiss 0 cover smtp ./*.pcap --json
    json '.undecided == 5 and .undecided_reasons ==
          {snap_length: 1, gap: 1, no_client: 1, no_start: 1, no_end: 1}'
    has stderr "mergecap"
    json '.advice | test("5 of 5 conversations are undecided")'
    no_rule_is_broken
}

test_what_can_be_judged_all_the_same() {
    local whole=$captures/smtp-two-mails.pcap
    editcap "$whole" no-handshake.pcap 1-3
    tshark -r "$whole" -Y 'tcp.dstport == 25' -w client.pcap 2>/dev/null
    mergecap -w doubled.pcap "$whole" "$whole" "$captures/ftp-control.pcap"
    nearmiss 0 cover smtp ./*.pcap --json
    json '.conversations == 3 and .valid == 3 and .messages == 33 and .replies_assumed == 1'
}

test_truncated_and_damaged_files() {
    nearmiss 0 gen "$memo" --pcap whole.pcap
    editcap -F pcap -r whole.pcap first.pcap 1-199
    local size
    size=$(stat -c %s first.pcap)
    head -c $((size + 20)) whole.pcap >cut.pcap
    { cat first.pcap && printf '\377%.0s' {1..64}; } >damaged.pcap
    { gzip <first.pcap && tail -c +$((size + 1)) whole.pcap | gzip | head -c 12; } >cut.pcap.gz
    nearmiss 0 cover "$memo" first.pcap --json
    local decided
    decided=$(jq '.conversations - .undecided' stdout)
    ((decided > 5)) || fail "too few conversations"
    for file in cut.pcap damaged.pcap cut.pcap.gz; do
        nearmiss 0 cover "$memo" "$file" --json
        has stderr "warning: $file" "packet 200"
        json "(.warnings | length) == 1 and .conversations - .undecided == $decided"
    done
}

test_other_ports_are_named() {
    nearmiss 2 cover "$memo" "$captures/ftp-control.pcap" "$captures/smtp-helo.pcap" --json -o out
    error_says "no TCP conversation on port 7000" "TCP port 21 (" "TCP port 25 (" "--port N"
    [[ ! -e out ]] || fail "it made a campaign of nothing"
    nearmiss 0 cover "$memo" "$captures/ftp-control.pcap" "$captures/smtp-helo.pcap" --json --port 21 --port 25
    json '.conversations == 3'
}

test_an_interrupt_gives_the_results_so_far() {
    local process status=0
    nearmiss 0 gen "$memo" --pcap whole.pcap
    mkfifo pipe
    "$bin/nearmiss" cover "$memo" pipe --json -o out >stdout 2>stderr &
    process=$!
    exec 3>pipe
    cat whole.pcap >&3
    eventually test -e out/findings
    kill -TERM "$process"
    wait "$process" || status=$?
    same "$status" 130
    json '.interrupted and .conversations > 0 and .warnings == []'
}

run_tests
