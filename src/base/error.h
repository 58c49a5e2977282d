/* The one error convention: a function that fails returns false or NULL and fills an Error. */
#pragma once

#include "base/bytes.h"

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,       /* bad usage, or a bad file */
    ERROR_SPEC,        /* diagnostics, each with its own file, line and "error:" */
    ERROR_LOCAL,       /* this machine failed us, as with a full disk */
    ERROR_TARGET,      /* the target could not be started or reached, or refused valid input */
    ERROR_INTERRUPTED, /* SIGINT or SIGTERM */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    /* The cause on the first line, then evidence and a remedy, indented by two spaces. */
    char message[8192];
} Error;

/* Both return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
bool error_append(Error *error, const char *format, ...) PRINTF_LIKE(2);
