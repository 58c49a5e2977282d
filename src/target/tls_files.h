/* The user's certificates and key, read into an OpenSSL context. Nothing is asked of the user. */
#pragma once

#include "target/target.h"

#include <openssl/types.h>

MUST_USE bool tls_files_load(SSL_CTX *context, const TlsOptions *options, Error *error);
