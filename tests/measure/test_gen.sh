#!/bin/bash
# What `gen` writes for other tools, and what `cover` makes of it.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.sh"

verdicts() {
    jq -S '{conversations, messages, valid, semi_valid, invalid, undecided, coverage,
            rules: [.rules[] | {id, violated, alone}]}' stdout
}

test_a_capture_of_the_suite_scores_as_the_suite() {
    patience=200
    nearmiss 0 gen smtp --json --pcap suite.pcap
    verdicts >generated
    nearmiss 0 cover smtp suite.pcap --json
    same "$(verdicts)" "$(<generated)"

    editcap -r suite.pcap start.pcap 1-6000
    tshark -r start.pcap -T fields -e frame.protocols -e smtp.req.command -e _ws.malformed \
        -e tcp.analysis.flags >dissected 2>/dev/null
    has dissected $'tcp:smtp\tEHLO' $'tls:smtp\tEHLO' smtp:imf
    same "$(cut -f 3,4 dissected | sort -u)" $'\t'
}

test_a_spec_with_no_sample_refusal() {
    nearmiss 0 gen "$memo" --json --pcap suite.pcap
    jq .coverage stdout >generated
    nearmiss 0 cover "$memo" suite.pcap --json
    same "$(jq .coverage stdout)" "$(<generated)"
}

test_datagrams_and_a_secret() {
    local vault=$here/../binary/vault.nm
    nearmiss 0 gen "$vault" --set psk=sesame --cases 60 --pcap suite.pcap
    nearmiss 0 cover "$vault" suite.pcap --set psk=sesame --json
    json '.conversations == 60 and .coverage.svcov == 1'
    nearmiss 0 cover "$vault" suite.pcap --json
    json '.valid + .semi_valid == 0'
    has stderr "--set psk=VALUE"
}

test_raw_seeds() {
    nearmiss 0 gen "$memo" --format raw -o seeds
    same "$(cat seeds/000001-*.raw)" $'HELLO alice\r\nPUT buy milk\r\nQUIT\r'
    same "$(find seeds -mindepth 1 \( ! -name '*.raw' -o -empty \))" ""
    nearmiss 0 cover "$memo" seeds --json
    json '.coverage.svcov == 1 and .replies_assumed == .conversations'

    echo mine >seeds/notes.raw
    nearmiss 2 gen "$memo" --format raw -o seeds
    nearmiss 0 gen "$memo" --format raw -o seeds --force --cases 2
    same "$(find seeds -type f | wc -l) $(<seeds/notes.raw)" "3 mine"
    nearmiss 2 gen "$memo" --format raw --json
    error_says "needs -o DIR"
}

test_a_capture_that_cannot_be_written() {
    nearmiss 2 gen "$memo" --pcap /dev/full --json
    error_says "No space left"
}

test_what_is_measured_is_not_overwritten() {
    nearmiss 0 gen "$memo" --format raw -o seeds --pcap theirs.pcap
    cksum theirs.pcap seeds/* >before
    nearmiss 2 gen "$memo" --missing-from theirs.pcap --pcap ./theirs.pcap
    has stderr "with an input"
    nearmiss 2 gen "$memo" --missing-from theirs.pcap --html theirs.pcap
    nearmiss 2 gen "$memo" --missing-from seeds --format raw -o seeds --force
    has stderr "is to be measured"
    same "$(cksum theirs.pcap seeds/*)" "$(<before)"
}

test_missing_from() {
    nearmiss 0 gen "$memo" --rule 'name.*' --pcap theirs.pcap --port 7025
    nearmiss 0 gen "$memo" --port 7025 --missing-from theirs.pcap --pcap ours.pcap --json --fail-under 100
    has stderr "cover 2 of 5 rules"
    json '[.rules[] | select(.violated > 0).id] == ["text.size", "text.ascii", "order.put"]
          and .coverage.covered_together == 5 and all(.rules[]; has("diagnosis") | not)'
    nearmiss 0 cover "$memo" theirs.pcap ours.pcap --port 7025 --fail-under 100

    run_mock 1 crash --port 7025 --missing-from theirs.pcap -o out
    json '[.findings[].rule] == ["text.size"] and .coverage.covered == 3'
    same "$(grep HELLO received | sort -u)" $'HELLO alice\r'

    nearmiss 0 gen "$memo" --port 7025 --missing-from theirs.pcap --missing-from ours.pcap --json
    json '.cases == 1 and .valid == 1'
    nearmiss 2 gen "$memo" --port 25 --json
    error_says "--missing-from"
}

run_tests
