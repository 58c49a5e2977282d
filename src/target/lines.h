/* Cuts a stream into lines, in bounded memory. A zeroed Lines is ready to use. */
#pragma once

#include "base/bytes.h"

enum { LINE_SIZE = 1024 };

typedef struct {
    char text[LINE_SIZE];
    size_t size;
} Lines;

/* Consumes `input` up to its next line feed and returns that line, cut to LINE_SIZE and valid
 * until the next call. Returns NULL when the input runs out first. */
const char *lines_next(Lines *lines, Bytes *input);
