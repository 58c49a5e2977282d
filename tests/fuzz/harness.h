/* What libFuzzer calls in a harness, and how a harness reports a broken invariant. */
#pragma once

#include "base/file.h"
#include "judge/settings.h"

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

static inline void require_done(bool done, const Error *error) {
    if (!done)
        report_finding(error->message, __FILE__, __LINE__);
}

/* `name` is from the root of the repository. */
static inline Settings load_settings(const char *name, Arena *arena) {
    Error error;
    Bytes text;
    const char *path = arena_printf(arena, "%s/%s", SOURCE_DIRECTORY, name);
    require_done(file_read_text(path, MAX_SPEC_SIZE, arena, &text, &error), &error);
    const Spec *spec = spec_parse(path, text, &error);
    require_done(spec != NULL, &error);
    Settings defaults = settings_of(spec, arena);
    return settings_with_stand_ins(&defaults, arena);
}
