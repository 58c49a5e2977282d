# shellcheck shell=bash disable=SC2034 # The scripts that source this use its variables.
# What the tests of reports add to the helpers of the end-to-end tests.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.sh"

ln -s "$build"/tests/{report/report_mock,binary/vault-faulty} "$bin"
echo_mock=$bin/report_mock
all_reports=(--html r.html --junit r.xml --sarif r.sarif)

# xml CONDITION...: r.xml is well-formed, its counts add up, and it meets each XPath condition.
xml() {
    local condition
    for condition in "$@" 'not((/testsuites | //testsuite)[@tests != count(.//testcase) or
            @failures != count(.//failure) or @errors != count(.//error) or
            @skipped != count(.//skipped)])' 'not(//testcase[count(failure | error | skipped) > 1])'; do
        [[ $(xmllint --xpath "boolean($condition)" r.xml) == true ]] ||
            fail "r.xml does not meet: $condition"
    done
}

# sarif CONDITION: r.sarif has what code scanning needs, and its one run meets the condition.
sarif() {
    # shellcheck disable=SC2016 # It is jq's variable.
    json '.version == "2.1.0" and (.runs | length == 1) and (.runs[0] |
          .tool.driver.rules as $rules | ($rules | map(.id) | length == (unique | length)) and
          all($rules[]; .shortDescription.text and .fullDescription.text and .help.text) and
          all(.results[]; $rules[.ruleIndex].id == .ruleId and .message.text and
              (.locations[0].physicalLocation | .region.startLine >= 1 and
               (.artifactLocation.uri | test("^(file://)?([A-Za-z0-9/._~-]|%[0-9A-F]{2})+$")))))' r.sarif
    json ".runs[0] | $1" r.sarif
}

# finding KIND: the file of the first such finding in the JSON of stdout.
finding() {
    jq -r --arg kind "$1" 'first(.findings[] | select(.kind == $kind)).case' stdout
}

# amend FILE FILTER [OPTION...]: changes a JSON file with jq.
amend() {
    jq "${@:3}" "$2" "$1" >amended
    mv amended "$1"
}

# browse PAGE...: has driver.js use each page, and leaves what it saw in seen.json, by page.
browse() {
    local browser page options=()
    browser=$(command -v chromium || command -v chromium-browser) || fail "chromium is not on PATH"
    ((EUID != 0)) || options+=(--no-sandbox)
    cp "$here/../report/driver.js" .
    {
        echo '<!DOCTYPE html><meta charset="utf-8"><script src="driver.js"></script><body>'
        for page in "$@"; do
            echo "<iframe name='$page' src='$page' width='375' height='700'></iframe>"
        done
    } >driver.html
    HOME=$PWD exits 0 "$browser" "${options[@]}" --headless --disable-gpu --disable-quic \
        --no-first-run --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$PWD/profile" --allow-file-access-from-files --dump-dom "file://$PWD/driver.html"
    sed -n 's/.*<body>\([^<]*\)<.*/\1/p' stdout | jq '.' >seen.json
    json 'has("error") | not' seen.json
}

# seen PAGE CONDITION
seen() {
    jq --arg page "$1" '.[$page]' seen.json >page.json
    json "$2" page.json
}
