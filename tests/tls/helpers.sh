# shellcheck shell=bash disable=SC2034 # The scripts that source this use its variables.
# Adds the TLS mock and its certificates to the helpers of the end-to-end tests.
# shellcheck source=tests/cli/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.sh"
ln -s "$build/tests/tls/tls_mock" "$bin"
mock=$bin/tls_mock
locker=$(realpath "$here/../tls/locker.nm")
unset SSLKEYLOGFILE SSL_CERT_FILE SSL_CERT_DIR
# What these tests expect should not depend on the system's policy.
export OPENSSL_CONF=/dev/null

# certify NAME SUBJECT OPTION...: makes NAME.key, NAME.crt, and NAME.pem with both.
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -utf8 \
        -subj "/CN=$2" -keyout "$1.key" -out "$1.crt" "${@:3}" 2>/dev/null ||
        fail "openssl cannot make $1.crt"
    cat "$1.crt" "$1.key" >"$1.pem"
}

keys=$scratch/keys
mkdir "$keys"
certify "$keys/ca" "Test CA"
signed=(-CA "$keys/ca.crt" -CAkey "$keys/ca.key")
certify "$keys/server" locker.test "${signed[@]}" -addext subjectAltName=DNS:locker.test
certify "$keys/client" alice "${signed[@]}"
certify "$keys/stranger" stranger

take_keys() {
    [[ -e ca.pem ]] || cp "$keys"/* .
}

# run_locker STATUS 'MODE...' OPTION...: tests a launched mock, into the directory `out`.
run_locker() {
    local modes
    read -ra modes <<<"$2"
    take_keys
    rm -rf events out
    nearmiss "$1" run "$locker" --json -o out "${@:3}" -- "$mock" '{port}' "${modes[@]}"
}

# replay_locker STATUS 'MODE...' OPTION...: replays the findings of that run.
replay_locker() {
    local modes
    read -ra modes <<<"$2"
    nearmiss "$1" replay out --json "${@:3}" -- "$mock" '{port}' "${modes[@]}"
}

# alone RULE CONDITION: on how often the rule was broken alone.
alone() {
    json ".rules[] | select(.id == \"$1\") | .alone $2"
}

only_finding() {
    json "(.findings | length) == 1 and (.findings[0] | .confirmed and ($1))"
}
