/* Writes conversations as a pcap file of made-up Ethernet frames between documentation addresses.
 * The same conversations give the same file. */
#pragma once

#include "capture/capture.h"

typedef struct CaptureWriter CaptureWriter;

MUST_USE CaptureWriter *capture_writer_open(const char *path, Error *error);
/* Takes over `file`, and closes it on failure too. `name` is for messages. */
MUST_USE CaptureWriter *capture_writer_start(FILE *file, const char *name, Error *error);

/* Adds a conversation from a new client to `port`. The events' `packet` is not used.
 * Over TCP each event starts a new segment, and a side that the events leave open closes after
 * them, the server first. Over UDP each event is a datagram, but for an empty one that closes. */
MUST_USE bool capture_writer_add(CaptureWriter *writer, Events events, bool datagrams,
                                 uint16_t port, Error *error);

/* Frees the writer even when it fails. */
MUST_USE bool capture_writer_close(CaptureWriter *writer, Error *error);
