/* The files of --html, --junit and --sarif. */
#pragma once

#include "cli/command.h"

/* Refuses a path that could not be written, before any work is done. Leaves nothing on disk. */
MUST_USE bool exports_check(Options *options, Error *error);

/* Writes each file that was asked for, even if another fails. One for standard output is left with
 * the console. */
MUST_USE bool exports_write(Invocation *invocation, const Results *results, Error *error);
