/* Bytes worth trying, and strings that a pattern accepts. Samples live in the caller's arena. */
#pragma once

#include "spec/pattern.h"

typedef ARRAY(Bytes) Samples;

/* Bytes that programs tend to treat alike, each family with its most telling members first. */
enum { FAMILY_COUNT = 9 };
Bytes byte_family(size_t index);

/* The shortest accepted strings that between them take each branch, up to `most` of them.
 * With `backward`, the pattern reads from the last byte. */
Samples pattern_samples(const Pattern *pattern, bool backward, size_t most, Arena *arena);

/* Whether the pattern accepts only so many strings. */
bool pattern_is_finite(const Pattern *pattern, Arena *arena);
