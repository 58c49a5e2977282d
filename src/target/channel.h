/* nearmiss's end of its link to a supervisor process. A zeroed Channel has no supervisor. */
#pragma once

#include "target/board.h"
#include "target/command.h"

typedef struct {
    Board *board; /* NULL if there is no supervisor */
    pid_t supervisor;
    int fd;
    bool broken; /* the supervisor has died */
    uint64_t sequence;
    int sockets[SOCKET_BATCH];
    size_t socket_count;
} Channel;

MUST_USE bool channel_open(Channel *channel, const TargetOptions *options, const Command *command,
                           const Addresses *candidates, Error *error);

/* Returns the supervisor's yes or no, and no if interrupted. `client` may be NULL. */
bool channel_ask(Channel *channel, RequestKind kind, const Client *client);

/* Asks for a fresh server, or to attach to the running one. */
MUST_USE bool channel_start(Channel *channel, Error *error);

/* A client socket of the server's namespace, or -1 with errno. */
int channel_take_socket(Channel *channel);

/* Returns once the supervisor, and any server that it launched, has gone. */
void channel_close(Channel *channel);
