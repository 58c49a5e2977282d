/* TLS as a capture shows it. A session whose cipher suite has no encryption needs no keys, so one
 * can be made up for plain events and read back. Results live in the caller's arena. */
#pragma once

#include "capture/capture.h"

/* Whether these bytes start like a TLS record, or like the hello of SSL 2. */
bool tls_starts_record(Bytes bytes);
/* The same for a ClientHello alone. */
bool tls_starts_hello(Bytes bytes);

/* A TLS 1.2 handshake with a NULL cipher, and then each event in records of its own. The MACs and
 * the key exchange are filler. */
Events tls_wrap(Events plain, Arena *arena);

typedef enum {
    TLS_PLAIN,     /* `plain` has what the session carried */
    TLS_ENCRYPTED, /* or unreadable: no ServerHello, a broken record, or a second handshake */
    TLS_ABSENT,    /* the first bytes are not TLS */
} TlsReading;

/* Reads `events` from the switch to TLS on. Each side's run of records becomes one event, and a
 * close_notify closes it. MACs are not checked. A record that is unfinished is left out. */
MUST_USE TlsReading tls_unwrap(Events events, Arena *arena, Events *plain);
