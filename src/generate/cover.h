/* Finds sequences that pass through every context of the state machine. Private to generate/. */
#pragma once

#include "generate/plan.h"

/* Adds the sequences to `plan`, and marks the move that each context was made for.
 * Returns false if there would be more than MAX_MARKS. */
MUST_USE bool cover_contexts(Plan *plan, const Spec *spec, Arena *arena);

/* Gives lane 1 to the moves from each opening of an exchange until its return. */
void moves_assign_lanes(Moves *moves);
