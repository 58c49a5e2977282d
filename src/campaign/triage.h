/* Turns what a play shows into findings: counts the known, and investigates and stores the new. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/recent.h"

typedef struct {
    Campaign *campaign;
    Rig *rig;
    size_t index; /* of the case that was played */
    const Recent *recent;
    Arena *arena; /* the play's */
    Error *error;

    /* What came of it. */
    Play *play; /* the one to score: a repeat replaces a brief play that only seemed to hang */
    Reaction reaction;
    const Rule *accepted;
} Triage;

/* Returns false if the run cannot go on. */
MUST_USE bool triage_play(Triage *triage);

/* At the end of a run: counts, once, what an interrupted run saw and this one did not see again. */
MUST_USE bool triage_close_drafts(Campaign *campaign, Error *error);

/* How to play `subject` so that a hang that is already known is not waited for again. */
PlayOptions triage_pace(const Campaign *campaign, const Case *subject);
