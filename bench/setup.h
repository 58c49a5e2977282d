/* What the benchmark programs share: loading a spec, and giving up with a message. */
#pragma once

#include "base/file.h"
#include "judge/settings.h"

#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void give_up(const char *why) {
    (void)fprintf(stderr, "error: %s\n", why);
    exit(2);
}

static inline Settings load_settings(const char *path, Arena *arena) {
    Error error;
    Bytes text;
    const Spec *spec = file_read_text(path, MAX_SPEC_SIZE, arena, &text, &error)
                           ? spec_parse(path, text, &error)
                           : NULL;
    if (!spec)
        give_up(error.message);
    return settings_of(spec, arena);
}
