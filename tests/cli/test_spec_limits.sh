#!/bin/bash
# Each limit of src/spec/limits.h is refused by its number.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# repeat COUNT FORMAT: the format gets each number in turn.
repeat() {
    awk -v count="$1" -v format="$2" 'BEGIN { for (i = 0; i < count; i++) printf format, i, i + 1 }'
}

# refused TEXT: says that of memo.nm with standard input added.
refused() {
    cat "$memo" - >large.nm
    nearmiss 2 check large.nm --json
    error_says large.nm "$1"
}

rule='rule more must "Memo 7" "More" each Put p:'

test_size() {
    repeat 120000 '# padding\n' | refused "limit of 1048576 bytes"
    nearmiss 2 check /dev/zero
    has stderr "limit of 1048576 bytes"
}

test_nesting() {
    echo "$rule $(repeat 100000 '(')" | refused "nested deeper than the limit of 64"
    echo "pattern P = $(repeat 100000 '[')" | refused "nested deeper than the limit of 64"
    echo "type T = $(repeat 100000 'list ') rest" | refused "nested deeper than the limit of 64"
    { repeat 70 'type T%d = T%d\n' && echo 'type T70 = rest'; } | refused "more than 64"
}

test_height_and_weight() {
    echo "$rule size(p) < $(repeat 100000 '1 + ') 1" | refused "limit of 256"
    { echo 'let a0 = size(user)' && seq 20 | awk '{ print "let a" $1, "= a" $1 - 1, "+ a" $1 - 1 }'; } |
        refused 10000
}

test_counts() {
    repeat 2000 'rule r%d must "Memo" "More" each Put p: size(p) < %d\n' | refused "is 1024 rules"
    repeat 2000 'type T%d = rest\n' | refused "is 1024 types"
    echo "type Wide { $(repeat 121 'f%d: u8 ') }" | refused "is 120 fields"
    repeat 4097 'const c%d = 1\n' | refused "is 4096 top-level names"
    for type in {1..42}; do echo "type T$type { $(repeat 100 "f${type}_%d: u8 ") }"; done |
        refused "is 4096 field names"
    repeat 257 'final state s%d\n' | refused "is 256 states"
    echo "state ready { $(repeat 1025 'on Put as t%d ') }" | refused "is 1024 transitions"
}

test_nested_conditions() {
    echo "rule more must \"Memo 7\" \"More\" each Reply r:" \
        "$(repeat 6 'any(r.lines, ') true $(repeat 6 ')')" | refused "limit of 5"
}

test_pattern_states() {
    echo "$rule matches(p, *OCTET \"a\" 24OCTET)" | refused "limit is 2000 states"
}

test_messages() {
    printf '%s\n' 'state ready { on Put as big { example "PUT " ++ fresh(1048576) ++ "\r\n" } }' |
        refused 1048576
    printf '%s\n' 'type Byte { value: bytes(1) }' 'state ready { on Many }' \
        'client Many { verb: word "MANY"  all: list Byte } example "MANY " ++ fresh(530000)' |
        refused 1048576
}

test_examples_that_would_fill_the_memory() {
    local uses='state ready { on Many } client Many { verb: word "MANY"  all: All }'
    echo "$uses example Many {} type All { $(repeat 100 'f%d: All ') }" | refused "this example"
    echo "$uses example Many {} type All { $(repeat 100 'f%d: Row ') }" \
        "type Row { $(repeat 100 'f%d: bytes(1048576) ') }" | refused "this example"
    echo "$uses example Many { all: \"AAAA\" } type All { inner: All via base64() }" |
        refused "this example"
}

run_tests
