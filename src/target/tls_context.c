#include "target/tls_context.h"

#include "target/tls_files.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

static bool any_given(const TlsOptions *tls) {
    return tls->at_once || tls->upgrade_first || tls->insecure || tls->ca || tls->certificate ||
           tls->key || tls->server_name;
}

static bool check_usage(const TargetOptions *options, Error *error) {
    const TlsOptions *tls = &options->tls;
    if (options->datagrams && any_given(tls))
        return error_set(error, ERROR_INPUT,
                         "TLS needs TCP, and this protocol runs over UDP\n"
                         "  Leave the TLS options out");
    if (tls->at_once && tls->upgrade_first)
        return error_set(
            error, ERROR_INPUT,
            "--tls and --starttls exclude each other\n  Give --tls if the server "
            "speaks TLS from the first byte, and --starttls if it starts in plain text");
    if (tls->key && !tls->certificate)
        return error_set(error, ERROR_INPUT, "--key needs the certificate too\n  Add --cert FILE");
    if (tls->server_name && strlen(tls->server_name) >= HOST_SIZE)
        return error_set(error, ERROR_INPUT, "--server-name takes a name of at most %d bytes",
                         HOST_SIZE - 1);
    return true;
}

static bool is_address(const char *name) {
    struct in6_addr address;
    return inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1;
}

static void choose_name(TlsContext *context, const TargetOptions *options, bool local) {
    const char *given = options->tls.server_name;
    Bytes host = given ? bytes_of(given) : address_host(options->connect ? options->connect : "");
    /* Neither certificates nor SNI have the dot of an absolute name, or an address's zone. */
    (void)snprintf(context->name, sizeof context->name, "%.*s",
                   (int)(host.size - (host.size > 1 && host.data[host.size - 1] == '.')),
                   (const char *)host.data);
    context->name[strcspn(context->name, "%")] = '\0';
    context->name_is_address = is_address(context->name);
    /* A loopback address says where the server is, not who it is. */
    if (local && !given && context->name_is_address)
        context->name[0] = '\0';
}

bool tls_context_prepare(TlsContext *context, const TargetOptions *options,
                         const Addresses *addresses, Error *error) {
    const TlsOptions *tls = &options->tls;
    if (!check_usage(options, error))
        return false;
    bool local = options->command || addresses_are_loopback(addresses);
    *context = (TlsContext){tls, .verifies = !tls->insecure && (tls->ca || !local), .key_log = -1};
    choose_name(context, options, local);
    return !any_given(tls) || tls_context_open(context, error);
}

/* One write for each line keeps those of several jobs apart. */
static void log_key(const SSL *ssl, const char *line) {
    const TlsContext *context = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    struct iovec parts[] = {{(void *)line, strlen(line)}, {"\n", 1}};
    (void)!writev(context->key_log, parts, COUNT_OF(parts));
}

static bool open_key_log(TlsContext *context, Error *error) {
    const char *path = getenv("SSLKEYLOGFILE");
    if (!path || !*path)
        return true;
    context->key_log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (context->key_log < 0)
        return error_set(error, ERROR_LOCAL, "cannot write %s, which SSLKEYLOGFILE names: %s", path,
                         strerror(errno));
    SSL_CTX_set_app_data(context->shared, context);
    SSL_CTX_set_keylog_callback(context->shared, log_key);
    return true;
}

static void demand_proof(const TlsContext *context) {
    X509_VERIFY_PARAM *demands = SSL_CTX_get0_param(context->shared);
    SSL_CTX_set_verify(context->shared, SSL_VERIFY_PEER, NULL);
    /* Whatever --ca names is trusted, be it an intermediate or the server's own certificate. */
    if (context->options->ca)
        X509_VERIFY_PARAM_set_flags(demands, X509_V_FLAG_PARTIAL_CHAIN);
    else
        SSL_CTX_set_default_verify_paths(context->shared);
    if (*context->name && context->name_is_address)
        X509_VERIFY_PARAM_set1_ip_asc(demands, context->name);
    else if (*context->name)
        X509_VERIFY_PARAM_set1_host(demands, context->name, 0);
}

/* With nobody's identity proved, old versions and weak keys give nothing more away. */
static void allow_old_servers(SSL_CTX *shared) {
    SSL_CTX_set_security_level(shared, 0);
    SSL_CTX_set_min_proto_version(shared, TLS1_VERSION);
    SSL_CTX_set_cipher_list(shared, "ALL:+aNULL");
    SSL_CTX_set_options(shared, SSL_OP_LEGACY_SERVER_CONNECT);
}

bool tls_context_open(TlsContext *context, Error *error) {
    if (context->shared)
        return true;
    context->shared = SSL_CTX_new(TLS_client_method());
    if (!context->shared)
        return error_set(error, ERROR_LOCAL,
                         "cannot set up TLS\n  Check OpenSSL's configuration, and OPENSSL_CONF");
    SSL_CTX_set_options(context->shared, SSL_OP_NO_RENEGOTIATION);
    if (context->verifies)
        demand_proof(context);
    else
        allow_old_servers(context->shared);
    if (tls_files_load(context->shared, context->options, error) && open_key_log(context, error))
        return true;
    tls_context_close(context);
    return false;
}

void tls_context_close(TlsContext *context) {
    if (context->shared && context->key_log >= 0)
        close(context->key_log);
    SSL_CTX_free(context->shared);
    context->shared = NULL;
}
