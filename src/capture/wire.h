/* The numbers of the network's headers, and their byte order. Callers check the bounds. */
#pragma once

#include "spec/shape.h"

enum { ETHER_IPV4 = 0x0800, ETHER_IPV6 = 0x86dd };
enum { PROTOCOL_TCP = 6, PROTOCOL_UDP = 17 };
enum { FLAG_FIN = 0x01, FLAG_SYN = 0x02, FLAG_RST = 0x04, FLAG_PSH = 0x08, FLAG_ACK = 0x10 };
enum { ETHERNET_HEADER = 14, IPV4_HEADER = 20, IPV6_HEADER = 40, TCP_HEADER = 20, UDP_HEADER = 8 };
enum { IPV4_MORE_FRAGMENTS = 0x2000, FRAGMENT_UNIT = 8, MAX_IP_SIZE = 65535 };

static inline uint16_t load_16(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_32(const uint8_t *at) {
    return (uint32_t)load_16(at) << 16 | load_16(at + 2);
}

static inline void store_16(uint8_t *at, size_t value) {
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void store_32(uint8_t *at, uint32_t value) {
    store_16(at, value >> 16);
    store_16(at + 2, value);
}

static inline Side side_opposite(Side side) {
    return side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
}
