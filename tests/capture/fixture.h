/* Builds captures byte by byte, with none of the writer's code, and puts what is read into words.
 *
 * A conversation reads as `s<220> c<QUIT>. s. !gap@7`: each event's side and bytes, a dot for a
 * close, and the flaw with its packet. `~` before it means no start, and ` / ` parts two. */
#pragma once

#include "base/buffer.h"
#include "capture/capture.h"

#include <setjmp.h>

#include <cmocka.h>

enum { TCP = 6, UDP = 17, RAW_IP = 101, SERVER_PORT = 25 };

/* A pcap file, and the settings for its next packets. */
typedef struct {
    Arena arena;
    Buffer file;
    bool big_endian, ipv6;
    Bytes link_header, trailer;
    uint32_t seconds;
    uint32_t client_host;
    uint16_t ports[SIDE_COUNT];
    uint32_t first_sequences[SIDE_COUNT];
    size_t copies;      /* of each packet */
    size_t snap_length; /* 0 for none */

    bool datagrams; /* for reading */
    CaptureSummary summary;
    Conversation last; /* without the bytes of its events */
} Capture;

void capture_begin(Capture *capture, uint32_t link_type);
void capture_end(Capture *capture);

void put_number(Buffer *buffer, uint64_t value, size_t size, bool big_endian);
Bytes from_hex(Capture *capture, const char *digits);
Bytes repeated(Capture *capture, char byte, size_t count);

Bytes make_udp(Capture *capture, Side side, Bytes payload);
Bytes make_tcp(Capture *capture, Side side, const char *flags, uint32_t sequence,
               uint32_t acknowledgement, Bytes payload);
Bytes make_ip(Capture *capture, Side side, uint8_t protocol, Bytes payload);
/* The part of `whole` from `from` up to `to`. */
Bytes make_fragment(Capture *capture, Side side, uint8_t protocol, uint16_t id, Bytes whole,
                    size_t from, size_t to);

/* Adds an IP packet, without its last `cut` bytes. */
void add_packet(Capture *capture, Bytes packet, size_t cut);
void add_udp(Capture *capture, Side side, const char *payload);
/* Adds segments such as "c S 0 -; s SA 0 1; c A 1 1 text": the side, the flags, the sequence and
 * acknowledgement numbers from `first_sequences`, and the payload. `-` is a number of zero, and a
 * `|` in the payload is where the capture cuts it. */
void add_tcp(Capture *capture, const char *script);

#define HANDSHAKE "c S 0 -; s SA 0 1; c A 1 1; "

/* Reads `file` as a stream that cannot seek, for the ports 25 and 587. */
bool try_reading(Capture *capture, Bytes file, ConversationVisitor *visit, void *context,
                 Error *error);
const char *read_bytes(Capture *capture, Bytes file);
const char *read_all(Capture *capture);
const char *describe_events(Capture *capture, Events events);
/* The inverse of describe_events. */
Events parse_events(Capture *capture, const char *text);

#define assert_contains(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)

/* A test whose state is a Capture of raw IP. */
#define CAPTURE_TEST(test) cmocka_unit_test_setup_teardown(test, capture_set_up, capture_tear_down)
int capture_set_up(void **state);
int capture_tear_down(void **state);
