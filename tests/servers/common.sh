# shellcheck shell=bash
# Shared by the scripts beside it, each of which runs one Debian mail server in the foreground:
#
#   NAME.sh PORT WORKDIR
#
# The server listens on loopback, takes mail for example.com, example.org, their subdomains and
# <Postmaster>, and discards it. Its configuration is written to WORKDIR. Its queue, locks and pid
# files live in a private mount namespace, so every start is clean, even after SIGKILL.
#
#   FETCH_ONLY=1   download and unpack, then exit; do this before leaving the network
#   PKG_DIR=DIR    where to unpack (default: a cache under /var/tmp); the accounts that the
#                  servers drop to must be able to read it
#
# The packages are unpacked rather than installed because mail servers conflict with each other.

set -euo pipefail
umask 022

# Low enough for a run to send a mail that passes it.
# shellcheck disable=SC2034
size_limit=300000

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Anyone can create a name under /var/tmp, so a cache has a random one and is known by its owner
# and mode. Prints the cache that already holds server $1, else any cache, else a new one.
find_cache() {
    local directory cache=
    for directory in /var/tmp/nearmiss-servers.*; do
        [[ -d $directory && ! -L $directory && -O $directory ]] || continue
        [[ $(stat -c %a "$directory") == 755 ]] || continue
        if [[ -z $cache || -d $directory/$1 ]]; then cache=$directory; fi
    done
    if [[ -z $cache ]]; then
        cache=$(mktemp -d /var/tmp/nearmiss-servers.XXXXXXXX) || return
        chmod 755 "$cache"
    fi
    echo "$cache"
}

# Downloads package $1, and the libraries it needs that are not installed, into the current
# directory. Further arguments are options for apt-get.
download() {
    local plan libraries
    plan=$(apt-get "${@:2}" --simulate --no-install-recommends install "$1") || return
    mapfile -t libraries < <(awk '/^Inst lib/ { print $2 }' <<<"$plan")
    apt-get "${@:2}" -qq -o APT::Sandbox::User=root download "$1" "${libraries[@]}"
}

# Unpacks package $1 at path $2, which appears whole or not at all.
unpack() (
    mkdir -p "${2%/*}"
    staging=$(mktemp -d "$2.XXXXXXXX")
    trap 'rm -rf "$staging"' EXIT
    cd "$staging"

    if ! download "$1" 2>/dev/null; then
        # The system's package lists may be missing or stale, and only root can refresh them.
        mkdir -p lists/partial
        private=(-o "Dir::State::Lists=$staging/lists" -o "Dir::Cache=$staging")
        apt-get "${private[@]}" -qq -o APT::Sandbox::User=root update || true
        download "$1" "${private[@]}" ||
            die "cannot download $1; run once with FETCH_ONLY=1 where apt has a network"
    fi
    for archive in *.deb; do dpkg-deb --extract "$archive" root; done
    chmod -R ug-s root
    # A concurrent fetch may have finished first.
    mv -T root "$2" 2>/dev/null || [[ -d $2 ]] || die "cannot create $2"
)

# prepare NAME PACKAGE PORT WORKDIR: fetches if need be, and sets $port, $work and $package.
prepare() {
    (($# == 4)) || die "usage: ${0##*/} PORT WORKDIR"
    local cache
    cache=${PKG_DIR:-$(find_cache "$1")}
    package=$(realpath -m "$cache/$1")
    [[ -d $package ]] || unpack "$2" "$package"
    [[ -z ${FETCH_ONLY:-} ]] || exit 0

    port=$3
    [[ $port =~ ^[1-9][0-9]{0,4}$ ]] || die "the port must be a number, not '$port'"
    work=$(realpath -m "$4")
    mkdir -p "$work"
    local libraries
    libraries=lib/$(uname -m)-linux-gnu
    export LD_LIBRARY_PATH=$package/$libraries:$package/usr/$libraries
}

need_root() {
    ((EUID == 0)) || die "this server must be started by root"
}

# Leaves a throw-away key and certificate in $work/tls.pem.
make_certificate() {
    [[ ! -e $work/tls.pem ]] || return 0
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 \
        -subj /CN=mail.example.com -keyout - 2>/dev/null >"$work/tls.new" ||
        die "openssl could not make a certificate"
    mv "$work/tls.new" "$work/tls.pem"
}

# Shows standard input in place of /etc/$1, within the mount namespace.
replace_etc() {
    cat >"/var/spool/etc/$1"
    [[ ! -e /etc/$1 ]] || mount --bind "/var/spool/etc/$1" "/etc/$1"
}

# Provides the accounts whose names are compiled into a server, as NAME:ID arguments.
add_accounts() {
    local account users groups
    users=$(</etc/passwd) groups=$(</etc/group)
    for account; do
        users="${account%:*}:x:${account#*:}:${account#*:}::/var/spool/empty:/bin/false"$'\n'$users
        groups="${account%:*}:x:${account#*:}:"$'\n'$groups
    done
    replace_etc passwd <<<"$users"
    replace_etc group <<<"$groups"
}

# An empty spool in memory, where fsync is free, and name look-ups that never reach the DNS.
furnish_namespace() {
    mount -t tmpfs -o mode=755 tmpfs /var/spool
    mkdir /var/spool/etc /var/spool/empty
    hostname mail.example.com
    replace_etc hosts <<<$'127.0.0.1 localhost mail.example.com\n::1 localhost'
    replace_etc nsswitch.conf <<<$'passwd: files\ngroup: files\nhosts: files'
    # OpenSMTPD has its own resolver, which reads this instead.
    replace_etc resolv.conf <<<'lookup file'
}

# Runs function $1 in new mount and host-name namespaces. The function must end with exec: the
# server then has the script's process id, and its caller sees it die.
exec_in_namespace() {
    local options=(--mount --uts)
    ((EUID == 0)) || options+=(--map-root-user)
    exec unshare "${options[@]}" bash -euc \
        "$(declare -f && declare -p port work package); furnish_namespace; $1" "$0"
}
