/* Decides whether results fail a team's CI: --fail-on, --fail-under and --baseline. */
#pragma once

#include "campaign/results.h"

typedef struct {
    bool has_kinds;
    bool kinds[KIND_COUNT]; /* of finding that fail; without them, all do */
    double least;           /* percent of the rules that the server offers */
    const char *baseline;   /* or NULL */
    HashSet known;          /* the ids of its findings */
} Gate;

/* Reads the baseline into `arena`. This comes first, as a campaign may be about to replace it. */
MUST_USE bool gate_load(Gate *gate, Arena *arena, Error *error);

/* Marks the findings, and fills the assay. */
void gate_apply(const Gate *gate, Results *results);
