/* Makes client sockets, and asks the kernel about the server's (sock_diag), which sends the
 * server nothing. Both work on the caller's network namespace. */
#pragma once

#include "target/address.h"

enum { LISTENER_LIMIT = 256 };

/* How long a blocking call on a client socket waits. The kernel rounds it up to whole ticks. */
#define SOCKET_SLICE MILLISECOND

typedef struct {
    Address address;
    uint32_t inode;  /* 0 for a connection that has not been accepted */
    uint32_t unread; /* bytes, or for a TCP listener the connections that wait */
    uint32_t unsent;
    uint64_t received; /* TCP only: all bytes so far */
    bool listening;
} SocketInfo;

typedef struct {
    SocketInfo items[LISTENER_LIMIT];
    size_t count;
} Listeners;

/* An unconnected socket with every option set, or -1 with errno. */
int sockets_make_client(int family, bool datagrams);

/* The descriptor that the functions below take, or -1 with errno. */
int sockets_open_diag(void);

/* Finds the socket that gets what `client` sends to `server`. A NULL client finds the listener. */
bool sockets_find(int diag, bool datagrams, const Address *server, const Address *client,
                  SocketInfo *info);

/* Returns false, with errno, if the kernel cannot list them. */
bool sockets_list(int diag, bool datagrams, Listeners *listeners);
