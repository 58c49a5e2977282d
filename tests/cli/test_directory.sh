#!/bin/bash
# The campaign directory: what may be reused, what is touched, and damage.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# poke FILE OFFSET BYTES
poke() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_default_directories_never_collide() {
    run_mock 0 sound --cases 2
    json '.directory == "nearmiss-out"'
    run_mock 0 sound --cases 3
    json '.directory == "nearmiss-out-2"'
    run_mock 0 sound --resume
    json '.directory == "nearmiss-out-2" and .cases == .suite'
}

test_a_used_directory_needs_a_flag() {
    mkdir out notes
    run_mock 0 sound --cases 2 -o out
    rm connections
    run_mock 2 sound -o out
    error_says "out is not empty" --resume --force
    touch notes/today
    run_mock 2 sound -o notes
    error_says "notes is not empty"
    run_mock 2 sound -o notes --resume
    error_says "no campaign to resume"
    run_mock 2 sound -o notes/today
    error_says "is a file"
    [[ ! -e connections ]] || fail "the server was contacted"
}

test_force_touches_only_its_own_files() {
    local file own=(notes.txt findings/notes.json findings/2024-05-01-1200.json cases/cafe.json)
    run_mock 1 crash -o out
    mkdir out/cases
    for file in "${own[@]}"; do echo mine >"out/$file"; done
    run_mock 0 sound -o out --force
    json '.findings == [] and .cases == .suite'
    same "$(find out -type f -printf '%P\n' | sort)" "$(printf '%s\n' campaign.db "${own[@]}" | sort)"
}

test_force_keeps_the_campaign_if_the_server_fails() {
    run_mock 1 crash -o out
    cp -r out before
    run_mock 3 stillborn -o out --force
    diff -r before out || fail "the campaign was changed"
}

test_resume_needs_the_same_campaign() {
    run_mock 0 sound --cases 2 --seed 1 -o out
    run_mock 2 sound --seed 2 -o out --resume
    error_says "--seed 1" "--seed 2"
    sed 's/<= 16/<= 17/' "$memo" >changed.nm
    memo=changed.nm run_mock 2 sound --seed 1 -o out --resume
    error_says "another spec"
    nearmiss 2 gen "$memo" --seed 1 -o out --resume
    has stderr "made by \`nearmiss run\`"
}

test_one_run_at_a_time() {
    run_mock 0 sound --cases 2 -o out
    exits 2 flock out "$bin/nearmiss" run "$memo" -o out --force -- "$mock" '{port}'
    has stderr "another nearmiss is at work in out"
}

test_damaged_databases() {
    local copy
    run_mock 1 crash -o out
    for copy in text cut foreign; do cp -r out $copy; done
    echo "not a database" >text/campaign.db
    truncate -s 5000 cut/campaign.db
    poke foreign/campaign.db 68 'else' # SQLite's application id
    for copy in text cut foreign; do
        run_mock 2 crash -o $copy --resume
        error_says "$copy/campaign.db is damaged" --force
        nearmiss 1 replay $copy -- "$mock" '{port}' crash
        run_mock 0 sound -o $copy --force
    done
}

test_a_newer_database_is_left_alone() {
    run_mock 0 sound --cases 2 -o out
    poke out/campaign.db 63 '\x09' # the last byte of SQLite's user version
    cp out/campaign.db before
    run_mock 2 sound -o out --resume
    error_says "has format 9" "newer nearmiss"
    cmp before out/campaign.db || fail "it was changed"
}

run_tests
