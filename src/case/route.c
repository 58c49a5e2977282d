#include "case/route.h"

const Transition *route_next(Roads roads, const State *from, const State *to) {
    if (to ? from == to : from->final)
        return NULL;
    struct {
        const State *state;
        const Transition *first;
    } queue[MAX_STATES];
    Bitset seen = {0};
    size_t count = 1;
    queue[0].state = from;
    queue[0].first = NULL;
    bitset_add(&seen, from->index);
    for (size_t i = 0; i < count; i++) {
        ARRAY_EACH (transition, queue[i].state->transitions) {
            const State *target = transition_target(*transition, queue[i].state);
            if (!roads_allow(roads, *transition) || bitset_has(&seen, target->index))
                continue;
            bitset_add(&seen, target->index);
            queue[count].state = target;
            queue[count].first = i == 0 ? *transition : queue[i].first;
            if (to ? target == to : target->final)
                return queue[count].first;
            count++;
        }
    }
    return NULL;
}
