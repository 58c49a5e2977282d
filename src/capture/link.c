#include "capture/link.h"

#include "capture/wire.h"

#include <pcap/dlt.h>

enum {
    ETHER_VLAN = 0x8100,
    ETHER_PROVIDER_VLAN = 0x88a8,
    ETHER_OLD_PROVIDER_VLAN = 0x9100,
    ETHER_MPLS = 0x8847,
    ETHER_MPLS_MULTICAST = 0x8848,
    ETHER_PPPOE = 0x8864,
};

/* Raw IP as files number it, and as OpenBSD does. */
enum { LINK_RAW = 101, LINK_OPENBSD_RAW = 14 };

static const Bytes NOTHING = {0};

static Bytes from_raw(Bytes frame) {
    return frame;
}

/* RFC 1661 6.5 and 6.6: the address and control bytes, and a leading zero, may be left out. */
static Bytes from_ppp(Bytes frame) {
    enum { PPP_IPV4 = 0x21, PPP_IPV6 = 0x57 };
    if (frame.size >= 2 && load_16(frame.data) == 0xff03)
        frame = bytes_from(frame, 2);
    if (frame.size > 0 && frame.data[0] == 0)
        frame = bytes_from(frame, 1);
    bool is_ip = frame.size > 0 && (frame.data[0] == PPP_IPV4 || frame.data[0] == PPP_IPV6);
    return is_ip ? bytes_from(frame, 1) : NOTHING;
}

static Bytes from_pppoe(Bytes frame) {
    return from_ppp(bytes_from(frame, 6));
}

/* RFC 3032: nothing names what follows the last label, so IP's version has to tell. */
static Bytes from_mpls(Bytes frame) {
    for (; frame.size >= 4; frame = bytes_from(frame, 4))
        if (frame.data[2] & 1)
            return bytes_from(frame, 4);
    return NOTHING;
}

/* For a header of `size` bytes with an EtherType at `type_at`. */
static Bytes from_ether_type(Bytes frame, size_t type_at, size_t size) {
    while (frame.size >= size) {
        uint16_t type = load_16(frame.data + type_at);
        frame = bytes_from(frame, size);
        switch (type) {
        case ETHER_IPV4:
        case ETHER_IPV6:
            return frame;
        case ETHER_PPPOE:
            return from_pppoe(frame);
        case ETHER_MPLS:
        case ETHER_MPLS_MULTICAST:
            return from_mpls(frame);
        case ETHER_VLAN:
        case ETHER_PROVIDER_VLAN:
        case ETHER_OLD_PROVIDER_VLAN:
            type_at = 2;
            size = 4;
            break;
        default:
            return NOTHING;
        }
    }
    return NOTHING;
}

static Bytes from_ethernet(Bytes frame) {
    return from_ether_type(frame, 12, ETHERNET_HEADER);
}

static Bytes from_cooked(Bytes frame) {
    return from_ether_type(frame, 14, 16);
}

static Bytes from_cooked_2(Bytes frame) {
    return from_ether_type(frame, 0, 20);
}

/* The address family is in the byte order of the machine that captured it. */
static Bytes from_loopback(Bytes frame) {
    enum { INET = 2, LINUX_6 = 10, WINDOWS_6 = 23, NETBSD_6 = 24, FREEBSD_6 = 28, DARWIN_6 = 30 };
    if (frame.size < 4)
        return NOTHING;
    uint32_t family = load_32(frame.data);
    switch (family > UINT16_MAX ? __builtin_bswap32(family) : family) {
    case INET:
    case LINUX_6:
    case WINDOWS_6:
    case NETBSD_6:
    case FREEBSD_6:
    case DARWIN_6:
        return bytes_from(frame, 4);
    default:
        return NOTHING;
    }
}

typedef struct {
    int type;
    Bytes (*payload)(Bytes frame);
} Link;

static const Link LINKS[] = {
    {DLT_EN10MB, from_ethernet}, {DLT_LINUX_SLL, from_cooked}, {DLT_LINUX_SLL2, from_cooked_2},
    {DLT_NULL, from_loopback},   {DLT_LOOP, from_loopback},    {DLT_RAW, from_raw},
    {LINK_RAW, from_raw},        {LINK_OPENBSD_RAW, from_raw}, {DLT_IPV4, from_raw},
    {DLT_IPV6, from_raw},        {DLT_PPP, from_ppp},          {DLT_PPP_SERIAL, from_ppp},
    {DLT_PPP_ETHER, from_pppoe},
};

static const Link *find_link(int type) {
    for (size_t i = 0; i < COUNT_OF(LINKS); i++)
        if (LINKS[i].type == type)
            return &LINKS[i];
    return NULL;
}

bool link_is_known(int type) {
    return find_link(type) != NULL;
}

Bytes link_payload(int type, Bytes frame) {
    const Link *link = find_link(type);
    return link ? link->payload(frame) : NOTHING;
}
