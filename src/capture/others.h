/* Counts the packets that are not for the server under study, by the port that seems to serve
 * them. A zeroed Others is empty. */
#pragma once

#include "capture/packet.h"

typedef struct PortTally PortTally;

typedef struct {
    PortTally *tallies; /* for each port of TCP and then of UDP */
} Others;

void others_count(Others *others, const Packet *packet);
/* Lists the busiest ports that carried a payload or took a connection, and frees the counts. */
void others_finish(Others *others, CaptureSummary *summary);
