/* A fixed-size set of small numbers, such as rules or types. A zeroed set is empty. */
#pragma once

#include "base/bytes.h"

enum { BITSET_CAPACITY = 1024, BITSET_WORDS = BITSET_CAPACITY / 64 };

typedef struct {
    uint64_t words[BITSET_WORDS];
} Bitset;

static inline void bitset_add(Bitset *set, size_t member) {
    set->words[member / 64] |= (uint64_t)1 << (member % 64);
}

static inline void bitset_remove(Bitset *set, size_t member) {
    set->words[member / 64] &= ~((uint64_t)1 << (member % 64));
}

static inline bool bitset_has(const Bitset *set, size_t member) {
    return (set->words[member / 64] >> (member % 64)) & 1;
}

static inline void bitset_unite(Bitset *set, const Bitset *other) {
    for (size_t i = 0; i < BITSET_WORDS; i++)
        set->words[i] |= other->words[i];
}

/* The least member that is at least `from`, or BITSET_CAPACITY. */
static inline size_t bitset_next(const Bitset *set, size_t from) {
    for (size_t i = from / 64; i < BITSET_WORDS; i++) {
        uint64_t word = set->words[i] & (i == from / 64 ? UINT64_MAX << (from % 64) : UINT64_MAX);
        if (word != 0)
            return i * 64 + (size_t)__builtin_ctzll(word);
    }
    return BITSET_CAPACITY;
}

#define BITSET_EACH(member, set)                                                                   \
    for (size_t member = bitset_next(set, 0); (member) < BITSET_CAPACITY;                          \
         (member) = bitset_next(set, (member) + 1))

static inline size_t bitset_count(const Bitset *set) {
    size_t count = 0;
    for (size_t i = 0; i < BITSET_WORDS; i++)
        if (set->words[i] != 0)
            count += (size_t)__builtin_popcountll(set->words[i]);
    return count;
}

static inline bool bitset_is_empty(const Bitset *set) {
    return bitset_next(set, 0) == BITSET_CAPACITY;
}
