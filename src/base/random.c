#include "base/random.h"

#include "base/clock.h"

#include <sys/random.h>

uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

size_t random_below(Random *random, size_t bound) {
    return (size_t)(random_next(random) % bound);
}

void random_fill(Random *random, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(random_next(random) >> 56);
}

Random random_unpredictable(void) {
    Random random = {0};
    if (getrandom(&random.state, sizeof random.state, 0) != sizeof random.state)
        random.state = (uint64_t)clock_now();
    return random;
}
