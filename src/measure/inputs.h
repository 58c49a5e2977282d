/* Which files a list of paths stands for, and what each holds. All lives in the caller's arena. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *path;
    bool named;    /* by the user, rather than found in a directory */
    bool campaign; /* a directory whose database is to be read */
} Input;

typedef ARRAY(Input) Inputs;

/* Walks directories in the order of their names. `output` may be NULL; it is left out of a walk,
 * and may not be an input itself. */
MUST_USE bool inputs_find(const Names *paths, const char *output, Arena *arena, Inputs *inputs,
                          Error *error);

typedef enum {
    CONTENT_CAPTURE,
    CONTENT_CASE_FILE,
    CONTENT_STREAM, /* what a client sent */
    CONTENT_OTHER,  /* no test, but the kind of file that lies beside them */
    CONTENT_UNUSABLE,
} Content;

/* For CONTENT_UNUSABLE, `reason` says what it is and how to convert it. */
Content input_content(const Input *input, Bytes start, const char **reason);
