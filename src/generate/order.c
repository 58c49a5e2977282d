/* Ways that change no bytes: a message out of order, too soon or too often, and hanging up. */
#include "generate/generator.h"

/* How far a repeated step is followed in search of its limit. */
enum { LONGEST_REPETITION = 1100 };

static bool is_out_of_order(Generator *generator, const Spot *spot, const Form *form) {
    const State *state = spot->state;
    bool reads = false;
    ARRAY_EACH (type, state->reads)
        reads |= *type == form->transition->message;
    ARRAY_EACH (transition, state->transitions)
        if ((*transition)->examples.items == form->transition->examples.items)
            return !generator_offers(generator, spot, *transition);
    return reads;
}

/* Gives the way to each rule that it breaks and that `uses` what the way changes. */
static void offer(Generator *generator, const Spot *spot, Site site, Way way, unsigned uses) {
    Trial trial = generator_try_briefly(generator, spot, &site, &way);
    BITSET_EACH (index, &trial.broken) {
        site.rule = generator->spec->rules.items[index];
        const Expr *guard = site.rule->guard;
        if (site.kind != SITE_HANG_UP &&
            !((site.rule->target->uses | (guard ? guard->uses : 0)) & uses))
            continue;
        SiteWork *work = generator_site(generator, site);
        work->is_plain = true;
        generator_consider(generator, work, 0, (Candidate){way, spot, .keep = KEEP_IF_BROKEN});
    }
}

static bool has_rule_using(const Type *message, unsigned uses) {
    ARRAY_EACH (rule, message->rules[SIDE_CLIENT])
        if ((*rule)->target->uses & uses)
            return true;
    return false;
}

static bool breaks_when_repeated(Generator *generator, const Spot *spot, const Site *site,
                                 size_t times) {
    Trial trial = generator_try_briefly(generator, spot, site, &(Way){.name = "", .times = times});
    return bitset_has(&trial.broken, site->rule->index);
}

static void find_repetition(Generator *generator, const Form *form, const Spot *spot,
                            const Rule *rule) {
    Site site = {rule, form->transition->message->name, SITE_IN_MESSAGE, form->transition};
    if (!(rule->target->uses & USES_VARIABLE) || generator_site(generator, site)->has_pure)
        return;
    size_t allowed = 0;
    size_t too_many = LONGEST_REPETITION;
    while (too_many - allowed > 1) {
        size_t middle = (allowed + too_many) / 2;
        *(breaks_when_repeated(generator, spot, &site, middle) ? &too_many : &allowed) = middle;
    }
    const size_t counts[] = {allowed, too_many, 257, 1025};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i] == 0 || (i > 1 && counts[i] <= too_many))
            continue;
        Way way = {arena_printf(&generator->work, "sent %zu times", counts[i]), .times = counts[i]};
        generator_consider(generator, i == 0 ? form->controls : generator_site(generator, site),
                           counts[i],
                           (Candidate){way, spot, .keep = i == 0 ? KEEP_IF_VALID : KEEP_IF_BROKEN});
    }
}

static void find_in_order(Generator *generator, const Form *form) {
    const Type *message = form->transition->message;
    Bitset repeated = {0};
    ARRAY_EACH (entry, form->spots) {
        const Spot *spot = *entry;
        const Transition *transition = spot->transition;
        if (has_rule_using(message, USES_TIMING))
            offer(generator, spot, (Site){NULL, message->name, SITE_IN_MESSAGE, form->transition},
                  (Way){"sent without waiting", .times = 1, .hurried = true}, USES_TIMING);
        /* What needs an offer may be a login, which is not to be tried a thousand times. */
        if (transition_target(transition, spot->state) != spot->state || transition->needs ||
            transition->assignments.count == 0 || bitset_has(&repeated, transition->index))
            continue;
        bitset_add(&repeated, transition->index);
        Way longest = {.name = "", .times = LONGEST_REPETITION};
        Bitset broken = generator_try_briefly(generator, spot, NULL, &longest).broken;
        BITSET_EACH (index, &broken)
            find_repetition(generator, form, spot, generator->spec->rules.items[index]);
    }
}

void generator_find_order_sites(Generator *generator) {
    ARRAY_EACH (form, generator->forms)
        find_in_order(generator, *form);
    ARRAY_EACH (spot, generator->spots) {
        if (!(*spot)->first_of_context)
            continue;
        offer(generator, *spot, (Site){NULL, "End", SITE_HANG_UP, NULL},
              (Way){"closed early", .times = 1}, 0);
        ARRAY_EACH (form, generator->forms) {
            const Transition *transition = (*form)->transition;
            if (!(*form)->is_echo && is_out_of_order(generator, *spot, *form))
                offer(generator, *spot,
                      (Site){NULL, transition->message->name, SITE_OUT_OF_ORDER, transition},
                      (Way){"sent out of order", .times = 1}, USES_STATE | USES_VARIABLE);
        }
    }
}
