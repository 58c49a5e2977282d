#include "capture/dialogue.h"

#include "capture/interleave.h"

/* How many bytes may overtake the start of their stream. */
enum { FIRST_WINDOW = 65535 };

bool dialogue_has_payload(const Dialogue *dialogue) {
    return dialogue->streams[SIDE_CLIENT].has_payload || dialogue->streams[SIDE_SERVER].has_payload;
}

/* A side that has sent its SYN first acknowledges the other's, which shows where that one began. */
static void anchor_both(Dialogue *dialogue) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Side other = side_opposite(side);
        const Acknowledgements *seen = &dialogue->acknowledgements[other];
        bool has_hint = dialogue->streams[other].has_syn && seen->credible;
        stream_anchor(&dialogue->streams[side], has_hint ? &seen->first : NULL);
    }
}

static bool acknowledges_all(uint32_t number, const Stream *stream) {
    return stream->heard &&
           (number == stream->highest || number == stream->highest + stream->has_fin);
}

static void note_acknowledgement(Dialogue *dialogue, Side side, const Packet *segment) {
    Acknowledgements *own = &dialogue->acknowledgements[side];
    Stream *other = &dialogue->streams[side_opposite(side)];
    if (!packet_has(segment, FLAG_ACK) || segment->acknowledgement == 0)
        return;
    own->latest = segment->acknowledgement;
    if (own->first == 0)
        own->first = own->latest;
    own->credible |= acknowledges_all(own->latest, other);
    if (own->credible)
        stream_acknowledge(other, own->latest, segment->number);
}

static void add_segment(Dialogue *dialogue, Side side, const Packet *segment) {
    Stream *stream = &dialogue->streams[side];
    /* A server that keeps no state may answer a repeated SYN with another number. */
    if (packet_has(segment, FLAG_SYN) && stream->has_syn && !stream->has_payload &&
        stream->start != segment->sequence + 1) {
        stream_free(stream);
        dialogue->acknowledgements[side_opposite(side)] = (Acknowledgements){0};
    }
    stream_add_segment(stream, segment);
    note_acknowledgement(dialogue, side, segment);
    Acknowledgements *other = &dialogue->acknowledgements[side_opposite(side)];
    other->credible |= other->latest != 0 && (acknowledges_all(other->latest, stream) ||
                                              other->latest == segment->sequence);
}

/* Whether a side with no SYN has yet to show bytes that its peer was waiting for. */
static bool may_start_earlier(const Dialogue *dialogue, Side side) {
    const Stream *stream = &dialogue->streams[side];
    const Acknowledgements *seen = &dialogue->acknowledgements[side_opposite(side)];
    int64_t unseen = sequence_distance(seen->first, stream->lowest);
    return stream->heard && !stream->anchored && seen->first != 0 && unseen > 0 &&
           unseen <= FIRST_WINDOW;
}

static DialogueState state_of(Dialogue *dialogue) {
    const Stream *client = &dialogue->streams[SIDE_CLIENT];
    const Stream *server = &dialogue->streams[SIDE_SERVER];
    if (client->has_reset || server->has_reset || (client->has_fin && server->has_fin)) {
        if (may_start_earlier(dialogue, SIDE_CLIENT) || may_start_earlier(dialogue, SIDE_SERVER))
            return DIALOGUE_CLOSING;
        anchor_both(dialogue);
        bool is_whole = stream_is_whole(client) && stream_is_whole(server);
        return is_whole ? DIALOGUE_OVER : DIALOGUE_CLOSING;
    }
    bool one_way = !client->heard || !server->heard;
    return one_way && (client->has_fin || server->has_fin) ? DIALOGUE_CLOSING : DIALOGUE_OPEN;
}

DialogueState dialogue_add(Dialogue *dialogue, Side side, const Packet *packet) {
    if (dialogue->datagrams)
        stream_add_datagram(&dialogue->streams[side], packet);
    else if (!packet->unplaced)
        add_segment(dialogue, side, packet);
    if ((dialogue->datagrams || packet->unplaced) && packet->missing > 0) {
        dialogue->loss = loss_earlier(dialogue->loss, (Loss){packet->loss, packet->number});
        dialogue->streams[side].has_payload = true;
    }
    return state_of(dialogue);
}

bool dialogue_is_superseded(const Dialogue *dialogue, Side side, const Packet *packet) {
    const Stream *stream = &dialogue->streams[side];
    uint32_t start = packet->sequence + 1;
    if (packet_opens(packet) != (side == SIDE_CLIENT))
        return true;
    if (stream->has_syn)
        return start != stream->start &&
               (side == SIDE_CLIENT || stream->has_payload ||
                !stream_is_near(&dialogue->streams[SIDE_CLIENT], packet->acknowledgement, 0));
    if (!stream->heard)
        return side == SIDE_CLIENT && dialogue->acknowledgements[SIDE_SERVER].first != start;
    int64_t overtaken = sequence_distance(start, stream->lowest);
    return overtaken < 0 || overtaken > FIRST_WINDOW;
}

bool dialogue_conclude(Dialogue *dialogue, Arena *arena, Conversation *conversation) {
    anchor_both(dialogue);
    const Stream *client = &dialogue->streams[SIDE_CLIENT];
    const Stream *server = &dialogue->streams[SIDE_SERVER];
    Loss losses[SIDE_COUNT] = {stream_loss(client), stream_loss(server)};
    Loss loss = loss_earlier(losses[SIDE_CLIENT], losses[SIDE_SERVER]);
    bool lost_all = client->has_syn && server->has_syn && loss.flaw != FLAW_NONE;
    if (!dialogue_has_payload(dialogue) && !lost_all)
        return false;
    loss = loss_earlier(loss, dialogue->loss);
    *conversation = (Conversation){
        .first_packet = dialogue->first_packet,
        .has_start = dialogue->datagrams || client->has_syn || server->has_syn,
        .heard = {client->heard || client->has_payload, server->heard || server->has_payload},
        .events = interleave(dialogue, losses, arena),
        .flaw = loss.flaw,
        .flaw_packet = loss.packet,
    };
    return true;
}

size_t dialogue_size(const Dialogue *dialogue) {
    return stream_size(&dialogue->streams[SIDE_CLIENT]) +
           stream_size(&dialogue->streams[SIDE_SERVER]);
}

size_t dialogue_footprint(const Dialogue *dialogue) {
    return sizeof *dialogue + stream_footprint(&dialogue->streams[SIDE_CLIENT]) +
           stream_footprint(&dialogue->streams[SIDE_SERVER]);
}

void dialogue_free(Dialogue *dialogue) {
    stream_free(&dialogue->streams[SIDE_CLIENT]);
    stream_free(&dialogue->streams[SIDE_SERVER]);
}
