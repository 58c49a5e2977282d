/* Turns what a play shows into findings: counts the known, and investigates and stores the new. */
#pragma once

#include "campaign/campaign.h"

typedef struct {
    Campaign *campaign;
    Rig *rig;
    size_t index; /* of the case that was played */
    const History *history;
    Arena *arena; /* the play's */
    Error *error;

    /* What came of it. */
    Play *play; /* the one to score: a repeat replaces a brief play that only seemed to hang */
    Reaction reaction;
    const Rule *accepted;
} Triage;

/* Returns false if the run cannot go on. */
MUST_USE bool triage_play(Triage *triage);

/* How to play `subject` so that a hang that is already known is not waited for again. */
PlayOptions triage_pace(const Campaign *campaign, const Case *subject);
