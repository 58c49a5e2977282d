/* Regular grammars in ABNF's style, and the deterministic automata they compile to.
 * Both live in the spec's arena. */
#pragma once

#include "base/array.h"

typedef enum { GRAMMAR_SET, GRAMMAR_SEQUENCE, GRAMMAR_CHOICE, GRAMMAR_REPEAT } GrammarKind;

#define GRAMMAR_UNBOUNDED SIZE_MAX

typedef struct Grammar Grammar;
struct Grammar {
    GrammarKind kind;
    uint8_t set[32];              /* SET: one bit for each byte */
    ARRAY(const Grammar *) parts; /* REPEAT has one */
    size_t least, most;
    size_t height;
};

typedef enum {
    PATTERN_FORWARD,  /* reads from the first byte */
    PATTERN_ANYWHERE, /* any bytes may come first */
    PATTERN_BACKWARD, /* reads from the last byte */
} PatternMode;

enum { PATTERN_DEAD = 0, PATTERN_START = 1 };

typedef struct {
    uint8_t classes[256]; /* bytes that no state tells apart share a class */
    size_t class_count, state_count;
    const uint16_t *next; /* [state * class_count + class] */
    const bool *accepts;
    const bool *const *stays; /* [state][byte]: the byte leaves it as it is; NULL if none does */
} Pattern;

#define PATTERN_NO_MATCH SIZE_MAX

static inline void grammar_add_byte(Grammar *set, unsigned byte) {
    set->set[byte / 8] |= (uint8_t)(1U << (byte % 8));
}

static inline bool grammar_has_byte(const Grammar *set, unsigned byte) {
    return (set->set[byte / 8] >> (byte % 8)) & 1;
}

/* Returns NULL if the automaton would be too large, or would cost more than is left in `budget`. */
const Pattern *pattern_compile(const Grammar *grammar, PatternMode mode, size_t *budget,
                               Arena *arena);

static inline size_t pattern_step(const Pattern *pattern, size_t state, uint8_t byte) {
    return pattern->next[state * pattern->class_count + pattern->classes[byte]];
}

bool pattern_matches(const Pattern *pattern, Bytes bytes);

/* The size of the shortest prefix that matches, or PATTERN_NO_MATCH. */
size_t pattern_shortest(const Pattern *pattern, Bytes bytes);

/* The same from the state `from`, which after no match is where further bytes go on. */
size_t pattern_shortest_from(const Pattern *pattern, size_t *from, Bytes bytes);

/* The size of the longest prefix. `open` says whether further bytes could have lengthened it. */
size_t pattern_longest(const Pattern *pattern, Bytes bytes, bool *open);

/* The size of the longest suffix that a PATTERN_BACKWARD automaton matches, or PATTERN_NO_MATCH. */
size_t pattern_longest_suffix(const Pattern *pattern, Bytes bytes);
