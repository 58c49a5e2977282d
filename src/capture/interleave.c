#include "capture/interleave.h"

/* How far one side's pieces have been turned into events. Its close comes after the last. */
typedef struct {
    const Stream *stream;
    Loss loss;
    bool credible;
    size_t index, count, offset;
} Cursor;

static Cursor cursor_of(const Dialogue *dialogue, Side side, Loss loss) {
    const Stream *stream = &dialogue->streams[side];
    return (Cursor){.stream = stream,
                    .loss = loss,
                    .credible = dialogue->acknowledgements[side].credible,
                    .count = stream->pieces.size / sizeof(Piece)};
}

static const Piece *head_of(const Cursor *cursor) {
    if (cursor->index < cursor->count)
        return (const Piece *)cursor->stream->pieces.data + cursor->index;
    bool closes = cursor->stream->close.packet != 0 && cursor->loss.flaw == FLAW_NONE;
    return closes && cursor->index == cursor->count ? &cursor->stream->close : NULL;
}

/* How much of what `other` has left the head of `own` acknowledges; negative if that is unknown. */
static int64_t acknowledged(const Cursor *own, const Cursor *other) {
    uint32_t number = head_of(own)->acknowledgement;
    if (!own->credible || number == 0)
        return -1;
    return sequence_distance(other->stream->start + (uint32_t)other->offset, number);
}

static bool must_wait(const Cursor *own, const Cursor *other) {
    int64_t size = acknowledged(own, other);
    size_t left = other->stream->bytes.size - other->offset + other->stream->has_fin;
    if (other->loss.flaw == FLAW_NONE && size > (int64_t)left)
        return false;
    return size > 0 && size >= head_of(other)->size;
}

/* `other` has come to its lost bytes. A cut packet shows when they were sent; of a gap, only an
 * acknowledgement that stops just short of it shows that a piece is no answer to them. */
static bool precedes_loss(const Cursor *own, const Cursor *other) {
    if (head_of(own)->packet >= other->loss.packet)
        return false;
    int64_t size = acknowledged(own, other);
    return other->loss.flaw == FLAW_SNAPPED ? size <= 0 : size == 0;
}

/* SIDE_COUNT at the end. */
static Side next_side(const Cursor cursors[SIDE_COUNT]) {
    const Piece *client = head_of(&cursors[SIDE_CLIENT]);
    const Piece *server = head_of(&cursors[SIDE_SERVER]);
    if (!client && !server)
        return SIDE_COUNT;
    Side side = !server || (client && client->packet < server->packet) ? SIDE_CLIENT : SIDE_SERVER;
    const Cursor *other = &cursors[side_opposite(side)];
    if (client && server)
        return must_wait(&cursors[side], other) ? side_opposite(side) : side;
    return other->loss.flaw == FLAW_NONE || precedes_loss(&cursors[side], other) ? side
                                                                                 : SIDE_COUNT;
}

Events interleave(const Dialogue *dialogue, const Loss losses[SIDE_COUNT], Arena *arena) {
    Cursor cursors[SIDE_COUNT] = {cursor_of(dialogue, SIDE_CLIENT, losses[SIDE_CLIENT]),
                                  cursor_of(dialogue, SIDE_SERVER, losses[SIDE_SERVER])};
    Events events = {.capacity = cursors[SIDE_CLIENT].count + cursors[SIDE_SERVER].count + 2};
    events.items = arena_take(arena, events.capacity * sizeof(Event));
    Event *last = NULL;
    for (Side side = next_side(cursors); side != SIDE_COUNT; side = next_side(cursors)) {
        Cursor *cursor = &cursors[side];
        const Piece *piece = head_of(cursor);
        if (dialogue->loss.flaw != FLAW_NONE && piece->packet >= dialogue->loss.packet)
            break;
        if (!last || last->side != side || dialogue->datagrams) {
            last = &events.items[events.count++];
            Bytes start = bytes_slice(buffer_bytes(&cursor->stream->bytes), cursor->offset, 0);
            *last = (Event){.side = side, .bytes = start, .packet = piece->packet};
        }
        last->bytes.size += piece->size;
        last->closes = cursor->index == cursor->count;
        cursor->offset += piece->size;
        cursor->index++;
    }
    return events;
}
