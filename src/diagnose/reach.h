/* How close the generator comes to breaking each rule alone, with no server. It tells a rule that
 * may be redundant from one that other tests merely missed. All lives in the caller's arena. */
#pragma once

#include "generate/suite.h"

typedef struct {
    bool searched;     /* false if the options left the rule, or part of the states, out */
    size_t broken;     /* rules that its purest case breaks, itself included; 0 with no case */
    Bitset blockers;   /* those others */
    const char *model; /* what that case sends, in a few words that are safe to print */
} Reach;

/* Both give one for each rule, by index. */
Reach *reach_of_suite(const Suite *suite, Arena *arena);
/* What `json` lacks is taken not to have been searched. */
Reach *reach_from_json(const Spec *spec, const json_t *json, Arena *arena);

/* The caller owns the result. */
json_t *json_of_reach(const Spec *spec, const Reach *reach);
