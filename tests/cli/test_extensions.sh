#!/bin/bash
# Transitions that need an offer, logins, and the secrets that these take.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "$0")/helpers.sh"

# with_login CLAUSES: memo.nm with a LOGIN, which the mock always refuses.
with_login() {
    cat "$memo" - >login.nm <<END
client Login line { verb: word "LOGIN" } example "LOGIN\r\n"
state ready { on Login { $1 } }
END
}

# conversations DIRECTORY: what each case's client sends, as one line.
conversations() {
    jq -r '[.conversation[].client // empty] | join("")' "$1"/cases/*.json
}

test_what_is_not_offered_is_not_sent() {
    with_login 'needs user == "carol"'
    nearmiss 0 gen login.nm --set user=carol -o offered
    conversations offered >sent
    has sent 'LOGIN\r\nPUT'
    nearmiss 0 run login.nm --json -- "$mock" '{port}'
    lacks received LOGIN
}

test_a_refused_login_is_not_tried_for_each_case_behind_it() {
    with_login 'needs true'
    nearmiss 0 run login.nm --json --exhaustive -- "$mock" '{port}'
    json '.uncounted > 8 and .coverage.svcov == 1'
    (($(grep -c LOGIN received) <= 3)) || fail "LOGIN was sent $(grep -c LOGIN received) times"
}

test_a_slow_reply_is_waited_for() {
    run_mock 3 tarpit --timeout 100ms --cases 1
    error_says "no whole reply"
    sed 's/on Hello -> ready/& { slow 10 }/' "$memo" >slow.nm
    nearmiss 0 run slow.nm --timeout 100ms --cases 1 -- "$mock" '{port}' tarpit
}

test_mistaken_clauses() {
    with_login 'slow user'
    nearmiss 2 check login.nm
    has stderr "a delay is a plain number"
    sed 's/on Hello -> ready/& { demanded true }/' "$memo" >moving.nm
    nearmiss 2 check moving.nm
    has stderr "stays in its state"
}

test_a_demanded_login_comes_before_mail() {
    nearmiss 0 gen smtp --cases 1 -o plain
    conversations plain >sent
    lacks sent AUTH
    nearmiss 0 gen smtp --cases 1 --set login=1 -o demanded
    conversations demanded >sent
    has sent "\\r\\nAUTH PLAIN $(printf '\0nearmiss\0not-a-secret' | base64)\\r\\nMAIL"
}

# Each name puts the password at another place in base64's groups of three.
test_a_password_is_in_no_file_in_any_form() {
    local user password=Zq7Xw9Kv3Jp5Tm2R
    for user in a ab abc; do
        nearmiss 0 gen smtp --set "user=$user" --set "password=$password" -o "$user" \
            --rule 'auth.again' --rule 'base64.*' --rule 'plain.*'
        conversations "$user" >sent
        has sent 'AUTH PLAIN <password>' '\r\n<password>'
        grep -oE '[A-Za-z0-9+/]{8,}' sent | sort -u | while read -r run; do
            base64 -d <<<"$run" 2>/dev/null || true
        done >decoded
        has decoded not-a-secret
        ! grep -raE "${password:0:6}|${password: -6}" "$user" decoded stdout stderr ||
            fail "the password was written"
    done
}

test_a_valid_parameter_is_also_sent_where_it_was_not_offered() {
    nearmiss 0 gen smtp --rule parameter.offered --format raw -o seeds
    grep -qazP '\AHELO [^\n]*\nMAIL FROM:<alice@example.org> SIZE=1000\r\n' seeds/* ||
        fail "no case has SIZE after HELO"
}

run_tests
