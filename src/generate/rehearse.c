#include "generate/rehearse.h"

#include "message/compose.h"

static void note(const Session *session, Transcript *transcript, Side side, Bytes bytes) {
    if (transcript)
        ARRAY_PUSH(session->judge.arena, transcript, (Utterance){side, bytes});
}

/* Returns false if the sample could not be made, or did not answer the message. */
static bool play_sample(Session *session, const Message *message, Transcript *transcript) {
    Judge *judge = &session->judge;
    const Exprs *samples = &message->transition->replies;
    size_t owed = message->replies_owed;
    size_t pending = judge->pending.count;
    Scope scope = judge_reply_scope(judge, message->exchange, message);
    Recipe recipe = {.template = samples->items[samples->count - size_min(owed, samples->count)],
                     .side = SIDE_SERVER};
    Bytes bytes;
    if (!message_compose_bytes(
            &recipe, &(Env){.scope = &scope, .arena = judge->arena, .fresh = &session->fresh},
            &bytes))
        return false;
    note(session, transcript, SIDE_SERVER, bytes);
    judge_feed(judge, SIDE_SERVER, bytes);
    return judge->pending.count < pending || message->replies_owed < owed;
}

static bool is_under_test(const Session *session, const Message *message) {
    return session->last_is_focus && message == session->focus;
}

static void answer_all(Session *session, Transcript *transcript) {
    Judge *judge = &session->judge;
    while (judge->pending.count > 0) {
        const Message *message = judge->pending.items[0];
        bool refused = !message->transition || message->transition->replies.count == 0 ||
                       judge->probed ||
                       (is_under_test(session, message) && breaches_are_grave(&message->breaches));
        if (refused)
            judge_assume(judge, ANSWER_FAILURE);
        else if (!play_sample(session, message, transcript))
            judge_assume(judge, ANSWER_NONE);
    }
}

Turn rehearse(Session *session, Stage stage, Transcript *transcript) {
    const Case *subject = session->subject;
    for (;;) {
        if (stage == REHEARSE_THROUGH_FOCUS && session->next > subject->focus)
            return TURN_DONE;
        if (!session_hurries(session))
            answer_all(session, transcript);
        if (stage == REHEARSE_TO_FOCUS && session->next == subject->focus)
            return session->last && !message_lets_follow(session->last) ? TURN_REFUSED : TURN_DONE;
        Bytes bytes;
        Turn turn = session_next(session, &bytes);
        if (turn != TURN_SEND && turn != TURN_DONE)
            return turn;
        if (turn == TURN_SEND) {
            note(session, transcript, SIDE_CLIENT, bytes);
            session_sent(session, bytes);
        }
        if (turn == TURN_DONE || session_is_unframed(session)) {
            session_close(session);
            return TURN_DONE;
        }
    }
}
