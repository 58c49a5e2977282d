/* A read-only view of bytes that something else owns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    const uint8_t *data; /* may be NULL when `size` is 0 */
    size_t size;
} Bytes;

#define BYTES(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline Bytes bytes_of(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

/* At most `size` bytes, starting at `from`. Never reaches outside `bytes`. */
static inline Bytes bytes_slice(Bytes bytes, size_t from, size_t size) {
    from = size_min(from, bytes.size);
    return (Bytes){from > 0 ? bytes.data + from : bytes.data, size_min(size, bytes.size - from)};
}

static inline Bytes bytes_from(Bytes bytes, size_t from) {
    return bytes_slice(bytes, from, SIZE_MAX);
}

static inline uint8_t ascii_lower(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte + ('a' - 'A')) : byte;
}

static inline bool ascii_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool ascii_is_letter(uint8_t byte) {
    return ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z';
}

static inline bool bytes_equal(Bytes a, Bytes b) {
    if (a.size != b.size)
        return false;
    if (a.size > 8)
        return memcmp(a.data, b.data, a.size) == 0;
    /* Most are a separator or a code, for which a call costs more than the comparison. */
    size_t i = 0;
    while (i < a.size && a.data[i] == b.data[i])
        i++;
    return i == a.size;
}

/* bytes_skip for a run that is already long, so that the byte before `at` passes. */
size_t bytes_skip_far(Bytes bytes, size_t at, const bool *passes);

/* The position of the first byte from `at` that `passes` (256 entries) does not allow, or the size.
 */
static inline size_t bytes_skip(Bytes bytes, size_t at, const bool *passes) {
    for (size_t start = at; at < bytes.size && passes[bytes.data[at]];)
        if (++at - start == 32)
            return bytes_skip_far(bytes, at, passes);
    return at;
}

/* Equality that ignores the case of ASCII letters. */
bool bytes_equal_folded(Bytes a, Bytes b);

/* The value of a hexadecimal digit, or -1. */
int hex_digit_value(uint8_t digit);

/* A hash that is the same on every machine and in every release, so ids may be made from it. */
uint64_t bytes_hash(Bytes bytes, uint64_t seed);
uint64_t number_hash(uint64_t number, uint64_t seed);
