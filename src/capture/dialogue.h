/* The two streams of a conversation that is being read, and the events that they come to.
 * A zeroed Dialogue is empty; its owner calls dialogue_free. */
#pragma once

#include "capture/stream.h"

/* What one side's acknowledgement numbers have been. */
typedef struct {
    uint32_t first, latest; /* 0 for none */
    bool credible;          /* one was exactly right, which in a made-up capture none may be */
} Acknowledgements;

typedef struct {
    Stream streams[SIDE_COUNT];
    Acknowledgements acknowledgements[SIDE_COUNT];
    bool datagrams;
    uint64_t first_packet;
    Loss loss; /* of bytes that have no place in either stream */
} Dialogue;

typedef enum {
    DIALOGUE_OPEN,
    DIALOGUE_CLOSING, /* closed as far as the capture shows, but packets may be yet to come */
    DIALOGUE_OVER,
} DialogueState;

DialogueState dialogue_add(Dialogue *dialogue, Side side, const Packet *packet);

/* Whether a packet with a SYN belongs to a later connection between the same ports. */
bool dialogue_is_superseded(const Dialogue *dialogue, Side side, const Packet *packet);

/* Fills in all but the addresses, or returns false if nobody sent anything. The events point into
 * the dialogue and the arena. */
MUST_USE bool dialogue_conclude(Dialogue *dialogue, Arena *arena, Conversation *conversation);

bool dialogue_has_payload(const Dialogue *dialogue);
size_t dialogue_size(const Dialogue *dialogue);
size_t dialogue_footprint(const Dialogue *dialogue);
void dialogue_free(Dialogue *dialogue);
