#!/bin/bash
# The HTML report, in a browser whose window is as narrow as a phone.
# shellcheck source=tests/report/helpers.sh
source "$(dirname "$0")/helpers.sh"

is_sound() {
    seen "$1" '.styled and .fits and .machine.legible and .dead_links == [] and (.runs_other_scripts | not)'
}

make_memo_pages() {
    printf 'Sorry, no\r\n' >words
    nearmiss 1 run "$memo" --json --html r.html -- "$echo_mock" '{port}' words
    by_broken=$(jq -c '.rules | sort_by(-.violated) | map(.id)' stdout)
    nearmiss 0 gen "$memo" --rule 'name.*' --html part.html
    sed '/^<script>/,/<\/script>$/d' r.html >plain.html
}

check_memo_pages() {
    is_sound r.html
    seen r.html '(.verdict | startswith("Failed 3 findings")) and .replies == ["reply.code"] and
                 .figures == ["100.0%", "100.0%", "100.0%", "3"]'
    seen r.html ".table | .by_broken == $by_broken and .by_broken != .unsorted"
    seen r.html '.table | .unsorted == ["name.size", "name.letters", "text.size", "text.ascii", "order.put"] and
                 .by_name == (.unsorted | sort) and .by_name_again == (.by_name | reverse) and
                 .searched == ["text.size", "name.size"] and .counter == "2 of 5 rules" and
                 .cleared == .by_name_again and .uncovered == []'
    seen r.html '[.findings[] | [.kind, (.marks[] | select(.style != "other") | .side, .visible)]] ==
                 [["Crash", "client", true], ["Accepted", "client", true], ["Bad reply", "server", true]]'
    seen r.html '.findings[0] | (.marks[0].text | length == 33) and .lines[-1] == "PUT \(.marks[0].text)\\r\\n\n" and
                 (.text | contains("Memo 3") and contains("answer echo_server.c:") and contains("Sorry, no"))'
    seen r.html '.findings[2].lines | index("∅Sorry, no\\r\\n\n")'

    is_sound part.html
    seen part.html '(.verdict | startswith("Measured")) and .figures == ["40.0%", "40.0%", "3"] and
                    .causes.time == ["text.size", "text.ascii", "order.put"] and
                    (.table.uncovered | sort) == (.causes.time | sort)'
    seen part.html '.curves.svcov | test("^M0 100H[0-9.]+V80.00H[0-9.]+V60.00H100$")'
    seen part.html '.machine | .states == ["connected", "ready", "written", "closed"] and (.chips |
                    .["hello, from connected to ready"] == "broken" and
                    .["put, from ready to written"] == "valid" and
                    .["put_again, from written to written"] == "never")'

    seen plain.html '.scripts == 0 and (.table | keys == ["unsorted"] and (.unsorted | length == 5))'
}

make_pages_of_other_protocols() {
    nearmiss 0 gen smtp --cases 1500 --html smtp.html
    printf secret >psk
    nearmiss 1 run "$here/../binary/vault.nm" --set-file psk=psk --rule name.size --cases 10 --json \
        --html vault.html -- "$bin/vault-faulty" 127.0.0.1 '{port}' psk
    json '.marks[0] | .in_layer and .at == 17' "$(finding crash)"
    layer_size=$(jq '.marks[0].size' "$(finding crash)")
}

check_pages_of_other_protocols() {
    is_sound smtp.html
    seen smtp.html '.axes[5:10] == ["1", "10", "100", "1,000", "Number of cases, on a log scale"]'
    is_sound vault.html
    seen vault.html '.findings[0] | (.lines[0] | test("^0000  ([0-9a-f]{2} ){16} .{16}\n0010  ")) and
                     (.command | contains("--set-file psk=PATH"))'
    seen vault.html "[.findings[0].marks[].text | select(test(\"^[0-9a-f]{2}( [0-9a-f]{2})*$\"))] |
                     join(\" \") | split(\" \") | length >= $layer_size"
}

make_pages_of_odd_files() {
    run_mock 1 crash --cases 6 -o out
    local file
    file=$(finding crash)
    cp "$file" whole.json
    # shellcheck disable=SC2016 # It is jq's variable.
    amend "$file" '("PUT " + "a" * 50000 + "\\x00" + "bc" * 25000) as $line |
        .conversation = [range(500) | {client: "NOOP\\r\\n"}] + [{client: ($line + "!?\\r\\n")}] +
                        [range(500) | {client: "POST\\r\\n"}] |
        .marks = [{rule: "text.size", entry: 500, at: 4, size: 100002}, {rule: "order.put", entry: 1001}]'
    nearmiss 0 report out --html long.html
    (($(stat -c %s long.html) < 50000)) || fail "the conversation was not shortened"
    jq '.marks = [{entry: 99}, {entry: 1, at: 1e30, size: 1}, {entry: 1, at: 1, size: 9999}, {entry: -1}, 7] |
        .conversation += [3, {client: "\\q"}] | .finding.stack = [null]' whole.json >"$file"
    nearmiss 0 report out --html odd.html
    head -c 100 whole.json >"$file"
    nearmiss 0 report out --html damaged.html
    rm "$file"
    nearmiss 0 report out --html missing.html
}

check_pages_of_odd_files() {
    is_sound long.html
    seen long.html '.findings[0] | (.lines | length < 30) and (.text | contains("493 more messages")) and
        (.marks[0].text | test("^a+49,9[0-9]{2} more bytes alikea+\\\\x00(bc)+49,9[0-9]{2} more bytes alike(bc)+!$")) and
        .marks[1].text == "(closes the connection)"'
    seen odd.html '.findings[0] | .marks == [] and .lines[0] == "220 ready\\r\\n\n" and .lines[-1] == "\\q"'
    seen damaged.html '.findings[0] | .kind == "Crash" and (.text | contains("is damaged") and contains("mock_server.c:"))'
    seen missing.html '.findings[0].text | contains("No such file") and contains("Memo 3")'
}

# One test, since starting the browser takes longer than all the rest.
test_pages() {
    local by_broken layer_size
    make_memo_pages
    make_pages_of_other_protocols
    make_pages_of_odd_files
    browse {r,part,plain,smtp,vault,long,odd,damaged,missing}.html
    check_memo_pages
    check_pages_of_other_protocols
    check_pages_of_odd_files
}

run_tests
