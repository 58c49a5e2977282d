#include "coverage/coverage.h"

/* A row for each state, with a last column for what is out of order there. */
static size_t traffic_index(const Spec *spec, size_t state, size_t transition) {
    return state * (spec->transitions.count + 1) + size_min(transition, spec->transitions.count);
}

Coverage coverage_start(const Spec *spec, Criterion criterion, Arena *arena) {
    return (Coverage){
        .spec = spec,
        .criterion = {size_max(criterion.k, 1), size_max(criterion.j, 1)},
        .rules = ARENA_NEW_MANY(arena, RuleCoverage, spec->rules.count),
        .traffic = ARENA_NEW_MANY(arena, Traffic, traffic_index(spec, spec->states.count, 0))};
}

static bool is_purer(const RuleCoverage *rule, size_t number, size_t others, bool counts) {
    if (counts != (rule->within > 0))
        return counts;
    return others != rule->blocker_count ? others < rule->blocker_count : number < rule->purest;
}

static void add_breaches(Coverage *coverage, size_t number, const Score *score) {
    size_t others = bitset_count(&score->broken) - 1;
    bool counts = score->doubt == DOUBT_NONE && others < coverage->criterion.k;
    BITSET_EACH (index, &score->broken) {
        RuleCoverage *rule = &coverage->rules[index];
        if (rule->violated == 0 || is_purer(rule, number, others, counts)) {
            rule->purest = number;
            rule->blocker_count = others;
            rule->blockers = score->broken;
            bitset_remove(&rule->blockers, index);
        }
        if (rule->violated++ == 0) {
            coverage->violated++;
            rule->violated_at = coverage->cases;
        }
        rule->alone += score->verdict == VERDICT_SEMI_VALID;
        if (counts && ++rule->within == coverage->criterion.j) {
            coverage->covered++;
            rule->covered_at = coverage->last_gain = coverage->cases;
        }
    }
}

void coverage_add(Coverage *coverage, size_t number, const Score *score) {
    coverage->cases++;
    if (score->aim != NO_RULE)
        coverage->rules[score->aim].aimed++;
    if (!score->counted) {
        coverage->uncounted++;
        return;
    }
    coverage->messages += score->messages;
    coverage->verdicts[score->verdict]++;
    coverage->doubts[score->doubt] += score->verdict == VERDICT_UNDECIDED;
    coverage->ambiguous += score->aim != NO_RULE && !bitset_has(&score->broken, score->aim);
    BITSET_EACH (index, &score->applied) {
        coverage->rules[index].applied++;
        coverage->rules[index].met |= bitset_has(&score->met, index);
    }
    BITSET_EACH (index, &score->broken_by_server)
        coverage->rules[index].violated++;
    add_breaches(coverage, number, score);
    ARRAY_EACH (visit, score->visits) {
        Traffic *traffic =
            &coverage->traffic[traffic_index(coverage->spec, visit->state, visit->transition)];
        traffic->tried++;
        traffic->broke += visit->broke;
    }
    if (score->charged != NO_RULE)
        coverage->rules[score->charged].reactions[score->reaction]++;
}

double coverage_svcov(const Coverage *coverage) {
    size_t rules = coverage->spec->client_rule_count;
    return rules > 0 ? (double)coverage->covered / (double)rules : 0;
}

size_t coverage_vacuous(const Coverage *coverage) {
    size_t count = 0;
    ARRAY_EACH (rule, coverage->spec->rules)
        count += (*rule)->side == SIDE_CLIENT && !coverage->rules[(*rule)->index].met;
    return count;
}

Traffic coverage_traffic(const Coverage *coverage, const State *state,
                         const Transition *transition) {
    return coverage->traffic[traffic_index(coverage->spec, state->index,
                                           transition ? transition->index : NO_TRANSITION)];
}
