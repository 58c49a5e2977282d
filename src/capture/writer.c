#include "capture/writer.h"

#include "capture/wire.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <stdlib.h>

enum {
    MTU = 1500,
    SEGMENT_SIZE = MTU - IPV4_HEADER - TCP_HEADER,
    FRAGMENT_SIZE = MTU - IPV4_HEADER,
    MAX_DATAGRAM_SIZE = MAX_IP_SIZE - IPV4_HEADER - UDP_HEADER,
    WINDOW = 65535,
    FIRST_SECOND = 1000000000,
    PACKET_MICROSECONDS = 100,
    PAUSE_MICROSECONDS = 1000000, /* after datagrams, since only time shows a reader their end */
};

/* The dynamic ports of each host of two networks of RFC 5737 make 8 million clients. */
enum { FIRST_CLIENT_PORT = 49152, CLIENT_PORTS = 16384, NETWORK_HOSTS = 254 };
static const uint32_t CLIENT_NETWORKS[] = {0xc6336400, 0xcb007100}; /* 198.51.100, 203.0.113 */
static const uint32_t SERVER_ADDRESS = 0xc0000201;                  /* 192.0.2.1 */

typedef struct {
    uint32_t address;
    uint16_t port;
    uint16_t packets;
    uint32_t next, acknowledged; /* sequence numbers of its own bytes */
    bool closed;
} Party;

struct CaptureWriter {
    pcap_t *pcap;
    pcap_dumper_t *dumper;
    char *name;
    int failure; /* the errno of the first write that failed */
    uint64_t conversations, microseconds;
    Party parties[SIDE_COUNT];
    uint8_t transport[MAX_IP_SIZE]; /* the segment or datagram being sent */
};

static bool cannot_write(const char *name, const char *reason, Error *error) {
    return error_set(error, ERROR_LOCAL, "cannot write %s: %s", name, reason);
}

/* RFC 1071. `sum` is that of the pseudo-header. */
static uint16_t checksum(Bytes bytes, uint32_t sum) {
    for (size_t i = 0; i + 1 < bytes.size; i += 2)
        sum += load_16(bytes.data + i);
    if (bytes.size % 2 != 0)
        sum += (uint32_t)bytes.data[bytes.size - 1] << 8;
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    return (uint16_t)~sum;
}

static void write_frame(CaptureWriter *writer, Bytes frame) {
    uint64_t time = writer->microseconds += PACKET_MICROSECONDS;
    struct pcap_pkthdr header = {
        .ts = {(time_t)(FIRST_SECOND + time / 1000000), (suseconds_t)(time % 1000000)},
        .caplen = (uint32_t)frame.size,
        .len = (uint32_t)frame.size,
    };
    pcap_dump((uint8_t *)writer->dumper, &header, frame.data);
    if (writer->failure == 0 && ferror(pcap_dump_file(writer->dumper)))
        writer->failure = errno != 0 ? errno : EIO;
}

/* RFC 7042 2.1.2 keeps 00:00:5e:00:53:xx for documentation. */
static void store_hardware_address(uint8_t *at, Side side) {
    store_32(at, 0x00005e00);
    store_16(at + 4, 0x5301 + (size_t)side);
}

static void send_fragment(CaptureWriter *writer, Side side, uint8_t protocol, Bytes whole,
                          size_t offset) {
    Bytes part = bytes_slice(whole, offset, FRAGMENT_SIZE);
    bool more = offset + part.size < whole.size;
    uint8_t frame[ETHERNET_HEADER + MTU];
    store_hardware_address(frame, side_opposite(side));
    store_hardware_address(frame + 6, side);
    store_16(frame + 12, ETHER_IPV4);
    uint8_t *ip = memset(frame + ETHERNET_HEADER, 0, IPV4_HEADER);
    ip[0] = 0x45;
    store_16(ip + 2, IPV4_HEADER + part.size);
    store_16(ip + 4, writer->parties[side].packets);
    store_16(ip + 6, offset / FRAGMENT_UNIT | (more ? IPV4_MORE_FRAGMENTS : 0));
    ip[8] = 64;
    ip[9] = protocol;
    store_32(ip + 12, writer->parties[side].address);
    store_32(ip + 16, writer->parties[side_opposite(side)].address);
    store_16(ip + 10, checksum((Bytes){ip, IPV4_HEADER}, 0));
    memcpy(ip + IPV4_HEADER, part.data, part.size);
    write_frame(writer, (Bytes){frame, ETHERNET_HEADER + IPV4_HEADER + part.size});
}

