#include "campaign/dead_ends.h"

static uint64_t with_step(uint64_t start, const Step *step) {
    return number_hash(step->transition->index, start);
}

void dead_ends_note(DeadEnds *dead_ends, const Case *subject, const Play *play, Arena *arena) {
    const Session *session = &play->session;
    /* The driver may have put steps that start TLS before the case's own. */
    size_t added = session->subject->focus - subject->focus;
    if (play->ending != ENDING_REFUSED || !session->last || !session->last->root)
        return;
    /* After a success, it is the next step that was not on offer. */
    size_t count = session->next + message_lets_follow(session->last);
    uint64_t start = 0;
    bool extended = false;
    for (size_t i = 0; i + added < count && i < subject->steps.count; i++) {
        start = with_step(start, &subject->steps.items[i]);
        extended |= subject->steps.items[i].transition->needs != NULL;
    }
    if (extended)
        hashset_slot(&dead_ends->starts, start, arena)->value = dead_ends;
}

bool dead_ends_block(const DeadEnds *dead_ends, const Case *subject) {
    uint64_t start = 0;
    for (size_t i = 0; i < subject->focus; i++) {
        start = with_step(start, &subject->steps.items[i]);
        if (hashset_get(&dead_ends->starts, start))
            return true;
    }
    return false;
}
