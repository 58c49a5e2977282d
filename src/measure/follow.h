/* Shows a recorded conversation to the judge, as far as the recording can be trusted. */
#pragma once

#include "capture/capture.h"
#include "coverage/score.h"

/* `judge` has just been started. */
Score follow_conversation(Judge *judge, const Conversation *conversation);

/* Whether the spec's samples have to stand in for the replies. */
static inline bool conversation_lacks_replies(const Conversation *conversation, const Spec *spec) {
    return !conversation->heard[SIDE_SERVER] && spec->messages[SIDE_SERVER].count > 0;
}
