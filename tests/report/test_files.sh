#!/bin/bash
# Where reports may go, and that they are written however a run ends.
# shellcheck source=tests/report/helpers.sh
source "$(dirname "$0")/helpers.sh"

test_a_bad_path_is_refused_before_the_run() {
    local path
    mkdir folder
    touch file
    cp "$memo" memo.nm
    for path in '' folder new/ file/r.html /proc/r.html "$(printf %0300d 0)" out out/campaign.db r.xml - memo.nm; do
        nearmiss 2 run memo.nm -o out --json --html "$path" --junit r.xml -- "$mock" '{port}'
        error_says --html
    done
    same "$(ls -A . folder)" $'.:\nerror\nfile\nfolder\nmemo.nm\nstderr\nstdout\n\nfolder:'
}

test_folders_are_made() {
    run_mock 0 '' -o out --html out/r.html --junit a/b/r.xml --sarif out/more/r.sarif
    has out/r.html '</html>'
    has a/b/r.xml '</testsuites>'
    json '.version' out/more/r.sarif
}

test_devices_links_and_pipes_stay() {
    ln -s /dev/null null
    ln -s real.html link.html
    nearmiss 0 gen "$memo" --junit /dev/stdout --html link.html --sarif null
    mv stdout r.xml
    xml '/testsuites[@tests = 6]'
    has real.html '</html>'
    [[ -L link.html && -L null ]] || fail "a link was replaced"
    nearmiss 0 gen "$memo" --junit null --html null --sarif >(jq -r .version >piped)
    has stdout 'SVCov 100.0%'
    eventually grep -qs 2.1.0 piped
    nearmiss 0 gen "$memo" --sarif -
    json '.version == "2.1.0"'
}

test_one_failure_does_not_lose_the_others() {
    ln -s /dev/full full
    nearmiss 2 gen "$memo" --html full --junit r.xml
    has stderr 'cannot write full'
    xml '/testsuites[@tests = 6]'
}

test_after_an_interrupt() {
    interrupt_at 8 INT 130 run "$memo" --timeout 10s "${all_reports[@]}" -- "$mock" '{port}'
    xml '/testsuites[@errors = 1]' '//testcase[@name = "name.size" and not(skipped)]'
    sarif '.invocations[0].executionSuccessful | not'
    has r.html '>Stopped<'
}

test_after_a_failed_start() {
    run_mock 3 stillborn "${all_reports[@]}"
    xml '/testsuites[@errors = 1 and @skipped = 6]' '//error[contains(., "the licence has expired")]'
    has r.html '>Stopped<' 'Nothing was tested' 'the licence has expired'
}

run_tests
