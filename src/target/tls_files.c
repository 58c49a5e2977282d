#include "target/tls_files.h"

#include "base/file.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

enum { LARGEST_FILE = 16 << 20, DER_SEQUENCE = 0x30, DER_OBJECT_ID = 0x06 };

typedef struct {
    SSL_CTX *context;
    Arena arena;
    Error *error;
} Loader;

static BIO *reader_of(Bytes text) {
    return BIO_new_mem_buf(text.size > 0 ? (const void *)text.data : "", (int)text.size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): OpenSSL fixes the signature. */
static int decline_passphrase(char *passphrase, int size, int writing, void *asked) {
    (void)passphrase, (void)size, (void)writing;
    *(bool *)asked = true;
    return -1;
}

/* `converter` is the openssl command that knows `what`. */
static bool refuse_file(Loader *loader, const char *path, Bytes text, const char *what,
                        const char *converter) {
    error_set(loader->error, ERROR_INPUT, "%s holds no %s in PEM form", path, what);
    if (text.size > 1 && text.data[0] == DER_SEQUENCE &&
        memchr(text.data, DER_OBJECT_ID, text.size))
        error_append(loader->error, "\n  It may be DER. Convert it: openssl %s -inform DER -in %s",
                     converter, path);
    return false;
}

typedef void (*TakeCertificate)(SSL_CTX *context, X509 *certificate, size_t position);

/* Returns how many there were. */
static size_t each_certificate(Loader *loader, Bytes text, TakeCertificate take) {
    BIO *reader = reader_of(text);
    size_t count = 0;
    for (;; count++) {
        X509 *certificate = PEM_read_bio_X509_AUX(reader, NULL, decline_passphrase, &(bool){false});
        if (!certificate)
            break;
        take(loader->context, certificate, count);
        X509_free(certificate);
    }
    BIO_free(reader);
    return count;
}

static void trust(SSL_CTX *context, X509 *certificate, size_t position) {
    (void)position;
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate);
}

static void present(SSL_CTX *context, X509 *certificate, size_t position) {
    if (position == 0)
        SSL_CTX_use_certificate(context, certificate);
    else
        SSL_CTX_add1_chain_cert(context, certificate);
}

static bool load_certificates(Loader *loader, const char *path, TakeCertificate take) {
    Bytes text;
    return file_read(path, LARGEST_FILE, &loader->arena, &text, loader->error) &&
           (each_certificate(loader, text, take) > 0 ||
            refuse_file(loader, path, text, "certificate", "x509"));
}

/* Every file is read, since OpenSSL's own look-up sees only those that are named by a hash. */
static bool load_directory(Loader *loader, const char *directory) {
    Names paths = {0};
    if (!directory_list(directory, "", &loader->arena, &paths, loader->error))
        return false;
    bool found = false;
    ARRAY_EACH (path, paths)
        found |= load_certificates(loader, *path, trust);
    return found || error_set(loader->error, ERROR_INPUT,
                              "no file in %s holds a certificate in PEM form", directory);
}

static bool load_key(Loader *loader, const TlsOptions *options) {
    const char *path = options->key ? options->key : options->certificate;
    Bytes text;
    if (!file_read(path, LARGEST_FILE, &loader->arena, &text, loader->error))
        return false;
    bool encrypted = false;
    BIO *reader = reader_of(text);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(reader, NULL, decline_passphrase, &encrypted);
    BIO_free(reader);
    if (encrypted && !key)
        return error_set(loader->error, ERROR_INPUT,
                         "the key in %s is encrypted\n  Make a plain copy: openssl pkey -in %s",
                         path, path);
    if (!key) {
        refuse_file(loader, path, text, "private key", "pkey");
        if (!options->key)
            error_append(loader->error, "\n  Name the key's file with --key");
        return false;
    }
    bool fits = X509_check_private_key(SSL_CTX_get0_certificate(loader->context), key) == 1 &&
                SSL_CTX_use_PrivateKey(loader->context, key) == 1;
    EVP_PKEY_free(key);
    return fits || error_set(loader->error, ERROR_INPUT,
                             "the key in %s does not belong to the first certificate in %s", path,
                             options->certificate);
}

static bool load_identity(Loader *loader, const TlsOptions *options) {
    if (!load_certificates(loader, options->certificate, present))
        return false;
    if (!SSL_CTX_get0_certificate(loader->context))
        return error_set(loader->error, ERROR_INPUT,
                         "the certificate in %s is too weak, or of a kind that TLS cannot use\n"
                         "  --insecure allows weak ones",
                         options->certificate);
    return load_key(loader, options);
}

bool tls_files_load(SSL_CTX *context, const TlsOptions *options, Error *error) {
    Loader loader = {context, .error = error};
    bool loaded = true;
    if (options->ca)
        loaded = file_is_directory(options->ca) ? load_directory(&loader, options->ca)
                                                : load_certificates(&loader, options->ca, trust);
    loaded = loaded && (!options->certificate || load_identity(&loader, options));
    arena_free(&loader.arena);
    ERR_clear_error();
    return loaded;
}
