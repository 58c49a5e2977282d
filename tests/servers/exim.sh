#!/bin/bash
# Exim on 127.0.0.1, or on the address in LISTEN. Needs root or unprivileged user namespaces. Logs
# to WORKDIR/log. See common.sh for usage.
# It offers STARTTLS, AUTH, CHUNKING and SMTPUTF8.
# Exim holds its reply to QUIT for 200 ms unless the client half-closes.
# shellcheck source=tests/servers/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
prepare exim exim4-daemon-light "$@"
make_certificate

cat >"$work/exim.conf" <<END
primary_hostname = mail.example.com
local_interfaces = <; ${LISTEN:-127.0.0.1}
daemon_smtp_ports = $port
exim_path = $package/usr/sbin/exim4
spool_directory = /var/spool/exim
log_file_path = /var/spool/log/%slog
pid_file_path = /var/spool/exim/pid
keep_environment = LD_LIBRARY_PATH : LD_PRELOAD : ASAN_OPTIONS
message_size_limit = $size_limit
tls_certificate = /var/spool/tls.pem
# No DNS or ident look-ups.
host_lookup =
rfc1413_hosts =
# Do not hang up after a few errors (defaults: 3, 3, 10), or cap connections (20).
smtp_max_synprot_errors = 1000
smtp_max_unknown_commands = 1000
smtp_accept_max_nonmail = 1000
smtp_accept_max = 0
acl_smtp_rcpt = accept domains = example.com : *.example.com : example.org : *.example.org
acl_smtp_data = discard

# The login is the default one of specs/smtp.nm.
begin authenticators
plain:
  driver = plaintext
  public_name = PLAIN
  server_prompts = :
  server_condition = \${if eq{\$auth2 \$auth3}{nearmiss not-a-secret}}
login:
  driver = plaintext
  public_name = LOGIN
  server_prompts = Username:: : Password::
  server_condition = \${if eq{\$auth1 \$auth2}{nearmiss not-a-secret}}
cram:
  driver = cram_md5
  public_name = CRAM-MD5
  server_secret = not-a-secret
END

serve() {
    local id=64001 become=()
    add_accounts "Debian-exim:$id"
    mkdir -p /var/spool/{exim,log} "$work/log"
    cp "$work"/{exim.conf,tls.pem} /var/spool
    # Through this mount, Exim's account can log even if WORKDIR is private.
    mount --bind "$work/log" /var/spool/log
    # A user namespace has only one id, so there the caller has to be Exim's account.
    chown "$id:$id" /var/spool/{exim,log} 2>/dev/null ||
        become=(unshare "--map-user=$id" "--map-group=$id")
    exec "${become[@]}" "$package/usr/sbin/exim4" -C /var/spool/exim.conf -bdf
}
exec_in_namespace serve
