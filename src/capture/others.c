#include "capture/others.h"

#include <stdlib.h>

enum { FIRST_OF_UDP = UINT16_MAX + 1 };

struct PortTally {
    uint64_t packets : 62;
    bool was_called : 1; /* a handshake had it as the server */
    bool was_used : 1;
};

static PortTally *tally_of(Others *others, uint8_t protocol, uint16_t port) {
    size_t index = port + (size_t)(protocol == PROTOCOL_UDP ? FIRST_OF_UDP : 0);
    PortTally **page = &others->pages[index / PORTS_IN_PAGE];
    if (!*page)
        *page = heap_zeroed(PORTS_IN_PAGE * sizeof **page);
    return &(*page)[index % PORTS_IN_PAGE];
}

static PortTally *server_tally(Others *others, const Packet *packet) {
    PortTally *from = tally_of(others, packet->protocol, packet->from.port);
    PortTally *to = tally_of(others, packet->protocol, packet->to.port);
    if (packet_has(packet, FLAG_SYN))
        return packet_opens(packet) ? to : from;
    if (from->was_called != to->was_called)
        return from->was_called ? from : to;
    return packet->from.port < packet->to.port ? from : to;
}

void others_count(Others *others, const Packet *packet) {
    PortTally *tally = server_tally(others, packet);
    tally->packets++;
    if (packet_has(packet, FLAG_SYN))
        tally->was_called = true;
    if (packet_size(packet) > 0 || packet_has(packet, FLAG_SYN | FLAG_ACK))
        tally->was_used = true;
}

static void rank(CaptureSummary *summary, PortTraffic traffic) {
    size_t at = summary->other_count;
    if (summary->other_count < BUSIEST_PORTS)
        summary->other_count++;
    for (; at > 0 && summary->others[at - 1].packets < traffic.packets; at--)
        if (at < BUSIEST_PORTS)
            summary->others[at] = summary->others[at - 1];
    if (at < BUSIEST_PORTS)
        summary->others[at] = traffic;
}

void others_finish(Others *others, CaptureSummary *summary) {
    for (size_t page = 0; page < PORT_PAGES; page++) {
        PortTally *tallies = others->pages[page];
        if (!tallies)
            continue;
        for (size_t i = 0, index = page * PORTS_IN_PAGE; i < PORTS_IN_PAGE; i++, index++)
            if (tallies[i].was_used)
                rank(summary,
                     (PortTraffic){(uint16_t)index, index >= FIRST_OF_UDP, tallies[i].packets});
        free(tallies);
    }
    *others = (Others){0};
}
