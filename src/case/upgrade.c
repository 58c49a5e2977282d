#include "case/upgrade.h"

#include "case/route.h"

static Case case_through(Roads roads, const State *source, const Transition *last, Arena *arena) {
    Case made = {.site = "", .way = ""};
    const State *state = roads.spec->states.items[0];
    if (roads.spec->greeting)
        state = transition_target(roads.spec->greeting, state);
    while (state != source) {
        const Transition *next = route_next(roads, state, source);
        if (!next)
            return (Case){0};
        ARRAY_PUSH(arena, &made.steps, (Step){state, next, .times = 1});
        state = transition_target(next, state);
    }
    ARRAY_PUSH(arena, &made.steps, (Step){state, last, .times = 1});
    made.focus = made.steps.count;
    return made;
}

Case upgrade_case(const Spec *spec, Arena *arena) {
    Roads roads = {spec, .no_deliver = true, .no_opening = true, .extensions = true,
                   .no_tls = true};
    Case best = {0};
    ARRAY_EACH (transition, spec->transitions) {
        for (size_t i = 0; (*transition)->tls && i < (*transition)->sources.count; i++) {
            Case made = case_through(roads, (*transition)->sources.items[i], *transition, arena);
            if (made.steps.count > 0 &&
                (best.steps.count == 0 || made.steps.count < best.steps.count))
                best = made;
        }
    }
    return best;
}

static bool begins_with(const Case *subject, const Case *upgrade) {
    size_t count = upgrade->steps.count;
    if (subject->steps.count < count || subject->focus + 1 < count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (subject->steps.items[i].transition != upgrade->steps.items[i].transition)
            return false;
    return true;
}

/* The next step that is sent where the one at `index` is, or else the end. */
static size_t end_of_loop(const Case *subject, size_t index) {
    const Step *steps = subject->steps.items;
    size_t end = index + 1;
    while (end < subject->steps.count && steps[end].state != steps[index].state)
        end++;
    return end;
}

bool upgrade_prepend(const Case *upgrade, Case *subject, Arena *arena) {
    if (begins_with(subject, upgrade))
        return true;
    const Step *steps = subject->steps.items;
    /* The greeting that it would not wait for is long past, and TLS starts only once. */
    if (subject->steps.count > 0 && steps[0].hurried)
        return false;
    for (size_t i = 0; i < size_min(subject->focus, subject->steps.count); i++)
        if (steps[i].transition->tls)
            return false;
    Case joined = *subject;
    joined.steps = case_copy(upgrade, arena).steps;
    joined.focus += upgrade->steps.count;
    for (size_t i = 0; i < subject->steps.count;) {
        if (i > subject->focus && steps[i].transition->tls)
            i = end_of_loop(subject, i);
        else
            ARRAY_PUSH(arena, &joined.steps, steps[i++]);
    }
    *subject = joined;
    return true;
}
