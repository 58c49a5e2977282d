#include "capture/capture.h"

#include "capture/fragments.h"
#include "capture/interfaces.h"
#include "capture/link.h"
#include "capture/tracker.h"

#include <inttypes.h>
#include <pcap/pcap.h>
#include <stdio_ext.h>

enum { PCAPNG_FIRST_BYTE = 0x0a };

/* Packets that could not be used, for one reason. */
typedef struct {
    uint64_t count, first;
} LeftOut;

typedef struct {
    pcap_t *pcap;
    int link_type; /* of the latest packet */
    CaptureSummary *summary;
    Fragments fragments;
    Tracker tracker;
    LeftOut portless, unknown;
    int unknown_link_type;
} Reader;

bool capture_has_magic(Bytes start) {
    /* pcap in microseconds, in nanoseconds and with Kuznetzov's longer records; pcapng. */
    static const uint32_t MAGICS[] = {0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34, 0x0a0d0d0a};
    for (size_t i = 0; start.size >= CAPTURE_MAGIC_SIZE && i < COUNT_OF(MAGICS); i++)
        if (load_32(start.data) == MAGICS[i] || load_32(start.data) == __builtin_bswap32(MAGICS[i]))
            return true;
    return false;
}

static void leave_out(LeftOut *left_out, uint64_t packet) {
    if (left_out->count++ == 0)
        left_out->first = packet;
}

static void read_datagram(void *context, Packet *packet) {
    Reader *reader = context;
    PacketResult result = packet_read_transport(packet);
    if (result == PACKET_READ) {
        tracker_add(&reader->tracker, packet);
    } else if (result == PACKET_CUT) {
        leave_out(&reader->portless, packet->number);
        tracker_add_portless(&reader->tracker, packet);
    }
}

static void read_frame(Reader *reader, const struct pcap_pkthdr *header, const uint8_t *frame) {
    Packet packet = {
        .number = ++reader->summary->packets,
        .seconds = (uint32_t)header->ts.tv_sec,
        .payload = link_payload(reader->link_type, (Bytes){frame, header->caplen}),
        .missing = header->len - size_min(header->len, header->caplen),
        .loss = FLAW_SNAPPED,
    };
    if (packet.payload.size == 0 && !link_is_known(reader->link_type)) {
        if (reader->unknown.count == 0)
            reader->unknown_link_type = reader->link_type;
        leave_out(&reader->unknown, packet.number);
        return;
    }
    fragments_expire(&reader->fragments, packet.seconds);
    tracker_expire(&reader->tracker, packet.seconds);
    PacketResult result = packet_read_ip(&packet);
    if (result == PACKET_READ)
        read_datagram(reader, &packet);
    else if (result == PACKET_FRAGMENT)
        fragments_add(&reader->fragments, &packet);
    else if (result == PACKET_CUT)
        leave_out(&reader->portless, packet.number);
}

static void warn(CaptureSummary *summary, const char *format, ...) PRINTF_LIKE(2);

static void warn(CaptureSummary *summary, const char *format, ...) {
    size_t used = strlen(summary->warning);
    if (used > 0 && used + 2 < sizeof summary->warning)
        used = (size_t)(stpcpy(summary->warning + used, "; ") - summary->warning);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(summary->warning + used, sizeof summary->warning - used, format, arguments);
    va_end(arguments);
}

/* Returns the damage that ended the reading, if any did. */
static Loss read_frames(Reader *reader) {
    struct pcap_pkthdr *header = NULL;
    const uint8_t *frame = NULL;
    int status = 1;
    while (!reader->tracker.stopped && (status = pcap_next_ex(reader->pcap, &header, &frame)) == 1)
        read_frame(reader, header, frame);
    if (status != PCAP_ERROR)
        return (Loss){0};
    Loss damage = {FLAW_DAMAGE, reader->summary->packets + 1};
    warn(reader->summary, "the file is truncated or damaged at packet %" PRIu64 " (%s)",
         damage.packet, pcap_geterr(reader->pcap));
    return damage;
}

static const char *link_name(int type) {
    const char *name = pcap_datalink_val_to_name(type);
    return name ? name : "unnamed";
}

static void warn_of_left_out(const Reader *reader) {
    if (reader->unknown.count > 0)
        warn(reader->summary,
             "packet %" PRIu64 " has the unsupported link type %d (%s), and was left out (%" PRIu64
             " in all)",
             reader->unknown.first, reader->unknown_link_type, link_name(reader->unknown_link_type),
             reader->unknown.count);
    if (reader->portless.count > 0)
        warn(reader->summary,
             "packet %" PRIu64 " shows no ports, for a short snap length or a lost first fragment, "
             "and was left out (%" PRIu64 " in all)",
             reader->portless.first, reader->portless.count);
}

static bool refuse_link_type(const char *name, int type, Error *error) {
    return error_set(error, ERROR_INPUT,
                     "%s has the unsupported link type %d (%s)\n"
                     "  Capture on an Ethernet, loopback, PPP or raw IP interface, or with "
                     "tcpdump -i any",
                     name, type, link_name(type));
}

static bool open_pcap(Reader *reader, FILE *file, const char *name, Error *error) {
    /* Locking would cost as much as the rest of reading a packet. */
    __fsetlocking(file, FSETLOCKING_BYCALLER);
    if (ungetc(getc(file), file) == PCAPNG_FIRST_BYTE) {
        file = interfaces_filter(file, &reader->link_type);
        __fsetlocking(file, FSETLOCKING_BYCALLER);
    }
    char reason[PCAP_ERRBUF_SIZE];
    reader->pcap = pcap_fopen_offline(file, reason);
    if (!reader->pcap) {
        (void)fclose(file);
        return error_set(error, ERROR_INPUT, "cannot read %s as a capture: %s", name, reason);
    }
    reader->link_type = pcap_datalink(reader->pcap);
    if (link_is_known(reader->link_type))
        return true;
    pcap_close(reader->pcap);
    return refuse_link_type(name, reader->link_type, error);
}

bool capture_read(FILE *file, const char *name, const CaptureOptions *options,
                  CaptureSummary *summary, Error *error) {
    *summary = (CaptureSummary){0};
    Reader reader = {.summary = summary, .fragments = {.visit = read_datagram, .context = &reader}};
    if (!open_pcap(&reader, file, name, error))
        return false;
    tracker_start(&reader.tracker, options);
    Loss damage = read_frames(&reader);
    pcap_close(reader.pcap);
    fragments_finish(&reader.fragments);
    tracker_finish(&reader.tracker, damage, summary);
    if (summary->packets > 0 && reader.unknown.count == summary->packets)
        return refuse_link_type(name, reader.unknown_link_type, error);
    warn_of_left_out(&reader);
    return true;
}
