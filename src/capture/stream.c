#include "capture/stream.h"

#include <stdlib.h>

typedef struct {
    Piece piece;
    uint32_t sequence;
    uint32_t missing;
    uint32_t held_at;
    Flaw loss;
} Segment;

static Segment *waiting_segments(const Stream *stream) {
    return (Segment *)stream->waiting.data;
}

static size_t waiting_count(const Stream *stream) {
    return stream->waiting.size / sizeof(Segment);
}

static bool goes_before(const Segment *a, const Segment *b) {
    int64_t distance = sequence_distance(a->sequence, b->sequence);
    return distance != 0 ? distance > 0 : a->piece.packet < b->piece.packet;
}

static void push_waiting(Stream *stream, Segment segment, Bytes bytes) {
    segment.held_at = (uint32_t)stream->held.size;
    buffer_add(&stream->held, bytes);
    size_t at = waiting_count(stream);
    buffer_reserve(&stream->waiting, sizeof segment);
    stream->waiting.size += sizeof segment;
    Segment *heap = waiting_segments(stream);
    for (; at > 0 && goes_before(&segment, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = segment;
}

static Segment pop_waiting(Stream *stream) {
    Segment *heap = waiting_segments(stream);
    Segment first = heap[0];
    stream->waiting.size -= sizeof first;
    size_t count = waiting_count(stream);
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && goes_before(&heap[child + 1], &heap[child]);
        if (!goes_before(&heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

/* Whether the claim reaches more than `allowance` beyond the bytes in hand. */
static bool is_unmet(const Stream *stream, Claim claim, int64_t allowance) {
    return claim.packet != 0 && sequence_distance(stream->next, claim.sequence) > allowance;
}

/* A claim keeps the packet in which it first went unmet. */
static void raise_claim(const Stream *stream, Claim *claim, uint32_t sequence, uint64_t packet) {
    if (claim->packet != 0 && sequence_distance(claim->sequence, sequence) <= 0)
        return;
    if (!stream->anchored || !is_unmet(stream, *claim, 0))
        claim->packet = packet;
    claim->sequence = sequence;
}

static void append(Stream *stream, Piece piece, Bytes bytes) {
    piece.size = (uint32_t)bytes.size;
    buffer_add(&stream->bytes, bytes);
    buffer_add(&stream->pieces, (Bytes){(const uint8_t *)&piece, sizeof piece});
    stream->next += piece.size;
}

/* Takes what is new in a segment that starts at or before `next`. */
static void take(Stream *stream, const Segment *segment, Bytes bytes) {
    bytes = bytes_from(bytes, (size_t)sequence_distance(segment->sequence, stream->next));
    /* A keep-alive may put a byte where the FIN was. */
    if (stream->has_fin && sequence_distance(stream->next, stream->fin) >= 0)
        bytes = bytes_slice(bytes, 0, stream->fin - stream->next);
    if (bytes.size > 0)
        append(stream, segment->piece, bytes);
    if (segment->missing > 0) {
        uint32_t end = segment->sequence + segment->piece.size + segment->missing;
        raise_claim(stream, &stream->cut, end, segment->piece.packet);
        stream->cut_flaw = segment->loss;
    }
}

static void take_waiting(Stream *stream) {
    while (waiting_count(stream) > 0 &&
           sequence_distance(stream->next, waiting_segments(stream)->sequence) <= 0) {
        Segment segment = pop_waiting(stream);
        take(stream, &segment,
             bytes_slice(buffer_bytes(&stream->held), segment.held_at, segment.piece.size));
    }
    if (waiting_count(stream) == 0)
        stream->held.size = 0;
}

static void anchor_at(Stream *stream, uint32_t start) {
    stream->anchored = true;
    stream->start = stream->next = start;
    take_waiting(stream);
}

void stream_anchor(Stream *stream, const uint32_t *hint) {
    if (stream->anchored || !stream->heard)
        return;
    uint32_t start = stream->lowest;
    /* A keep-alive is numbered one before the next byte. */
    if (waiting_count(stream) > 0 && waiting_segments(stream)->sequence == start + 1)
        start++;
    int64_t before = hint ? sequence_distance(*hint, start) : -1;
    anchor_at(stream, hint && before >= 0 && before < STREAM_REACH ? *hint : start);
}

bool stream_is_near(const Stream *stream, uint32_t sequence, int64_t slack) {
    return stream->heard && sequence_distance(stream->lowest, sequence) >= -1 &&
           sequence_distance(stream->highest, sequence) <= slack;
}

static bool is_in_reach(const Stream *stream, uint32_t sequence) {
    return !stream->heard || (llabs(sequence_distance(stream->lowest, sequence)) < STREAM_REACH &&
                              llabs(sequence_distance(stream->highest, sequence)) < STREAM_REACH);
}

static void widen(Stream *stream, uint32_t from, uint32_t to) {
    if (!stream->heard || (!stream->anchored && sequence_distance(stream->lowest, from) < 0))
        stream->lowest = from;
    if (!stream->heard || sequence_distance(stream->highest, to) > 0)
        stream->highest = to;
    stream->heard = true;
}

static Piece piece_of(const Packet *packet) {
    return (Piece){packet->number, (uint32_t)packet->payload.size,
                   packet_has(packet, FLAG_ACK) ? packet->acknowledgement : 0};
}

static void add_payload(Stream *stream, const Packet *packet, uint32_t sequence) {
    Segment segment = {piece_of(packet), sequence, (uint32_t)packet->missing, 0, packet->loss};
    stream->has_payload = true;
    stream->stray_packet = 0;
    if (stream->anchored && sequence_distance(stream->next, sequence) <= 0) {
        take(stream, &segment, packet->payload);
        take_waiting(stream);
    } else {
        push_waiting(stream, segment, packet->payload);
    }
}

/* RFC 9293 3.8.4 allows a byte of garbage. With no bytes before it, only its look gives it away. */
static bool is_first_keep_alive(const Stream *stream, const Packet *segment) {
    return !stream->anchored && !stream->has_payload && segment->flags == FLAG_ACK &&
           segment->missing == 0 && bytes_equal(segment->payload, BYTES("\0"));
}

static void note_close(Stream *stream, const Packet *segment) {
    if (stream->close.packet == 0)
        stream->close = piece_of(segment);
    stream->close.size = 0;
}

void stream_add_segment(Stream *stream, const Packet *segment) {
    bool resets = packet_has(segment, FLAG_RST);
    uint32_t sequence = segment->sequence + packet_has(segment, FLAG_SYN);
    size_t size = resets || is_first_keep_alive(stream, segment) ? 0 : packet_size(segment);
    uint32_t end = sequence + (uint32_t)size_min(size, STREAM_REACH);
    if (resets) {
        stream->has_reset = true;
        note_close(stream, segment);
    }
    if (!is_in_reach(stream, sequence)) {
        if (size > 0 && stream->stray_packet == 0)
            stream->stray_packet = segment->number;
        return;
    }
    widen(stream, sequence, end);
    if (packet_has(segment, FLAG_SYN) && !stream->anchored) {
        stream->has_syn = true;
        anchor_at(stream, sequence);
    }
    /* A side knows best how much it has sent, though a reset takes its number from the peer. */
    if (end == stream->highest && !resets &&
        sequence_distance(end, stream->acknowledged.sequence) > 0)
        stream->acknowledged = (Claim){0};
    if (size > 0)
        add_payload(stream, segment, sequence);
    else
        raise_claim(stream, &stream->shown, sequence, segment->number);
    if (packet_has(segment, FLAG_FIN) && !stream->has_fin && stream_is_near(stream, end, 0)) {
        stream->has_fin = true;
        stream->fin = end;
        note_close(stream, segment);
    }
}

void stream_add_datagram(Stream *stream, const Packet *datagram) {
    stream->heard = stream->anchored = stream->has_payload = true;
    if (datagram->missing == 0)
        append(stream, piece_of(datagram), datagram->payload);
}

void stream_acknowledge(Stream *stream, uint32_t sequence, uint64_t packet) {
    if (stream->heard && is_in_reach(stream, sequence))
        raise_claim(stream, &stream->acknowledged, sequence, packet);
}

static Loss loss_if(const Stream *stream, Claim claim, int64_t allowance, Flaw flaw) {
    return is_unmet(stream, claim, allowance) ? (Loss){flaw, claim.packet} : (Loss){0};
}

/* The loss that shows otherwise than by a waiting segment. */
static Loss claimed_loss(const Stream *stream) {
    Claim fin = {stream->has_fin ? stream->close.packet : 0, stream->fin};
    if (stream->has_fin && !is_unmet(stream, fin, 0))
        return (Loss){0};
    if (is_unmet(stream, stream->cut, 0))
        return (Loss){stream->cut_flaw, stream->cut.packet};
    /* One number more than the bytes in hand may be a FIN that the capture lacks. */
    Loss loss = loss_earlier(loss_if(stream, stream->shown, 1, FLAW_GAP),
                             loss_if(stream, stream->acknowledged, 1, FLAW_GAP));
    if (stream->stray_packet != 0)
        loss = loss_earlier(loss, (Loss){FLAW_GAP, stream->stray_packet});
    return loss_earlier(loss, loss_if(stream, fin, 0, FLAW_GAP));
}

bool stream_is_whole(const Stream *stream) {
    bool reached_fin = stream->has_fin && stream->next == stream->fin;
    return reached_fin || (waiting_count(stream) == 0 && claimed_loss(stream).flaw == FLAW_NONE);
}

Loss stream_loss(const Stream *stream) {
    if (stream_is_whole(stream))
        return (Loss){0};
    Loss loss = claimed_loss(stream);
    if (is_unmet(stream, stream->cut, 0))
        return loss;
    for (size_t i = 0; i < waiting_count(stream); i++)
        loss = loss_earlier(loss, (Loss){FLAW_GAP, waiting_segments(stream)[i].piece.packet});
    return loss;
}

size_t stream_size(const Stream *stream) {
    size_t count = stream->pieces.size / sizeof(Piece) + waiting_count(stream);
    return stream->bytes.size + stream->held.size + count * (sizeof(Segment) + sizeof(Event));
}

size_t stream_footprint(const Stream *stream) {
    return stream->bytes.capacity + stream->pieces.capacity + stream->waiting.capacity +
           stream->held.capacity;
}

void stream_free(Stream *stream) {
    buffer_free(&stream->bytes);
    buffer_free(&stream->pieces);
    buffer_free(&stream->waiting);
    buffer_free(&stream->held);
    *stream = (Stream){0};
}
