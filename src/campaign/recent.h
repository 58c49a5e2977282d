/* The last cases that one server has seen since it started: those that a search back can reach.
 * A Recent starts zeroed but for its suite, and owns nothing. */
#pragma once

#include "finding/rig.h"
#include "generate/suite.h"

enum { RECENT_CASES = 1024 };

typedef struct {
    const Suite *suite;
    size_t indices[RECENT_CASES];
    size_t count; /* of all that were added; set it to 0 for a fresh server */
} Recent;

void recent_add(Recent *recent, size_t index);

/* The index in the suite of the case that was played `back` cases ago, counting from 1. */
size_t recent_index(const Recent *recent, size_t back);

/* Valid until `recent` changes. */
History recent_history(const Recent *recent);
