/* One TCP connection or UDP association with the target. Its owner calls connection_close. */
#pragma once

#include "base/buffer.h"
#include "target/target.h"

typedef struct {
    Target *target;
    int fd;
    uint64_t serial; /* its place among the target's connections */
    uint64_t sent;
    Buffer early; /* what arrived while a send was waiting */
} Connection;

typedef enum {
    ARRIVAL_DATA,
    ARRIVAL_CLOSED, /* end of stream, a reset, or an unreachable UDP port */
    ARRIVAL_IDLE,   /* the server has read all we sent and waits for more */
    ARRIVAL_TIMEOUT,
    ARRIVAL_FAULT, /* target_take_fault has something, and no data waits */
    ARRIVAL_INTERRUPTED,
} Arrival;

typedef struct {
    Nanoseconds timeout;
    /* End the wait once a server that can be watched has stayed idle this long; 0 never does. */
    Nanoseconds idle;
} Patience;

MUST_USE bool connection_open(Connection *connection, Target *target, Nanoseconds timeout,
                              Error *error);

/* Sends all of `bytes`, as one datagram over UDP, and returns ARRIVAL_DATA. Otherwise says why
 * not: CLOSED, TIMEOUT (the server stopped reading), FAULT or INTERRUPTED. */
Arrival connection_send(Connection *connection, Bytes bytes, Nanoseconds timeout);

/* Appends one datagram, or what has arrived of the stream, to `into`. */
Arrival connection_receive(Connection *connection, Buffer *into, Patience patience);

/* Tells a TCP server that nothing more will be sent. */
void connection_half_close(Connection *connection);

/* Says where the process that serves this connection is stuck, keeping only the frames that stay
 * the same over several looks. Returns false if the server cannot be looked into. */
bool connection_sample_stack(Connection *connection, Fault *fault);

void connection_close(Connection *connection);
