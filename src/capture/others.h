/* Counts the packets that are not for the server under study, by the port that seems to serve
 * them. A zeroed Others is empty. */
#pragma once

#include "capture/packet.h"

typedef struct PortTally PortTally;

enum { PORTS_IN_PAGE = 256, PORT_PAGES = 2 * 65536 / PORTS_IN_PAGE };

typedef struct {
    PortTally *pages[PORT_PAGES]; /* of TCP's ports and then UDP's, each made when first needed */
} Others;

void others_count(Others *others, const Packet *packet);
/* Lists the busiest ports that carried a payload or took a connection, and frees the counts. */
void others_finish(Others *others, CaptureSummary *summary);
