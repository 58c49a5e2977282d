/* Reads a file or standard input from start to end, undoing gzip if it is compressed. The caller
 * owns a Stream until stream_close. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <stdio.h>

typedef struct Stream Stream;

/* "-" is standard input. */
MUST_USE Stream *stream_open(const char *path, Error *error);
void stream_close(Stream *stream);

/* The first few thousand bytes, which stay to be read. Empty for an empty file. */
Bytes stream_start(const Stream *stream);

/* Appends what is left, and stops early once `into` is larger than `limit`. */
void stream_read_rest(Stream *stream, size_t limit, Buffer *into);

/* What is left, as a FILE that must be closed before the stream is. */
FILE *stream_as_file(Stream *stream);

/* Why the reading ended before the end, or NULL. An interrupt ends it too. */
const char *stream_trouble(const Stream *stream);
