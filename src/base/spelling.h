/* Finds the known name that a mistyped one was meant to be. */
#pragma once

#include "base/bytes.h"

typedef struct {
    Bytes typed;
    const char *nearest; /* NULL until a name is near enough */
    size_t distance;
} Spelling;

void spelling_consider(Spelling *spelling, const char *name);
