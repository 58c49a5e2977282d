/* libpcap refuses a pcapng file whose interfaces differ in link type or snap length, as those of
 * mergecap and dumpcap do. This filter shows it interfaces that are all alike, and keeps their
 * true link types aside. */
#pragma once

#include <stdio.h>

/* A stream of the same blocks, which closes `file` when it is closed. Once a packet has been read
 * from it, `*link_type` is that packet's. */
FILE *interfaces_filter(FILE *file, int *link_type);
