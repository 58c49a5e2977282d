#!/bin/bash
# SFSNP's test sequences and marking, on the paper's own state machine.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

sfsnp=$here/sfsnp.nm

# One line for each fuzzing sequence, with ~ before the step that is made semi-valid.
fuzzing_sequences() {
    jq -r '.sequences[].steps | . as $steps | keys[] | select($steps[.].marked) | . as $marked
           | [$steps | to_entries[] | (if .key == $marked then "~" else "" end) + .value.send]
           | join(" ")' stdout
}

# The tables swap the greetings of Path12 and Path22, against their own Path1 and Path2.
test_tables_2_and_3() {
    nearmiss 0 plan "$sfsnp" --json --sequence Path1 --sequence Path2
    json '.marked == 8 and .unmarked == 12
          and all(.sequences[]; [.steps[0].from, .steps[].to] | join(" ") == "s0 s1 s2 s5 s6 s7 s8")'
    same "$(fuzzing_sequences)" "\
~helo mail rcpt data text quit
helo ~mail rcpt data text quit
helo mail ~rcpt data text quit
helo mail rcpt ~data text quit
helo mail rcpt data ~text quit
helo mail rcpt data text ~quit
~ehlo mail rcpt data text quit
ehlo ~mail rcpt data text quit"
}

test_table_1_under_each_marking() {
    local expected
    for expected in none:64 paper:32 depth:19; do
        nearmiss 0 plan "$sfsnp" --json --marking "${expected%:*}"
        json ".marked == ${expected#*:} and .unmarked == 64 and (.sequences | length) == 8"
        same "$(fuzzing_sequences | wc -l)" "${expected#*:}"
    done
    nearmiss 0 plan "$sfsnp"
    has stdout "19 fuzzing sequences of 64 unmarked"
}

# The expected contexts are worked out here, from the machine as `check` lists it.
test_generated_sequences_mark_every_context() {
    local depth walks
    grep -v '^sequence' "$sfsnp" >free.nm
    nearmiss 0 check free.nm --json
    jq '[.states[] | .name as $from | .transitions[] | {$from, send: .name, to}]' stdout >edges
    same "$(jq length edges)" 13
    for depth in 0 1 2 3; do
        walks=$(jq -c --argjson depth $depth '. as $edges
            | def back(n): if n == 0 or .[0].from == "s0" then .
                  else . as $walk | $edges[] | select(.to == $walk[0].from) | [.] + $walk | back(n - 1)
                  end;
              [.[] | [.] | back($depth) | map(.from + ":" + .send)] | sort[]' edges)
        nearmiss 0 plan free.nm --json --depth $depth
        same "$(jq -c --argjson depth $depth '[.sequences[].steps | . as $steps | keys[]
            | select($steps[.].marked) | $steps[([. - $depth, 0] | max):. + 1]
            | map(.from + ":" + .send)] | unique[]' stdout)" "$walks"
        json 'all(.sequences[].steps; [.[].from, "s8"] == ["s0", .[].to])'
    done
}

test_every_marking_covers_the_smtp_spec() {
    local options
    for options in '--marking none' '--marking paper' '--depth 0' '--depth 2'; do
        # shellcheck disable=SC2086 # Each is a flag and its value.
        nearmiss 0 gen smtp --json --cases 300 $options
        json '.coverage.svcov >= 0.97 and .uncounted == 0'
    done
}

run_tests
