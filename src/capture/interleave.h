/* Decides in which order the two sides of a conversation spoke. */
#pragma once

#include "capture/dialogue.h"

/* Capture order, except that a piece goes after the bytes that it acknowledges. `losses` are those
 * of the two streams, and the events of both stop where the first lost byte stood. */
Events interleave(const Dialogue *dialogue, const Loss losses[SIDE_COUNT], Arena *arena);
