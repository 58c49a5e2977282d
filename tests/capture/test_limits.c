/* What gives way when a capture is too large to keep. */
#include "fixture.h"

typedef struct {
    size_t flaws[FLAW_OVERSIZE + 1];
    size_t largest;
    uint64_t first_oversize; /* its first packet */
} Tally;

static bool count(void *context, const Conversation *conversation) {
    Tally *tally = context;
    if (tally->flaws[conversation->flaw]++ == 0 && conversation->flaw == FLAW_OVERSIZE)
        tally->first_oversize = conversation->first_packet;
    ARRAY_EACH (event, conversation->events)
        tally->largest = size_max(tally->largest, event->bytes.size);
    return true;
}

static Tally tally_of(Capture *capture) {
    Tally tally = {0};
    Error error;
    assert_true(try_reading(capture, buffer_bytes(&capture->file), count, &tally, &error));
    return tally;
}

static void add_bytes(Capture *capture, size_t offset, size_t size) {
    Bytes payload = repeated(capture, 'a', size);
    Bytes segment = make_tcp(capture, SIDE_CLIENT, "A", 1001 + (uint32_t)offset, 0, payload);
    add_packet(capture, make_ip(capture, SIDE_CLIENT, TCP, segment), 0);
    arena_reset(&capture->arena);
}

static void an_endless_connection_is_delivered_once(void **state) {
    Capture *capture = *state;
    add_tcp(capture, HANDSHAKE);
    for (size_t offset = 0; offset < 20 << 20; offset += 60000)
        add_bytes(capture, offset, 60000);
    Tally tally = tally_of(capture);
    assert_int_equal(tally.flaws[FLAW_OVERSIZE], 1);
    assert_int_equal(tally.flaws[FLAW_NONE], 0);
    assert_in_range(tally.largest, 15 << 20, 16 << 20);
}

static void the_idlest_are_evicted(void **state) {
    enum { COUNT = 1200 };
    Capture *capture = *state;
    for (uint32_t i = 0; i < COUNT; i++) {
        capture->client_host = 7;
        add_bytes(capture, i, 1);
        capture->client_host = 100 + i;
        add_bytes(capture, 0, 50000);
    }
    capture->client_host = 100;
    add_bytes(capture, 50000, 1);
    Tally tally = tally_of(capture);
    assert_int_equal(tally.first_oversize, 2);
    assert_in_range(tally.flaws[FLAW_OVERSIZE], 300, 450);
    assert_int_equal(tally.flaws[FLAW_NONE] + tally.flaws[FLAW_OVERSIZE], COUNT + 1);
}

static void closed_connections_never_crowd_out_an_open_one(void **state) {
    enum { COUNT = 40000 };
    Capture *capture = *state;
    add_tcp(capture, HANDSHAKE "c A 1 1 a");
    for (uint32_t i = 0; i < COUNT; i++) {
        capture->client_host = 100 + i;
        add_tcp(capture, i % 2 ? "c S 0 -; c AF 1 1 a" : "c A 1 1 a; c AF 5 1; s AF 1 6");
    }
    Tally tally = tally_of(capture);
    assert_int_equal(tally.flaws[FLAW_NONE], COUNT / 2 + 1);
    assert_int_equal(tally.flaws[FLAW_GAP], COUNT / 2);
}

static void many_segments_in_reverse_are_put_in_order(void **state) {
    enum { COUNT = 100000 };
    Capture *capture = *state;
    add_tcp(capture, HANDSHAKE);
    for (size_t offset = COUNT; offset-- > 0;)
        add_bytes(capture, offset, 1);
    Tally tally = tally_of(capture);
    assert_int_equal(tally.flaws[FLAW_NONE], 1);
    assert_int_equal(tally.largest, COUNT);
}

static void each_unfinished_datagram_is_given_up(void **state) {
    enum { COUNT = 1000 };
    Capture *capture = *state;
    capture->datagrams = true;
    for (uint32_t i = 0; i < COUNT; i++) {
        capture->client_host = 100 + i;
        Bytes whole = make_udp(capture, SIDE_CLIENT, BYTES("0123456789abcdef"));
        add_packet(capture, make_fragment(capture, SIDE_CLIENT, UDP, 1, whole, 0, 16), 0);
    }
    assert_int_equal(tally_of(capture).flaws[FLAW_GAP], COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(an_endless_connection_is_delivered_once),
        CAPTURE_TEST(the_idlest_are_evicted),
        CAPTURE_TEST(closed_connections_never_crowd_out_an_open_one),
        CAPTURE_TEST(many_segments_in_reverse_are_put_in_order),
        CAPTURE_TEST(each_unfinished_datagram_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
