/* Earns a finding: blames the right case, minimises it, and confirms it on a fresh server. */
#pragma once

#include "finding/rig.h"

/* A case with what it caused. It lives in the arena of the investigation. */
typedef struct {
    Cases earlier; /* what must be played first, if the case alone is not enough */
    Case subject;
    Play *play;
    Symptom symptom;
    bool confirmed;
    size_t back; /* how far back in the history the subject is; 0 for the case at hand */
} Evidence;

/* Plays the evidence's cases and says whether `like` shows again, in `seen` if so. A breakdown may
 * show as another breakdown unless `exactly`. Returns false if the run cannot go on. */
MUST_USE bool evidence_repeat(Rig *rig, const Evidence *evidence, const Symptom *like, bool exactly,
                              PlayOptions options, bool fresh, Evidence *seen, Arena *arena,
                              Error *error);

/* Looks for the cases that bring the evidence's symptom about: its own, an earlier one, or several.
 * `found` is then what they cause, and is not confirmed if nothing repeated. */
MUST_USE bool investigate_blame(Rig *rig, const Evidence *evidence, const History *history,
                                Evidence *found, Arena *arena, Error *error);

/* Makes the case as small as still causes the same, and confirms that on a fresh server. */
MUST_USE bool investigate_minimise(Rig *rig, Evidence *evidence, Arena *arena, Error *error);
