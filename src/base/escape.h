/* Turns untrusted bytes into printable ASCII, so that they stay text on a terminal and in JSON. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Appends `bytes` with \r, \n, \t, \\ and \xNN escapes. unescape_bytes reverses it. */
void escape_bytes(Buffer *out, Bytes bytes);
MUST_USE bool unescape_bytes(Buffer *out, Bytes text);

/* The same for people: the middle of anything over `limit` bytes is replaced by a count. */
void escape_shortened(Buffer *out, Bytes bytes, size_t limit);
char *escape_to_string(Arena *arena, Bytes bytes, size_t limit);

/* Appends prose such as a log or a path. Line feeds and well-formed, visible UTF-8 pass. */
void escape_text(Buffer *out, Bytes text);
char *escape_text_to_string(Arena *arena, const char *text);
