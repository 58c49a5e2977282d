/* Puts IP fragments together, for a bounded number of datagrams at a time. Where fragments overlap,
 * the first one captured counts. */
#pragma once

#include "capture/packet.h"

/* Gets each datagram once: whole, or given up, and then as far as its first hole. */
typedef void DatagramVisitor(void *context, Packet *datagram);

typedef struct Assembly Assembly;

enum { MAX_ASSEMBLIES = 128 }; /* of up to 64 KiB each */

/* Zeroed but for the visitor, it is empty. */
typedef struct {
    DatagramVisitor *visit;
    void *context;
    Assembly *ring[MAX_ASSEMBLIES]; /* each made when first needed */
    size_t oldest, count;
} Fragments;

void fragments_add(Fragments *fragments, const Packet *fragment);
/* Gives up the datagrams that have waited too long. */
void fragments_expire(Fragments *fragments, int64_t seconds);
/* Gives up the rest, and frees everything. */
void fragments_finish(Fragments *fragments);
