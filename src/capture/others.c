#include "capture/others.h"

#include <stdlib.h>

enum { PORT_COUNT = UINT16_MAX + 1, TALLY_COUNT = 2 * PORT_COUNT };

struct PortTally {
    uint64_t packets : 62;
    bool was_called : 1; /* a handshake had it as the server */
    bool was_used : 1;
};

static uint16_t server_port(const PortTally *tallies, const Packet *packet) {
    uint16_t from = packet->from.port;
    uint16_t to = packet->to.port;
    if (packet_has(packet, FLAG_SYN))
        return packet_opens(packet) ? to : from;
    if (tallies[from].was_called != tallies[to].was_called)
        return tallies[from].was_called ? from : to;
    return from < to ? from : to;
}

void others_count(Others *others, const Packet *packet) {
    if (!others->tallies)
        others->tallies = heap_zeroed(TALLY_COUNT * sizeof *others->tallies);
    PortTally *tallies = others->tallies + (packet->protocol == PROTOCOL_UDP ? PORT_COUNT : 0);
    PortTally *tally = &tallies[server_port(tallies, packet)];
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
    for (size_t i = 0; others->tallies && i < TALLY_COUNT; i++)
        if (others->tallies[i].was_used)
            rank(summary, (PortTraffic){(uint16_t)i, i >= PORT_COUNT, others->tallies[i].packets});
    free(others->tallies);
    others->tallies = NULL;
}
