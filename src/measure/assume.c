#include "measure/assume.h"

#include "capture/tls.h"
#include "generate/rehearse.h"

/* Enough to see past a few messages that fit either way. */
enum { LOOK_AHEAD = 4 };

static void answer_pending(Judge *judge, bool accept) {
    while (judge->pending.count > 0)
        rehearse_answer(judge, accept, &(Random){0}, NULL);
}

/* The breaches in the next few messages, if the pending one is answered so. */
static size_t cost_of(const Judge *judge, bool accept, Bytes next) {
    ArenaMark mark = arena_mark(judge->arena);
    Judge fork = judge_fork(judge, judge->arena);
    Message pending = *judge->pending.items[0];
    ARRAY_PUSH(fork.arena, &fork.pending, &pending);
    fork.ahead_count = 0;
    answer_pending(&fork, accept);
    size_t cost = 0;
    for (size_t i = 0; i < LOOK_AHEAD && next.size > 0; i++) {
        next = bytes_from(next, judge_feed_one(&fork, SIDE_CLIENT, next, EXTENT_ENDED));
        const Message *message = fork.messages.items[fork.messages.count - 1];
        cost += size_max(message->breaches.count, !message->transition);
        answer_pending(&fork, message->transition != NULL);
    }
    arena_rewind(judge->arena, mark);
    return cost;
}

void assume_answers(Judge *judge, Bytes next) {
    if (judge->pending.count == 0)
        return;
    const Message *message = judge->pending.items[0];
    bool accept = message->transition && !breaches_are_grave(&message->breaches);
    if (!accept && message->model && !message->model->aside)
        accept = cost_of(judge, true, next) < cost_of(judge, false, next);
    answer_pending(judge, accept);
}

size_t assume_feed(Judge *judge, Bytes bytes, Extent extent) {
    size_t taken = 0;
    for (size_t size = 1; size > 0 && taken < bytes.size; taken += size) {
        Bytes rest = bytes_from(bytes, taken);
        assume_answers(judge, rest);
        bool may_switch = judge->client_messages == 0 || judge->handshakes > 0;
        size = may_switch && tls_starts_hello(rest)
                   ? 0
                   : judge_feed_one(judge, SIDE_CLIENT, rest, extent);
    }
    return taken;
}
