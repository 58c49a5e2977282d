/* What libFuzzer calls in a harness, and how a harness reports a broken invariant. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed);

/* libFuzzer's own mutations, for a custom mutator to fall back on. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

static inline _Noreturn void report_finding(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    abort();
}

/* Unlike assert, it stays in every build type. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : report_finding("does not hold: " #condition, __FILE__, __LINE__))
