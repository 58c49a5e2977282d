#!/bin/bash
# Help, and mistakes on the command line.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# refused TEXT COMMAND ARGUMENT...: with and without --json.
refused() {
    nearmiss 2 "${@:2}"
    has stderr "error: " "$1"
    [[ ! -s stdout ]] || fail "an error reached standard output"
    nearmiss 2 "$2" --json "${@:3}"
    error_says "$1"
}

test_help() {
    local command
    nearmiss 0 --help
    mv stdout overview
    for command in run replay check plan gen; do
        has overview "nearmiss $command "
        nearmiss 0 "$command" --help
        has stdout "nearmiss $command " --json Example:
        mv stdout help
        nearmiss 0 help "$command"
        same "$(<stdout)" "$(<help)"
    done
}

test_version() {
    nearmiss 0 --version
    grep -qE '^nearmiss [0-9]+\.[0-9]+\.[0-9]+$' stdout || fail "no version"
    nearmiss 0 --version --json
    json '.version | test("^[0-9.]+$")'
}

test_commands_and_operands() {
    nearmiss 2
    has stderr "name a command"
    refused "Did you mean 'replay'?" reply
    refused "name a spec" check
    refused "no spec called smpt" check smpt
    has stderr smtp
    refused "cannot read missing.nm: No such file" check missing.nm
    refused "Is a directory" check .
    refused "goes after --connect" run "$memo" localhost:25 -- "$mock"
    refused "no server to test" run "$memo"
    refused "no server to test" run "$memo" --
    refused "name a case file" replay -- "$mock"
}

test_options() {
    refused "Did you mean --seed?" gen "$memo" --sead 1
    refused "check has no option --cases" check "$memo" --cases 1
    refused "--cases needs a value" gen "$memo" --cases
    refused "--force takes no value" gen "$memo" --force=yes
    refused "choose one" gen "$memo" -o out --force --resume
    refused "-o DIR" gen "$memo" --resume
    nearmiss 2 plan "$memo" --dot --json
    error_says "choose one"
}

test_values() {
    local value
    for value in 0 -1 1.5 1e3 ten '' 99999999999999999999; do
        refused "--cases takes a whole number, 1 or more, not '$value'" gen "$memo" --cases "$value"
    done
    for value in 0 -1s nan 5parsecs; do
        refused "--time takes a time" run "$memo" --time "$value" -- "$mock"
    done
    refused "from 1 to 64" run "$memo" --jobs 65 -- "$mock"
    refused "depth, paper or none" plan "$memo" --marking some
    refused "nothing.*" gen "$memo" --rule 'nothing.*'
    refused "no sequence is called Path9" plan "$here/sfsnp.nm" --sequence Path9
    refused "NAME=VALUE" check "$memo" --set user
    refused "usr" check "$memo" --set usr=bob
    refused "cannot read missing" check "$memo" --set-file user=missing
    refused "port" run "$memo" --connect 127.0.0.1:65536
    refused "Add --template" run "$memo" -- "$mock" '{config}'
    same "$(ls)" $'error\nstderr\nstdout'
}

run_tests
