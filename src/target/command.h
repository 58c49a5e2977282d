/* The server's command line and configuration file, with {port} and {config} filled in.
 * A zeroed Command is empty; its owner calls command_free. */
#pragma once

#include "base/arena.h"
#include "target/target.h"

typedef struct {
    Arena arena;
    char **arguments;
    uint16_t port;   /* where the server is expected to listen, or 0 if that must be found out */
    char *directory; /* these two are NULL without a template */
    char *config;
} Command;

/* {port} becomes `port`, or a free port if that is 0. */
MUST_USE bool command_prepare(Command *command, const TargetOptions *options, uint16_t port,
                              Error *error);
void command_remove_files(const Command *command);
void command_free(Command *command);
