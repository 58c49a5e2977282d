/* Turns a spec's states, and the traffic through them, into cards and bundles. */
#include "report/diagram.h"

typedef struct {
    const Coverage *coverage;
    Diagram diagram;
    size_t *positions; /* by state index, from 1; 0 for one that has no card yet */
    Arena *arena;
} Drafting;

static const char *remark_on(const Spec *spec, const State *state) {
    ARRAY_EACH (outcome, spec->outcomes)
        if (outcome->target == state)
            return state->final ? "end, by a reply in any state" : "by a reply in any state";
    if (state->index == 0)
        return state->final ? "start and end" : "start";
    return state->final ? "end" : "";
}

/* Depth first, so that each way through the states reads downwards. A `plain` way needs nothing to
 * be offered. */
static void add_cards(Drafting *drafting, const State *state, bool plain) {
    if (drafting->positions[state->index] > 0)
        return;
    ARRAY_PUSH(drafting->arena, &drafting->diagram.cards,
               (Card){state, .remark = remark_on(drafting->coverage->spec, state)});
    drafting->positions[state->index] = drafting->diagram.cards.count;
    ARRAY_EACH (transition, state->transitions) {
        const State *target = (*transition)->target;
        if (target && !target->final && !(plain && (*transition)->needs))
            add_cards(drafting, target, plain);
    }
}

/* The ordinary conversation, its extensions, what only a reply leads to, and the ends. */
static void order_cards(Drafting *drafting) {
    const Spec *spec = drafting->coverage->spec;
    add_cards(drafting, spec->states.items[0], true);
    for (size_t i = 0; i < drafting->diagram.cards.count; i++) {
        const State *state = drafting->diagram.cards.items[i].state;
        ARRAY_EACH (transition, state->transitions)
            if ((*transition)->target && !(*transition)->target->final)
                add_cards(drafting, (*transition)->target, false);
    }
    ARRAY_EACH (state, spec->states)
        if (!(*state)->final)
            add_cards(drafting, *state, false);
    ARRAY_EACH (state, spec->states)
        add_cards(drafting, *state, false);
}

static Bundle *bundle_to(Drafting *drafting, Card *card, const State *state) {
    size_t source = drafting->positions[card->state->index] - 1;
    size_t target = drafting->positions[state->index] - 1;
    ARRAY_EACH (bundle, card->bundles)
        if (bundle->target == target)
            return bundle;
    Route onward = target == source + 1 ? ROUTE_DOWN : ROUTE_RIGHT;
    Route back = target == source ? ROUTE_STAY : ROUTE_LEFT;
    ARRAY_PUSH(drafting->arena, &card->bundles,
               (Bundle){target, state->name, .route = target > source ? onward : back});
    return &card->bundles.items[card->bundles.count - 1];
}

static void add_chip(Drafting *drafting, Card *card, const State *target, Chip chip) {
    Bundle *bundle = bundle_to(drafting, card, target);
    ARRAY_EACH (known, bundle->chips)
        if (strcmp(known->label, chip.label) == 0)
            return;
    ARRAY_PUSH(drafting->arena, &bundle->chips, chip);
    bundle->trial = chip.trial > bundle->trial ? chip.trial : bundle->trial;
    card->trial = chip.trial > card->trial ? chip.trial : card->trial;
}

static Chip measured_chip(const char *label, Traffic traffic) {
    Trial tried = traffic.broke > 0 ? TRIAL_BROKEN : TRIAL_VALID;
    return (Chip){label, traffic, .trial = traffic.tried > 0 ? tried : TRIAL_NEVER};
}

/* Where a reply leads, if that is neither where the transition does nor where it started. */
static void add_diversion(Drafting *drafting, Card *card, const Transition *transition,
                          const State *target, Answer answer) {
    if (!target || target == card->state || target == transition->target)
        return;
    const char *label = arena_printf(drafting->arena, "%s %s", transition->name,
                                     answer == ANSWER_SUCCESS ? "by reply" : "refused");
    add_chip(drafting, card, target, (Chip){.label = label});
}

static void add_transition(Drafting *drafting, Card *card, const Transition *transition) {
    const Coverage *coverage = drafting->coverage;
    Chip chip =
        transition->cause == ON_CLIENT
            ? measured_chip(transition->name, coverage_traffic(coverage, card->state, transition))
            : (Chip){.label = transition->name};
    add_chip(drafting, card, transition_target(transition, card->state), chip);
    add_diversion(drafting, card, transition, transition->otherwise, ANSWER_FAILURE);
    /* The spec's own outcomes follow the transition's, and would be a wire from everywhere. */
    for (size_t i = 0; i + coverage->spec->outcomes.count < transition->outcomes.count; i++) {
        const Outcome *outcome = &transition->outcomes.items[i];
        add_diversion(drafting, card, transition, outcome->target, outcome->answer);
    }
}

Diagram diagram_make(const Coverage *coverage, Arena *arena) {
    const Spec *spec = coverage->spec;
    Drafting drafting = {coverage, .positions = ARENA_NEW_MANY(arena, size_t, spec->states.count),
                         arena};
    order_cards(&drafting);
    ARRAY_EACH (card, drafting.diagram.cards) {
        ARRAY_EACH (transition, card->state->transitions)
            add_transition(&drafting, card, *transition);
        Traffic stray = coverage_traffic(coverage, card->state, NULL);
        if (stray.broke > 0)
            add_chip(&drafting, card, card->state, measured_chip("(out of order)", stray));
    }
    diagram_arrange(&drafting.diagram, arena);
    return drafting.diagram;
}
