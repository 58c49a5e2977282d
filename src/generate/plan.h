/* SFSNP's test sequences and their marks (Ma et al., sections 3.3 and 3.4): which conversations
 * there are, and at which of their steps rules get broken. A Plan lives in the caller's arena. */
#pragma once

#include "case/route.h"

enum { MAX_DEPTH = 4, MAX_MARKS = 20000 };

typedef enum {
    MARKING_DEPTH, /* each transition once for each run of `depth` transitions before it */
    MARKING_PAPER, /* Algorithm 1, literally */
    MARKING_NONE,  /* every step of every sequence */
} Marking;

typedef struct {
    Marking marking;
    size_t depth;
    bool no_deliver;
    const char *const *sequences; /* globs on the names of sequences; none keeps all */
    size_t sequence_count;
} PlanOptions;

typedef struct {
    const State *state;
    const Transition *transition;
    size_t lane;
    bool marked;
} Move;

typedef ARRAY(Move) Moves;

typedef struct {
    const char *name;
    Moves moves;
} Sequence;

typedef struct {
    size_t sequence, position;
} Mark;

typedef struct {
    PlanOptions options;
    ARRAY(Sequence) sequences;
    ARRAY(Mark) marks;
    size_t move_count; /* what the marks would number with no marking */
} Plan;

MUST_USE bool plan_make(Plan *plan, const Spec *spec, const PlanOptions *options, Arena *arena,
                        Error *error);

const char *marking_name(Marking marking);

static inline const State *move_target(const Move *move) {
    return transition_target(move->transition, move->state);
}

/* A hash of the first `count` moves. */
uint64_t moves_hash(const Moves *moves, size_t count);
