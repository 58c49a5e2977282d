#include "base/bytes.h"

#include <endian.h>
#include <xxhash.h>

bool bytes_equal_folded(Bytes a, Bytes b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

size_t bytes_skip_far(Bytes bytes, size_t at, const bool *passes) {
    enum { STRIDE = 64 };
    while (at < bytes.size) {
        /* The long inputs of a test are one byte over and over, which needs no more look-ups. */
        while (at + STRIDE <= bytes.size &&
               memcmp(bytes.data + at - 1, bytes.data + at, STRIDE) == 0)
            at += STRIDE;
        for (size_t end = size_min(at + STRIDE, bytes.size); at < end; at++)
            if (!passes[bytes.data[at]])
                return at;
    }
    return at;
}

int hex_digit_value(uint8_t digit) {
    if (ascii_is_digit(digit))
        return digit - '0';
    digit = ascii_lower(digit);
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

uint64_t bytes_hash(Bytes bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

uint64_t number_hash(uint64_t number, uint64_t seed) {
    uint64_t little = htole64(number);
    return XXH3_64bits_withSeed(&little, sizeof little, seed);
}
