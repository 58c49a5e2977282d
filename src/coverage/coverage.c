#include "coverage/coverage.h"

Score score_of(const Judge *judge) {
    return (Score){.verdict = judge_verdict(judge),
                   .applied = judge->applied,
                   .broken = judge->broken,
                   .met = judge->met,
                   .broken_by_server = judge->broken_by_server,
                   .messages = judge->client_messages,
                   .aim = NO_RULE,
                   .charged = NO_RULE,
                   .counted = true};
}

Coverage coverage_start(const Spec *spec, Arena *arena) {
    return (Coverage){.spec = spec,
                      .rules = ARENA_NEW_MANY(arena, RuleCoverage, spec->rules.count)};
}

static void add_breaches(Coverage *coverage, const Score *score) {
    size_t others = bitset_count(&score->broken) - 1;
    BITSET_EACH (index, &score->broken) {
        RuleCoverage *rule = &coverage->rules[index];
        if (rule->violated == 0 || others < rule->blocker_count) {
            rule->blocker_count = others;
            rule->blockers = score->broken;
            bitset_remove(&rule->blockers, index);
        }
        coverage->violated += rule->violated++ == 0;
        if (score->verdict == VERDICT_SEMI_VALID && rule->alone++ == 0) {
            coverage->covered++;
            coverage->last_gain = coverage->cases;
        }
    }
}

void coverage_add(Coverage *coverage, const Score *score) {
    coverage->cases++;
    if (score->aim != NO_RULE)
        coverage->rules[score->aim].aimed++;
    if (!score->counted) {
        coverage->uncounted++;
        return;
    }
    coverage->messages += score->messages;
    coverage->verdicts[score->verdict]++;
    coverage->ambiguous += score->aim != NO_RULE && !bitset_has(&score->broken, score->aim);
    BITSET_EACH (index, &score->applied) {
        coverage->rules[index].applied++;
        coverage->rules[index].met |= bitset_has(&score->met, index);
    }
    BITSET_EACH (index, &score->broken_by_server)
        coverage->rules[index].violated++;
    add_breaches(coverage, score);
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

const char *reaction_name(Reaction reaction) {
    static const char *const names[] = {"unknown", "refused", "tolerated", "accepted",
                                        "closed",  "hung",    "crashed"};
    return names[reaction];
}
