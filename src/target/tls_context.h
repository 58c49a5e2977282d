/* What all TLS connections with one server share: whom to trust, what to present, and the key log.
 * Its owner calls tls_context_close, even if it was never opened. */
#pragma once

#include "target/address.h"

#include <openssl/types.h>

typedef struct {
    const TlsOptions *options;
    SSL_CTX *shared;      /* NULL until it is open */
    char name[HOST_SIZE]; /* of the server; may be empty */
    bool name_is_address;
    bool verifies;
    int key_log;
} TlsContext;

/* Refuses options that contradict each other. If any is given, opens the context at once, so that
 * a bad file is found before anything is started. */
MUST_USE bool tls_context_prepare(TlsContext *context, const TargetOptions *options,
                                  const Addresses *addresses, Error *error);

/* Does nothing if it is open. The context must not move afterwards. */
MUST_USE bool tls_context_open(TlsContext *context, Error *error);
void tls_context_close(TlsContext *context);
