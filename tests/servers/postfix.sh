#!/bin/bash
# Postfix on 127.0.0.1, with STARTTLS, CHUNKING and SMTPUTF8. Needs root. Logs to standard output.
# See common.sh for usage.
# shellcheck source=tests/servers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
prepare postfix postfix "$@"
need_root
make_certificate

cat >"$work/main.cf" <<END
compatibility_level = 3.6
daemon_directory = $package/usr/lib/postfix/sbin
meta_directory = /var/spool/conf
queue_directory = /var/spool/queue
data_directory = /var/spool/data
maillog_file = /dev/stdout
# Child processes see only the variables named here.
import_environment = MAIL_CONFIG LD_LIBRARY_PATH LD_PRELOAD ASAN_OPTIONS
myhostname = mail.example.com
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
mydestination =
alias_maps =
# Subdomains match too.
relay_domains = example.com example.org
smtpd_relay_restrictions = reject_unauth_destination
relay_transport = discard
default_transport = discard
local_transport = discard
message_size_limit = $size_limit
smtpd_peername_lookup = no
smtpd_tls_security_level = may
smtpd_tls_chain_files = /var/spool/conf/tls.pem
# No tarpit, no flow-control pause, and no minute's rest after a child has died.
smtpd_error_sleep_time = 0
smtpd_soft_error_limit = 1000
smtpd_hard_error_limit = 1000
smtpd_junk_command_limit = 1000
in_flow_delay = 0
service_throttle_time = 1s
END

cat >"$work/master.cf" <<END
127.0.0.1:$port inet n - n - - smtpd
cleanup  unix       n - n -    0 cleanup
qmgr     unix       n - n 300  1 qmgr
tlsmgr   unix       - - n 1000 1 tlsmgr
rewrite  unix       - - n -    - trivial-rewrite
bounce   unix       - - n -    0 bounce
defer    unix       - - n -    0 bounce
trace    unix       - - n -    0 bounce
flush    unix       n - n -    0 flush
proxymap unix       - - n -    - proxymap
discard  unix       - - n -    - discard
postlog  unix-dgram n - n -    1 postlogd
END

serve() {
    add_accounts postfix:64001 postdrop:64002
    cd /var/spool || exit
    mkdir conf queue queue/pid
    install -d -o postfix data \
        queue/{public,private,incoming,active,deferred,bounce,defer,trace,corrupt,hold,flush}
    cp "$work"/{main.cf,master.cf,tls.pem} conf
    # Postfix waits for a file written in the last second or two to settle.
    touch -d '1 minute ago' conf/*
    LD_LIBRARY_PATH+=:$package/usr/lib/postfix
    # -d keeps it in the caller's process group, where a signal to the group reaches every child.
    exec "$package/usr/lib/postfix/sbin/master" -d -s -c /var/spool/conf
}
exec_in_namespace serve