/* Completes the header in `transport` with the ports and the checksum. */
static void send_transport(CaptureWriter *writer, Side side, uint8_t protocol, size_t header_size,
                           Bytes payload) {
    Party *from = &writer->parties[side];
    const Party *to = &writer->parties[side_opposite(side)];
    uint8_t *header = writer->transport;
    store_16(header, from->port);
    store_16(header + 2, to->port);
    if (payload.size > 0)
        memcpy(header + header_size, payload.data, payload.size);
    Bytes whole = {header, header_size + payload.size};
    uint16_t sum =
        checksum(whole, (from->address >> 16) + (from->address & UINT16_MAX) + (to->address >> 16) +
                            (to->address & UINT16_MAX) + protocol + (uint32_t)whole.size);
    if (protocol == PROTOCOL_TCP)
        store_16(header + 16, sum);
    else
        store_16(header + 6, sum != 0 ? sum : UINT16_MAX);
    for (size_t offset = 0; offset < whole.size; offset += FRAGMENT_SIZE)
        send_fragment(writer, side, protocol, whole, offset);
    from->packets++;
}

static void send_segment(CaptureWriter *writer, Side side, uint8_t flags, Bytes payload) {
    enum { SEGMENT_SIZE_OPTION = 0x0204 };
    Party *from = &writer->parties[side];
    Party *to = &writer->parties[side_opposite(side)];
    size_t header_size = flags & FLAG_SYN ? TCP_HEADER + 4 : TCP_HEADER;
    uint8_t *header = memset(writer->transport, 0, header_size);
    store_32(header + 4, from->next);
    store_32(header + 8, flags & FLAG_ACK ? to->next : 0);
    header[12] = (uint8_t)(header_size / 4 << 4);
    header[13] = flags;
    store_16(header + 14, WINDOW);
    if (flags & FLAG_SYN)
        store_32(header + TCP_HEADER, SEGMENT_SIZE_OPTION << 16 | SEGMENT_SIZE);
    send_transport(writer, side, PROTOCOL_TCP, header_size, payload);
    from->next += (uint32_t)payload.size + ((flags & (FLAG_SYN | FLAG_FIN)) != 0);
    to->acknowledged = to->next;
}

static void send_bytes(CaptureWriter *writer, Side side, Bytes bytes) {
    const Party *from = &writer->parties[side];
    for (; bytes.size > 0; bytes = bytes_from(bytes, SEGMENT_SIZE)) {
        if (from->next - from->acknowledged > WINDOW / 2)
            send_segment(writer, side_opposite(side), FLAG_ACK, (Bytes){0});
        send_segment(writer, side, bytes.size > SEGMENT_SIZE ? FLAG_ACK : FLAG_ACK | FLAG_PSH,
                     bytes_slice(bytes, 0, SEGMENT_SIZE));
    }
}

static void send_close(CaptureWriter *writer, Side side) {
    if (writer->parties[side].closed)
        return;
    writer->parties[side].closed = true;
    send_segment(writer, side, FLAG_FIN | FLAG_ACK, (Bytes){0});
    if (writer->parties[side_opposite(side)].closed)
        send_segment(writer, side_opposite(side), FLAG_ACK, (Bytes){0});
}

static bool send_connection(CaptureWriter *writer, Events events, Error *error) {
    send_segment(writer, SIDE_CLIENT, FLAG_SYN, (Bytes){0});
    send_segment(writer, SIDE_SERVER, FLAG_SYN | FLAG_ACK, (Bytes){0});
    send_segment(writer, SIDE_CLIENT, FLAG_ACK, (Bytes){0});
    ARRAY_EACH (event, events) {
        if (event->bytes.size > 0 && writer->parties[event->side].closed)
            return error_set(error, ERROR_INPUT, "cannot write %s: a side sends after its close",
                             writer->name);
        send_bytes(writer, event->side, event->bytes);
        if (event->closes)
            send_close(writer, event->side);
    }
    send_close(writer, SIDE_SERVER);
    send_close(writer, SIDE_CLIENT);
    return true;
}

