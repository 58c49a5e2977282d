#!/bin/bash
# OpenSMTPD on 127.0.0.1. Needs root. Logs to standard error. See common.sh for usage.
# shellcheck source=tests/servers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
prepare opensmtpd opensmtpd "$@"
need_root

cat >"$work/smtpd.conf" <<END
listen on 127.0.0.1 port $port hostname mail.example.com
smtp max-message-size $size_limit
table everyone { "@" = nobody }
action "discard" mda "cat >/dev/null" virtual <everyone>
# A "*" in a plain domain stands for one label only.
match from any for domain regex "(?i)(^|[.])example[.](com|org)\$" action "discard"
END

serve() {
    add_accounts opensmtpd:64001 opensmtpq:64002
    cp "$work/smtpd.conf" /var/spool
    # These paths are compiled in.
    mount --bind "$package/usr/libexec" /usr/libexec
    mount -t tmpfs -o mode=755 tmpfs /run
    mount -t tmpfs -o mode=755 tmpfs /var/lib
    mkdir -p /var/lib/opensmtpd/empty
    exec "$package/usr/sbin/smtpd" -d -f /var/spool/smtpd.conf
}
exec_in_namespace serve
