#!/bin/bash
# The kinds of file that `cover` takes besides captures, and those that it refuses.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.sh"

scores() {
    jq -S '{conversations, messages, valid, semi_valid, invalid, undecided,
            rules: [.rules[] | {id, applied, violated, alone, refused, accepted, crashed}]}' stdout
}

test_case_files_and_campaigns_of_gen() {
    nearmiss 0 gen "$memo" -o suite --json
    scores >generated
    for input in suite suite/cases/ suite/campaign.db; do
        nearmiss 0 cover "$memo" "$input" --json
        same "$(scores)" "$(<generated)"
    done
    sed 's/$/\r/' suite/cases/000002-*.json | iconv -t UTF-16 >CASE.JSON
    nearmiss 0 cover "$memo" CASE.JSON - --json < <(gzip <suite/cases/000003-*.json)
    json '.semi_valid == 2 and .replies_assumed == 0'
    nearmiss 2 cover "$here/sfsnp.nm" suite --json
    error_says "is for the protocol memo"
}

test_campaigns_of_run_and_cover() {
    run_mock 1 "crash lax" -o live
    scores >played
    nearmiss 0 cover "$memo" live --json -o again
    same "$(scores)" "$(<played)"
    totals >measured
    nearmiss 0 report again --json
    same "$(totals)" "$(<measured)"
    nearmiss 0 cover "$memo" live/findings --json
    json '.conversations == 2'

    nearmiss 2 cover "$memo" again -o again --force --json
    error_says "is to be measured"
    nearmiss 0 cover "$memo" . -o again --force --json
}

test_another_version_of_the_spec() {
    run_mock 0 "" -o live
    nearmiss 0 gen "$memo" -o suite
    sed 's/^rule name.size/rule name.length/; s/size(p.text) <= 32/size(p.text) <= 8/' "$memo" >new.nm
    nearmiss 0 cover new.nm live --json
    has stderr "another version of the spec"
    json '.rules | INDEX(.id) | .["name.length"].violated == 0 and .["order.put"].alone > 0'
    nearmiss 0 cover new.nm suite --json
    json '.rules | INDEX(.id) | .["name.length"].alone > 0'
}

test_streams() {
    mkdir -p afl/queue/.state seeds/deeper
    printf 'HELLO alice\r\nPUT \377\r\nQUIT\r\n' | tee afl/queue/{id:000000,.state/copy} >afl/plot_data
    printf '\15\0\0\0HELLO al1ce\r\n\6\0\0\0QUIT\r\n' >seeds/deeper/replayable
    printf 'HELLO alice\r\nQUIT\r\n' | gzip >seeds/valid.txt.gz
    touch seeds/empty
    ln -s .. seeds/deeper/loop
    nearmiss 0 cover "$memo" afl seeds --json
    json '.conversations == 3 and .messages == 7 and .valid == 1
          and [.rules[] | select(.alone > 0).id] == ["name.letters", "text.ascii"]'
    nearmiss 0 cover "$memo" --json <seeds/valid.txt.gz
    json '.valid == 1'
}

refused() {
    nearmiss 2 cover "$memo" "$1" --json
    error_says "${@:2}"
}

test_files_that_are_refused() {
    refused nowhere.pcap "cannot read nowhere.pcap"
    touch empty.pcap
    refused empty.pcap "is empty"
    echo "<html>Not found</html>" >page.pcap
    refused page.pcap "does not start as pcap"
    printf '\050\265\057\375 more' >capture.zst
    refused capture.zst "zstd"
    editcap -F snoop "$here/../measure/captures/smtp-helo.pcap" capture
    refused capture "snoop" "editcap -F pcapng"
    echo '{"cases": 1}' >results.json
    refused results.json "not a usable case file"
    mkdir folder
    refused folder "holds no captures"
    nearmiss 2 cover page.pcap --json
    error_says "the spec comes first"
}

test_explain() {
    local hostile=$'name\e[2J.raw'
    printf 'HELLO alice\r\nQUIT\r\n' >1.raw
    printf 'HELLO ab\033]0;x\a\r\nQUIT\r\n' >"$hostile"
    nearmiss 0 cover "$memo" --explain 1.raw "$hostile"
    has stdout "Conversation 2" "> Hello in state connected" "breaks name.letters at byte 8" \
        '      HELLO ab\x1b]0;x\x07\r\n' '              ^^^^' "It is semi-valid"
    grep -qE '^ +6  name +"ab' stdout || fail "no tree"
    lacks stdout $'\e'
    nearmiss 0 cover "$memo" 1.raw "$hostile" --explain 1
    has stdout "Conversation 1" "It is valid"
    nearmiss 0 cover "$memo" 1.raw "$hostile" --explain=2 --json
    json '.explanation.messages[0] | .broken == [{rule: "name.letters", path: "", at: 8, size: 1}]
          and [.tree.children[].name] == ["verb", "space", "name", "eol"]'
    nearmiss 2 cover "$memo" 1.raw --explain 2 --json
    error_says "no conversation 2"
}

run_tests
