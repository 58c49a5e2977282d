/* SVCov (Tsankov, Dashti and Basin, Algorithm 1), Violated and vacuity, per rule and in total.
 * A Coverage lives in the arena it was started in. */
#pragma once

#include "judge/judge.h"

/* What the server made of a case. */
typedef enum {
    REACTION_UNKNOWN,
    REACTION_REFUSED,
    REACTION_TOLERATED, /* accepted, as it may be */
    REACTION_ACCEPTED,  /* accepted against the standard */
    REACTION_CLOSED,
    REACTION_HUNG,
    REACTION_CRASHED,
    REACTION_COUNT,
} Reaction;

#define NO_RULE SIZE_MAX

/* All that coverage needs to know of one conversation. */
typedef struct {
    Verdict verdict;
    Bitset applied, broken, met, broken_by_server;
    size_t messages;
    size_t aim;     /* the rule it was made to break, or NO_RULE */
    size_t charged; /* the rule that the reaction counts for, or NO_RULE */
    Reaction reaction;
    bool counted; /* false if the server refused the valid steps before the bad one */
} Score;

typedef struct {
    size_t aimed, applied, violated, alone;
    size_t reactions[REACTION_COUNT];
    bool met;
    bool breakable;       /* by some case of the suite, if the server plays along */
    size_t blocker_count; /* of the purest case that broke it */
    Bitset blockers;
} RuleCoverage;

typedef struct {
    const Spec *spec;
    RuleCoverage *rules; /* by rule index */
    size_t cases, uncounted, ambiguous, messages;
    size_t verdicts[VERDICT_UNDECIDED + 1];
    size_t covered, violated;
    size_t last_gain; /* the number of the case that last raised SVCov */
} Coverage;

/* A counted score with no aim and no reaction. */
Score score_of(const Judge *judge);

Coverage coverage_start(const Spec *spec, Arena *arena);
void coverage_add(Coverage *coverage, const Score *score);

/* Over all the rules on client input: none leaves the denominator. */
double coverage_svcov(const Coverage *coverage);
size_t coverage_vacuous(const Coverage *coverage);

/* Cases were made for the rule, but this server gave none of them the chance to break it. */
static inline bool rule_is_not_offered(const RuleCoverage *rule) {
    return rule->breakable && rule->aimed > 0 && rule->violated == 0;
}

const char *reaction_name(Reaction reaction);
