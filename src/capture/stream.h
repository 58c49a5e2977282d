/* One direction of a conversation: its bytes in order, each once, and the packets they came in.
 * A zeroed Stream is empty; its owner calls stream_free. */
#pragma once

#include "base/buffer.h"
#include "capture/packet.h"

/* Further than this from the rest of a stream, a sequence number does not belong to it. */
enum { STREAM_REACH = 64 << 20 };

/* How far `to` lies after `from`, where numbers wrap round. */
static inline int64_t sequence_distance(uint32_t from, uint32_t to) {
    return (int32_t)(to - from);
}

/* What one packet added. */
typedef struct {
    uint64_t packet;
    uint32_t size;
    uint32_t acknowledgement; /* 0 for none */
} Piece;

/* A sign that the bytes before `sequence` were sent. There is none while `packet` is 0. */
typedef struct {
    uint64_t packet;
    uint32_t sequence;
} Claim;

typedef struct {
    Flaw flaw;
    uint64_t packet;
} Loss;

typedef struct {
    Buffer bytes, pieces;
    Buffer waiting, held; /* a heap of the segments beyond a hole, and their bytes */

    bool heard, has_syn, has_payload;
    bool anchored; /* `start` and `next` are known. Until then every segment waits. */
    bool has_fin, has_reset;
    uint32_t start, next;
    uint32_t lowest, highest; /* of all the sequence numbers seen */
    uint32_t fin;
    Piece close;

    Claim shown;        /* by its own empty segments */
    Claim acknowledged; /* by the other side, since this one last spoke */
    Claim cut;          /* by a packet whose end was not captured */
    Flaw cut_flaw;
    uint64_t stray_packet; /* its latest payload, if that was out of reach */
} Stream;

void stream_add_segment(Stream *stream, const Packet *segment);
void stream_add_datagram(Stream *stream, const Packet *datagram);
/* The other side has acknowledged everything before `sequence`. */
void stream_acknowledge(Stream *stream, uint32_t sequence, uint64_t packet);

/* Fixes the start of a stream with no SYN: at `hint` if that is given and fits, or else at the
 * earliest segment. */
void stream_anchor(Stream *stream, const uint32_t *hint);

/* Whether `sequence` lies among those seen, or at most `slack` beyond them. */
bool stream_is_near(const Stream *stream, uint32_t sequence, int64_t slack);
/* Why the bytes of an anchored stream stop early, if they do. */
Loss stream_loss(const Stream *stream);
/* Whether there is such a loss, in constant time. */
bool stream_is_whole(const Stream *stream);

/* What its bytes and their events will come to, and what it has allocated so far. */
size_t stream_size(const Stream *stream);
size_t stream_footprint(const Stream *stream);
void stream_free(Stream *stream);

static inline Loss loss_earlier(Loss a, Loss b) {
    return a.flaw == FLAW_NONE || (b.flaw != FLAW_NONE && b.packet < a.packet) ? b : a;
}
