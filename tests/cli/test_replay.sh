#!/bin/bash
# Case files: generated, found, edited and damaged.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

find_a_crash() {
    run_mock 1 crash --cases 6 -o out
    mv out/findings/*.json crash.json
}

test_a_generated_suite_replays() {
    local generated
    nearmiss 0 gen "$memo" -o suite --json
    generated=$(jq -c '{cases, valid, semi_valid, invalid}' stdout)
    nearmiss 0 replay suite --json -- "$mock" '{port}'
    same "$(jq -c '{cases, valid, semi_valid, invalid}' stdout)" "$generated"
    nearmiss 1 replay suite/cases --json -- "$mock" '{port}' crash lax
    json '[.findings[].kind] == ["crash", "accepted"]'
}

test_a_finding_needs_no_other_file() {
    cp "$memo" gone.nm
    memo=gone.nm find_a_crash
    rm -r gone.nm out
    nearmiss 1 replay crash.json -- "$mock" '{port}' crash
    has stdout "crash.json: repeated" "> PUT " crash_at_once
    nearmiss 0 replay crash.json -- "$mock" '{port}'
    has stdout "did not repeat"
}

test_a_finding_is_minimal() {
    find_a_crash
    json '[.conversation[].client // empty] | length == 2
          and (.[1] | ltrimstr("PUT ") | rtrimstr("\\r\\n") | length == 33)' crash.json
}

test_a_file_saved_by_an_editor() {
    find_a_crash
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' crash.json; } >windows.json
    iconv -t UTF-16 crash.json >wide.json
    jq -jcS '.later = "unknown keys are ignored"' crash.json >compact.json
    nearmiss 1 replay windows.json wide.json compact.json --json -- "$mock" '{port}' crash
    json '.repeated == 3'
}

# unusable TEXT: says that of bad.json.
unusable() {
    nearmiss 2 replay bad.json --json -- "$mock" '{port}' crash
    error_says bad.json "$1"
}

test_damaged_files() {
    local change text
    find_a_crash
    : >bad.json
    unusable "not JSON"
    head -c 500 crash.json >bad.json
    unusable "not JSON"
    while IFS='|' read -r change text; do
        jq "$change" crash.json >bad.json
        unusable "$text"
    done <<'END'
[.]|no whole number as its "format"
.format = "1"|no whole number as its "format"
.format = 2|newer nearmiss
del(.spec)|spec is missing or damaged
.spec.zlib_base64 = .spec.zlib_base64[:99]|spec is missing or damaged
del(.steps)|steps
.focus = 9|focus
.steps[0].state = "lost"|no state lost
.steps[0].send = "shout"|no transition shout
.steps[0].example = 9|out of range
.steps[1].edits = [{edit: "melt", path: "text"}]|no edit called melt
.steps[1].edits[0].times = 1000000000|out of range
.steps[1].edits[0].path = "nowhere"|step 2
.parameters.user = 5|not a string
.parameters.nobody = "x"|nobody
.parameters = []|parameters
.earlier = "some"|earlier
.finding.kind = "meltdown"|meltdown
.finding = 1|finding
END
}

test_directories_with_nothing_to_replay() {
    mkdir empty
    nearmiss 2 replay empty -- "$mock" '{port}'
    has stderr "empty holds no case files"
    run_mock 0 sound --cases 2 -o clean
    nearmiss 0 replay clean --json -- "$mock" '{port}'
    json '.cases == 0'
}

run_tests
