#!/bin/bash
# The gates' exit statuses, and what JUnit and SARIF say of each outcome.
# shellcheck source=tests/report/helpers.sh
source "$(dirname "$0")/helpers.sh"

test_findings_fail_their_rules() {
    mkdir -p src/mock .hidden
    touch src/mock/mock_server.c .hidden/mock_server.c
    run_mock 1 'crash lax' -o "$PWD/my out" "${all_reports[@]}"
    xml '/testsuites[@tests = 6 and @failures = 2 and @skipped = 0]' \
        '//testcase[@name = "text.size"]/failure[@type = "crash" and contains(., "at crash_at_once")]' \
        '//testcase[@name = "order.put"]/failure[@type = "accepted"]' \
        '//testcase[@name = "reply.code" and @classname = "memo.replies"]'
    sarif '[.results[] | [.ruleId, .level, .baselineState]] == [["text.size", "error", null], ["order.put", "error", null]]'
    sarif "[.results[].partialFingerprints[\"nearmissFinding/v1\"]] | sort == $(jq -c '[.findings[].id] | sort' stdout)"
    sarif '.results[0].locations[0].physicalLocation | .artifactLocation.uri == "src/mock/mock_server.c" and .region.startLine > 50'
    sarif '.results[1].locations[0].physicalLocation.artifactLocation.uri | startswith("my%20out/findings/")'
    touch src/mock_server.c
    nearmiss 0 report 'my out' --sarif r.sarif
    sarif '.results[0].locations[0].physicalLocation.artifactLocation.uri == "mock_server.c"'
}

test_fail_on() {
    run_mock 0 lax -o out --fail-on crash,hang "${all_reports[@]}"
    xml '/testsuites[@failures = 0]' '//testcase[@name = "order.put"]/system-out[contains(., "accepted: order.put")]'
    sarif '[.results[].level] == ["warning"]'
    has r.html '>Passed<' '0 of 1 finding'
    run_mock 1 lax --fail-on accepted
    nearmiss 0 report out
    nearmiss 0 report out --fail-on none
    nearmiss 1 report out --fail-on accepted --html r.html
    has r.html '>Failed<'
}

test_baseline() {
    run_mock 1 lax -o known
    run_mock 0 lax --baseline known
    run_mock 1 'lax crash' -o out --baseline known "${all_reports[@]}"
    xml '/testsuites[@failures = 1]' '//testcase[@name = "order.put"]/system-out[contains(., "(known)")]'
    sarif '[.results[] | [.ruleId, .level, .baselineState]] ==
           [["text.size", "error", "new"], ["order.put", "warning", "unchanged"]]'
    has r.html '1 new, 1 known, 0 not seen'
    cp stdout both.json
    nearmiss 1 report out --baseline known
    nearmiss 0 report out --baseline both.json
    nearmiss 2 report out --baseline nowhere
}

test_fail_under() {
    run_mock 1 '' -o out --rule 'name.*' --fail-under 41 "${all_reports[@]}"
    xml '/testsuites[@failures = 1 and @skipped = 3]' \
        '//testcase[contains(@name, "--fail-under")]/failure[contains(@message, "2 of 5")]' \
        '//testcase[@name = "text.size"]/skipped[contains(@message, "Time: The options left")]'
    sarif '.results == [] and (.invocations[0].toolExecutionNotifications[0].message.text | contains("41%"))'
    nearmiss 1 report out --fail-under 41
    nearmiss 0 report out --fail-under 40 --junit r.xml
    xml '/testsuites[@failures = 0]' '//testcase[contains(@name, "--fail-under")]'
    nearmiss 0 gen "$memo" --fail-under 100 --junit r.xml
    xml '/testsuites[@failures = 0 and @skipped = 1]' '//testcase[@name = "reply.code"]/skipped'
}

test_a_capture() {
    nearmiss 0 gen "$memo" --rule 'name.*' --pcap whole.pcap
    head -c -5 whole.pcap >cut.pcap
    nearmiss 1 cover "$memo" cut.pcap --fail-under 50 "${all_reports[@]}"
    xml '/testsuites[@failures = 1 and @skipped = 3]'
    sarif 'any(.invocations[0].toolExecutionNotifications[]; .message.text | contains("truncated"))'
    has r.html '>Failed<' 'Number of conversations' 'cut.pcap: the file is truncated'
}

test_a_finding_with_no_rule() {
    sed 's/size(p.text) <= 32/size(p.text) <= 64/' "$memo" >loose.nm
    nearmiss 1 run loose.nm --rule text.size --json "${all_reports[@]}" -- "$mock" '{port}' crash
    json '[.findings[].rule] == [null]'
    xml '/testsuites[@failures = 1]' '//testcase[@classname = "memo.campaign"]/failure[@type = "crash"]'
    sarif '[.results[].ruleId] == ["valid-input-crash"]'
}

test_a_server_that_died() {
    start_mock crash
    nearmiss 1 run "$memo" --connect "$address" --fail-on none "${all_reports[@]}"
    xml '/testsuites[@failures = 1]' '//failure[@type = "target_died"]'
    sarif '(.invocations[0].executionSuccessful | not) and (.results[0].properties.replay | test("--connect 127"))'
}

run_tests
