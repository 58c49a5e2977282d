#!/bin/bash
# Whom nearmiss trusts, what it presents, and the files for both.
# shellcheck source=tests/tls/helpers.sh
source "$(dirname "${BASH_SOURCE[0]}")/helpers.sh"

# greet STATUS 'MODE...' OPTION...: the valid conversation alone, in TLS from the first byte.
greet() {
    run_locker "$1" "wrapped $2" --tls --cases 1 "${@:3}"
}

test_ca() {
    greet 0 "" --ca ca.crt
    greet 0 "" --ca server.crt
    mkdir trusted trusted/more
    cp ca.crt ca.key stranger.crt trusted
    greet 0 "" --ca trusted
    greet 3 "" --ca stranger.crt
    error_says "its certificate is not trusted" "Issuer: CN=Test CA" --ca --insecure
    greet 0 "" --ca stranger.crt --insecure
}

test_names() {
    greet 0 "" --ca ca.crt --server-name locker.test
    has events "TLSv1.3 locker.test"
    greet 3 "" --ca ca.crt --server-name other.test
    error_says "is not for other.test" "Names: DNS:locker.test" --server-name
    start_mock wrapped
    nearmiss 0 run "$locker" --json --force --tls --cases 1 --ca ca.crt --connect "$address"
    nearmiss 3 run "$locker" --json --force --tls --ca ca.crt --connect "localhost:${address#*:}"
    error_says "is not for localhost"
}

test_distrust_stops_a_plain_run() {
    run_locker 3 "" --ca stranger.crt
    error_says "its certificate is not trusted"
    json '.findings == [] and .cases > 0'
}

# remote STATUS OPTION...: the same as greet, at an address outside loopback in a network of our own.
remote() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    exits "$1" unshare -rn bash -c '
        ip link set lo up && ip address add 192.0.2.1/32 dev lo || exit
        read -r port < <(exec "$1" 0 wrapped any-address)
        trap "kill $! && wait $!" EXIT
        "${@:2}" --connect "192.0.2.1:$port"' \
        bash "$mock" "$bin/nearmiss" run "$locker" --json --force --tls --cases 1 --allow-remote "${@:2}"
}

test_a_remote_server_is_verified() {
    unshare -rn true 2>/dev/null || skip "needs a network namespace"
    take_keys
    remote 3
    error_says "its certificate is not trusted"
    remote 3 --ca ca.crt
    error_says "is not for 192.0.2.1"
    SSL_CERT_FILE=ca.crt remote 0 --server-name locker.test
    remote 0 --insecure
}

test_client_certificates() {
    local version
    for version in "" tls-1.2; do
        greet 0 "want-certificate $version" --cert client.crt --key client.key
        greet 3 "want-certificate $version"
        error_says "it refused" "--cert and --key"
        run_locker 0 "want-certificate $version"
        has stderr "--cert and --key" uncounted
        alone secure.again '== 0'
        run_locker 3 "want-certificate $version" --cert stranger.pem
        error_says "trusts the certificate that --cert names"
    done
}

test_an_old_server() {
    take_keys
    openssl req -x509 -newkey rsa:512 -sha1 -nodes -subj /CN=old -keyout - >server.pem 2>/dev/null
    greet 0 tls-1.0
    has events "tls TLSv1 "
    greet 3 tls-1.0 --ca server.pem
    error_says --insecure
}

test_a_certificate_stays_text() {
    take_keys
    certify server $'\e[2Jred\xc2\x9b\nerror: none'
    greet 3 "" --ca ca.crt
    error_says 'Subject: CN=\x1b[2Jred\xc2\x9b\nerror: none'
}

# refuses TEXT OPTION...
refuses() {
    run_locker 2 "" "${@:2}"
    error_says "$1"
    [[ ! -e out && ! -e events ]] || fail "something was started"
}

test_bad_files() {
    take_keys
    mkdir nothing
    touch empty
    openssl x509 -in ca.crt -outform DER -out ca.der
    openssl pkey -in client.key -outform DER -out key.der
    openssl pkey -in client.key -aes128 -passout pass:secret -out locked.key
    refuses "missing: No such file" --ca missing
    refuses "empty holds no certificate in PEM form" --ca empty
    refuses "no file in nothing holds" --ca nothing
    refuses "openssl x509 -inform DER -in ca.der" --ca ca.der
    refuses "client.key holds no certificate" --cert client.key
    refuses "Name the key's file with --key" --cert client.crt
    refuses "openssl pkey -inform DER" --cert client.crt --key key.der
    refuses "does not belong" --cert client.crt --key stranger.key
    refuses "locked.key is encrypted" --cert client.crt --key locked.key <<<secret
}

run_tests
