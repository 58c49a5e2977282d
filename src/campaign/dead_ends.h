/* The starts of cases that lead through an extension which this server lacks, or through a login
 * that it refuses. Trying them again would be in vain, and may get the client banned.
 * A DeadEnds starts zeroed, and lives in the arena that it is given. */
#pragma once

#include "base/hashset.h"
#include "drive/drive.h"

typedef struct {
    HashSet starts;
} DeadEnds;

/* Remembers how far `subject` came, if it was refused in an extension before its step under test.
 */
void dead_ends_note(DeadEnds *dead_ends, const Case *subject, const Play *play, Arena *arena);

bool dead_ends_block(const DeadEnds *dead_ends, const Case *subject);
