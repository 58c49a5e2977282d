#!/bin/bash
# The ranges of bytes that a finding's file gives for each broken rule.
# shellcheck source=tests/report/helpers.sh
source "$(dirname "$0")/helpers.sh"

# marked FILE RULE: the marked bytes, in a conversation that has no escapes before them.
marked() {
    jq -j --arg rule "$2" '.conversation as $lines | .marks[] | select(.rule == $rule) |
                           $lines[.entry][][.at:.at + .size]' "$1"
}

test_a_rule_marks_the_fields_that_it_reads() {
    run_mock 1 'crash lax'
    json '.marks == [{rule: "text.size", entry: 3, at: 4, size: 33}]' "$(finding crash)"
    json '.marks == [{rule: "order.put", entry: 1, at: 0, size: 14}]' "$(finding accepted)"
}

test_a_reply_in_pieces() {
    printf '50155 too long\r\n' >words
    nearmiss 1 run "$memo" --rule name.size --cases 2 --json -- "$echo_mock" '{port}' words
    same "$(marked "$(finding bad_reply)" reply.code)" 50155
    same "$(marked "$(finding bad_reply)" name.size | wc -c)" 17
}

test_an_absent_part_has_an_empty_mark() {
    sed 's/^rule reply.code .*/rule reply.dash must "Memo 6" "A long code has a dash"/
         s/l: size(l.code) == 3/l when size(l.code) > 3: present(l.more)/' "$memo" >dash.nm
    printf '50155 too long\r\n' >words
    nearmiss 1 run dash.nm --rule name.size --cases 2 --json -- "$echo_mock" '{port}' words
    # shellcheck disable=SC2016 # They are jq's variables.
    json '.conversation as $lines | .marks[] | select(.rule == "reply.dash") | .at as $at |
          .size == 0 and ($lines[.entry].server[$at:] | startswith(" too long"))' "$(finding bad_reply)"
}

test_a_rule_on_the_ending_marks_the_close() {
    cat "$memo" - >end.nm <<<'rule end.posted must "Memo 7" "The client stays" each End e: state == ready'
    nearmiss 1 run end.nm --rule text.size --cases 3 --json -- "$mock" '{port}' late
    json '.marks[-1] == {rule: "end.posted", entry: (.conversation | length), at: 0, size: 0}' "$(finding crash)"
}

test_marks_follow_masked_secrets() {
    sed 's/^param user.*/&\nsecret param pin "a secret"/; s/code: span "0123456789"/tag: span "xyz"  &/' \
        "$memo" >pin.nm
    printf 'xxzyzyzyzyzy5015599 too long\r\n' >words
    nearmiss 1 run pin.nm --set pin=zyzyzyzyzy --rule name.size --cases 2 -o before --json \
        "${all_reports[@]}" -- "$echo_mock" '{port}' words zyzyzyzyzy
    same "$(marked "$(finding bad_reply)" reply.code)" 5015599
    has r.html 'xx&lt;pin&gt;'
    lacks <(cat r.html r.xml r.sarif) zyzyzyzyzy
    nearmiss 1 run pin.nm --set pin='99 too' --rule name.size --cases 2 -o across --json \
        -- "$echo_mock" '{port}' words
    same "$(marked "$(finding bad_reply)" reply.code)" '50155<pin>'
}

run_tests