static bool send_datagrams(CaptureWriter *writer, Events events, Error *error) {
    ARRAY_EACH (event, events) {
        if (event->bytes.size > MAX_DATAGRAM_SIZE)
            return error_set(error, ERROR_INPUT,
                             "cannot write %s: a datagram has %zu bytes, and UDP carries %d",
                             writer->name, event->bytes.size, MAX_DATAGRAM_SIZE);
        if (event->closes && event->bytes.size == 0)
            continue;
        memset(writer->transport, 0, UDP_HEADER);
        store_16(writer->transport + 4, UDP_HEADER + event->bytes.size);
        send_transport(writer, event->side, PROTOCOL_UDP, UDP_HEADER, event->bytes);
    }
    writer->microseconds += PAUSE_MICROSECONDS;
    return true;
}

static void choose_parties(CaptureWriter *writer, uint16_t server_port) {
    uint64_t number = writer->conversations++;
    uint64_t host = number / CLIENT_PORTS;
    uint32_t network = CLIENT_NETWORKS[host / NETWORK_HOSTS % COUNT_OF(CLIENT_NETWORKS)];
    uint16_t port = (uint16_t)(FIRST_CLIENT_PORT + number % CLIENT_PORTS);
    uint64_t sequences = number_hash(number, 0);
    /* Wireshark keeps fragments by host and id alone, so the ids go on counting. */
    writer->parties[SIDE_CLIENT] = (Party){
        .address = network + 1 + (uint32_t)(host % NETWORK_HOSTS),
        .port = port != server_port ? port : FIRST_CLIENT_PORT - 1,
        .packets = writer->parties[SIDE_CLIENT].packets,
        .next = (uint32_t)sequences,
    };
    writer->parties[SIDE_SERVER] = (Party){
        .address = SERVER_ADDRESS,
        .port = server_port,
        .packets = writer->parties[SIDE_SERVER].packets,
        .next = (uint32_t)(sequences >> 32),
    };
}

bool capture_writer_add(CaptureWriter *writer, Events events, bool datagrams, uint16_t port,
                        Error *error) {
    choose_parties(writer, port);
    if (!(datagrams ? send_datagrams : send_connection)(writer, events, error))
        return false;
    return writer->failure == 0 || cannot_write(writer->name, strerror(writer->failure), error);
}

CaptureWriter *capture_writer_start(FILE *file, const char *name, Error *error) {
    pcap_t *pcap = pcap_open_dead(DLT_EN10MB, MAX_IP_SIZE);
    if (!pcap)
        abort();
    /* libpcap closes the file when it cannot write the header. */
    pcap_dumper_t *dumper = pcap_dump_fopen(pcap, file);
    if (!dumper) {
        cannot_write(name, strerror(errno), error);
        pcap_close(pcap);
        return NULL;
    }
    CaptureWriter *writer = heap_zeroed(sizeof *writer);
    writer->pcap = pcap;
    writer->dumper = dumper;
    writer->name = memcpy(heap_zeroed(strlen(name) + 1), name, strlen(name) + 1);
    return writer;
}

CaptureWriter *capture_writer_open(const char *path, Error *error) {
    FILE *file = fopen(path, "wbe");
    if (!file) {
        cannot_write(path, strerror(errno), error);
        return NULL;
    }
    return capture_writer_start(file, path, error);
}

bool capture_writer_close(CaptureWriter *writer, Error *error) {
    if (pcap_dump_flush(writer->dumper) != 0 && writer->failure == 0)
        writer->failure = errno;
    bool written =
        writer->failure == 0 || cannot_write(writer->name, strerror(writer->failure), error);
    pcap_dump_close(writer->dumper);
    pcap_close(writer->pcap);
    free(writer->name);
    free(writer);
    return written;
}
