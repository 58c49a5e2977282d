/* Seeded random numbers (SplitMix64): the same seed gives the same stream everywhere. */
#pragma once

#include "base/bytes.h"

typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
/* A number from 0 to `bound` - 1; `bound` is not 0. */
size_t random_below(Random *random, size_t bound);
void random_fill(Random *random, uint8_t *bytes, size_t size);

/* A generator seeded by the kernel, for values that must differ on every connection. */
Random random_unpredictable(void);
