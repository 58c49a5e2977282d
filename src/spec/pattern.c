#include "spec/pattern.h"

/* Most input is runs of bytes that leave the automaton as it is, and those are passed in bulk. */
static inline size_t skip_staying(const Pattern *pattern, size_t state, Bytes bytes, size_t at) {
    return pattern->stays[state] ? bytes_skip(bytes, at, pattern->stays[state]) : at;
}

bool pattern_matches(const Pattern *pattern, Bytes bytes) {
    size_t state = PATTERN_START;
    for (size_t at = 0; state != PATTERN_DEAD; at++) {
        at = skip_staying(pattern, state, bytes, at);
        if (at == bytes.size)
            break;
        state = pattern_step(pattern, state, bytes.data[at]);
    }
    return pattern->accepts[state];
}

size_t pattern_shortest_from(const Pattern *pattern, size_t *from, Bytes bytes) {
    size_t state = *from;
    for (size_t at = 0; state != PATTERN_DEAD; at++) {
        if (pattern->accepts[state])
            return at;
        at = skip_staying(pattern, state, bytes, at);
        if (at == bytes.size)
            break;
        state = pattern_step(pattern, state, bytes.data[at]);
    }
    *from = state;
    return PATTERN_NO_MATCH;
}

size_t pattern_shortest(const Pattern *pattern, Bytes bytes) {
    return pattern_shortest_from(pattern, &(size_t){PATTERN_START}, bytes);
}

static bool can_go_on(const Pattern *pattern, size_t state) {
    for (size_t i = 0; i < pattern->class_count; i++)
        if (pattern->next[state * pattern->class_count + i] != PATTERN_DEAD)
            return true;
    return false;
}

size_t pattern_longest(const Pattern *pattern, Bytes bytes, bool *open) {
    size_t longest = PATTERN_NO_MATCH;
    size_t state = PATTERN_START;
    for (size_t at = 0; state != PATTERN_DEAD; at++) {
        at = skip_staying(pattern, state, bytes, at);
        if (pattern->accepts[state])
            longest = at;
        if (at == bytes.size)
            break;
        state = pattern_step(pattern, state, bytes.data[at]);
    }
    *open = state != PATTERN_DEAD && can_go_on(pattern, state);
    return longest;
}

size_t pattern_longest_suffix(const Pattern *pattern, Bytes bytes) {
    size_t longest = PATTERN_NO_MATCH;
    size_t state = PATTERN_START;
    for (size_t size = 0; state != PATTERN_DEAD; size++) {
        const bool *stays = pattern->stays[state];
        while (stays && size < bytes.size && stays[bytes.data[bytes.size - 1 - size]])
            size++;
        if (pattern->accepts[state])
            longest = size;
        if (size == bytes.size)
            break;
        state = pattern_step(pattern, state, bytes.data[bytes.size - 1 - size]);
    }
    return longest;
}
