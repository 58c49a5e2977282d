/* Lines in and replies out on one connection. The caller owns the descriptor. */
#pragma once

#include "text.h"

/* Far above every limit in RFC 5321, so a line that was cut to fit is still seen to be too long. */
enum { LINE_CAPACITY = 8192 };

typedef struct {
    int fd;
    size_t next, filled; /* The unread part of `input`. */
    char input[16384];
    char line[LINE_CAPACITY];
} Wire;

void wire_open(Wire *wire, int fd);

/* Reads through the next CRLF; a bare CR or LF is data (RFC 5321 2.3.8). The line excludes the
 * CRLF, is cut to LINE_CAPACITY, and lasts until the next call. False once the client has gone. */
bool wire_read_line(Wire *wire, Text *line);

/* False once the client has gone. */
bool wire_write(Wire *wire, const char *reply);
