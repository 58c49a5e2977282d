#include "capture/packet.h"

#include <arpa/inet.h>

static const uint8_t MAPPED_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

static PacketResult too_short(const Packet *packet) {
    return packet->missing > 0 ? PACKET_CUT : PACKET_OTHER;
}

/* Takes a header's word for the size, which drops padding and trailers. */
static void resize(Packet *packet, size_t size) {
    packet->payload = bytes_slice(packet->payload, 0, size);
    packet->missing = size - packet->payload.size;
}

/* False if the packet as sent was smaller than the header. */
static bool skip_header(Packet *packet, size_t header) {
    size_t size = packet_size(packet);
    if (header > size)
        return false;
    packet->payload = bytes_from(packet->payload, header);
    resize(packet, size - header);
    return true;
}

static void map_address(Endpoint *endpoint, const uint8_t *address) {
    memcpy(endpoint->address, MAPPED_PREFIX, sizeof MAPPED_PREFIX);
    memcpy(endpoint->address + sizeof MAPPED_PREFIX, address, 4);
}

static bool is_transport(uint8_t protocol) {
    return protocol == PROTOCOL_TCP || protocol == PROTOCOL_UDP;
}

static bool is_extension(uint8_t protocol) {
    return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING ||
           protocol == IPPROTO_DSTOPTS || protocol == IPPROTO_AH;
}

static PacketResult skip_extensions(Packet *packet) {
    while (is_extension(packet->protocol)) {
        if (packet->payload.size < 2)
            return too_short(packet);
        size_t length = packet->payload.data[1];
        size_t size = packet->protocol == IPPROTO_AH ? (length + 2) * 4 : (length + 1) * 8;
        packet->protocol = packet->payload.data[0];
        if (!skip_header(packet, size))
            return PACKET_OTHER;
    }
    return PACKET_READ;
}

static PacketResult whole_or_fragment(const Packet *packet) {
    if (!is_transport(packet->protocol) && !is_extension(packet->protocol))
        return PACKET_OTHER;
    return packet->fragment.more || packet->fragment.offset > 0 ? PACKET_FRAGMENT : PACKET_READ;
}

static PacketResult read_ipv4(Packet *packet) {
    const uint8_t *header = packet->payload.data;
    if (packet->payload.size < IPV4_HEADER)
        return too_short(packet);
    size_t header_size = (size_t)(header[0] & 0x0f) * 4;
    /* With segmentation offload, the length too is left for the card. */
    if (load_16(header + 2) != 0)
        resize(packet, load_16(header + 2));
    if (header_size < IPV4_HEADER || !skip_header(packet, header_size))
        return PACKET_OTHER;
    packet->fragment.id = load_16(header + 4);
    packet->fragment.offset = (size_t)(load_16(header + 6) & 0x1fff) * FRAGMENT_UNIT;
    packet->fragment.more = load_16(header + 6) & IPV4_MORE_FRAGMENTS;
    packet->protocol = header[9];
    map_address(&packet->from, header + 12);
    map_address(&packet->to, header + 16);
    return whole_or_fragment(packet);
}

static PacketResult read_fragment_header(Packet *packet) {
    const uint8_t *header = packet->payload.data;
    if (packet->payload.size < 8)
        return too_short(packet);
    packet->protocol = header[0];
    packet->fragment.offset = load_16(header + 2) & 0xfff8;
    packet->fragment.more = header[3] & 1;
    packet->fragment.id = load_32(header + 4);
    packet->payload = bytes_from(packet->payload, 8);
    return whole_or_fragment(packet);
}

static PacketResult read_ipv6(Packet *packet) {
    const uint8_t *header = packet->payload.data;
    if (packet->payload.size < IPV6_HEADER)
        return too_short(packet);
    packet->payload = bytes_from(packet->payload, IPV6_HEADER);
    if (load_16(header + 4) != 0)
        resize(packet, load_16(header + 4));
    packet->protocol = header[6];
    memcpy(packet->from.address, header + 8, sizeof packet->from.address);
    memcpy(packet->to.address, header + 24, sizeof packet->to.address);
    PacketResult result = skip_extensions(packet);
    bool is_fragment = result == PACKET_READ && packet->protocol == IPPROTO_FRAGMENT;
    return is_fragment ? read_fragment_header(packet) : result;
}

PacketResult packet_read_ip(Packet *packet) {
    int version = packet->payload.size > 0 ? packet->payload.data[0] >> 4 : 0;
    if (version == 4)
        return read_ipv4(packet);
    return version == 6 ? read_ipv6(packet) : PACKET_OTHER;
}

static PacketResult read_tcp(Packet *packet) {
    enum { OFFSET_AT = 12, FLAGS_AT = 13 };
    Bytes header = packet->payload;
    size_t size = header.size > OFFSET_AT ? (size_t)(header.data[OFFSET_AT] >> 4) * 4 : TCP_HEADER;
    if (size < TCP_HEADER || !skip_header(packet, size))
        return PACKET_OTHER;
    packet->unplaced = header.size <= FLAGS_AT;
    if (!packet->unplaced) {
        packet->sequence = load_32(header.data + 4);
        packet->acknowledgement = load_32(header.data + 8);
        packet->flags = header.data[FLAGS_AT];
    }
    return PACKET_READ;
}

static PacketResult read_udp(Packet *packet) {
    size_t length = packet->payload.size >= 6 ? load_16(packet->payload.data + 4) : 0;
    if (length >= UDP_HEADER && length < packet_size(packet))
        resize(packet, length);
    return skip_header(packet, UDP_HEADER) ? PACKET_READ : PACKET_OTHER;
}

PacketResult packet_read_transport(Packet *packet) {
    PacketResult result = skip_extensions(packet);
    if (result != PACKET_READ)
        return result;
    if (!is_transport(packet->protocol))
        return PACKET_OTHER;
    if (packet->payload.size < 4)
        return too_short(packet);
    packet->from.port = load_16(packet->payload.data);
    packet->to.port = load_16(packet->payload.data + 2);
    return packet->protocol == PROTOCOL_TCP ? read_tcp(packet) : read_udp(packet);
}

/* printf would cost as much as reading a short conversation. */
static char *put_decimal(char *text, unsigned number) {
    if (number >= 10)
        text = put_decimal(text, number / 10);
    *text = (char)('0' + number % 10);
    return text + 1;
}

void endpoint_format(const Endpoint *endpoint, char text[ENDPOINT_TEXT_SIZE]) {
    if (memcmp(endpoint->address, MAPPED_PREFIX, sizeof MAPPED_PREFIX) == 0) {
        for (size_t i = sizeof MAPPED_PREFIX; i < sizeof endpoint->address; i++) {
            text = put_decimal(text, endpoint->address[i]);
            *text++ = i + 1 < sizeof endpoint->address ? '.' : ':';
        }
    } else {
        *text++ = '[';
        inet_ntop(AF_INET6, endpoint->address, text, INET6_ADDRSTRLEN);
        text = stpcpy(text + strlen(text), "]:");
    }
    *put_decimal(text, endpoint->port) = '\0';
}
