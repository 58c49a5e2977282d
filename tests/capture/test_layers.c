/* What lies under TCP: link types, IP and its fragments, UDP, and the count of other traffic. */
#include "fixture.h"

#define HOSTS "020000000001 020000000002 "
#define COOKED "0000 0304 0006 0000000000000000 "

static const struct {
    uint32_t type;
    const char *before_ipv4, *before_ipv6;
} LINKS[] = {
    {1, HOSTS "0800", HOSTS "86dd"},
    {1, HOSTS "8100 0064 0800", HOSTS "88a8 0001 8100 0002 86dd"},
    {1, HOSTS "9100 0001 8100 0002 0800", HOSTS "8100 0001 8864 1100 0001 0050 0057"},
    {1, HOSTS "8864 1100 0001 0040 0021", HOSTS "8847 00010040 00020140"},
    {113, COOKED "0800", COOKED "8100 0001 86dd"},
    {276, "0800 0000 00000001 0304 00 06 0000000000000000",
     "86dd 0000 00000001 0304 00 06 0000000000000000"},
    {0, "02000000", "1e000000"},
    {0, "00000002", "0000001c"},
    {108, "00000002", "00000018"},
    {101, "", ""},
    {12, "", ""},
    {228, "", NULL},
    {229, NULL, ""},
    {9, "ff03 0021", "57"},
    {50, "ff03 0021", "ff03 0057"},
    {51, "1100 0001 0040 0021", NULL},
};

static void every_link_type_is_read_without_its_trailer(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(LINKS); i++) {
        const char *header = i % 2 ? LINKS[i / 2].before_ipv6 : LINKS[i / 2].before_ipv4;
        if (!header)
            continue;
        Capture capture;
        capture_begin(&capture, LINKS[i / 2].type);
        capture.ipv6 = i % 2;
        capture.link_header = from_hex(&capture, header);
        capture.trailer = BYTES("padding");
        add_tcp(&capture, HANDSHAKE "c A 1 1 a");
        assert_string_equal(read_all(&capture), "c<a>");
        capture_end(&capture);
    }
}

static void another_ether_type_is_not_ip(void **state) {
    Capture *capture = *state;
    capture->file.data[20] = 1;
    capture->link_header = from_hex(capture, HOSTS "0806");
    add_tcp(capture, "c A 1 1 a");
    assert_string_equal(read_all(capture), "");
    assert_int_equal(capture->summary.packets, 1);
}

static Bytes segment_of(Capture *capture, uint32_t sequence, const char *text) {
    return make_tcp(capture, SIDE_CLIENT, "PA", sequence, 1, bytes_of(text));
}

static void add_typed(Capture *capture, const char *header, Bytes payload) {
    add_packet(capture, arena_join(&capture->arena, from_hex(capture, header), payload), 0);
}

static void ipv4_options_and_an_offloaded_length(void **state) {
    Capture *capture = *state;
    add_typed(capture, "46000032 00000000 40060000 0a000007 0a000001 94040000",
              segment_of(capture, 1, "ab"));
    add_typed(capture, "45000000 00004000 40060000 0a000007 0a000001",
              segment_of(capture, 3, "cd"));
    add_typed(capture, "44000000 00004000 40060000 0a000007", segment_of(capture, 5, "bad"));
    assert_string_equal(read_all(capture), "~c<abcd>");
}

static void ipv6_extension_headers(void **state) {
    Capture *capture = *state;
    capture->ipv6 = true;
    Bytes headers = from_hex(capture, "2b00 010400000000 "                  /* hop by hop */
                                      "2c01 000000000000 0000000000000000 " /* routing */
                                      "3300 0000 00000001 "                 /* a lone fragment */
                                      "3c01 0000 00000001 00000001 "        /* authentication */
                                      "0600 010400000000");                 /* destination */
    Bytes payload = arena_join(&capture->arena, headers, segment_of(capture, 1, "ab"));
    add_packet(capture, make_ip(capture, SIDE_CLIENT, 0, payload), 0);
    assert_string_equal(read_all(capture), "~c<ab>");
}

static void a_quoted_packet_is_not_traffic(void **state) {
    Capture *capture = *state;
    for (int version = 0; version < 2; version++) {
        capture->ipv6 = version;
        Bytes quoted = make_ip(capture, SIDE_CLIENT, TCP, segment_of(capture, 1, "ab"));
        Bytes message = arena_join(&capture->arena, from_hex(capture, "0304000000000000"), quoted);
        add_packet(capture, make_ip(capture, SIDE_SERVER, version ? 58 : 1, message), 0);
    }
    assert_string_equal(read_all(capture), "");
    assert_int_equal(capture->summary.other_count, 0);
}

#define TEXT "0123456789abcdefghijklmnopq"

typedef struct {
    size_t from, to, cut;
} Part;

/* Parts of a datagram of 35 bytes, sent between two whole ones. */
static const struct {
    Part parts[5];
    const char *expected;
} FRAGMENTED[] = {
    {{{0, 16, 0}, {16, 35, 0}}, "c<a> c<" TEXT "> s<z>"},
    {{{24, 35, 0}, {8, 24, 0}, {0, 8, 0}}, "c<a> c<" TEXT "> s<z>"},
    {{{0, 16, 0}, {0, 16, 0}, {16, 35, 0}, {16, 35, 0}}, "c<a> c<" TEXT "> s<z>"},
    {{{16, 32, 0}, {0, 24, 0}, {8, 35, 0}}, "c<a> c<" TEXT "> s<z>"},
    {{{0, 16, 0}, {24, 35, 0}}, "c<a> !gap@2"},
    {{{0, 16, 0}}, "c<a> !gap@2"},
    {{{16, 35, 0}}, "c<a> !gap@2"},
    {{{0, 16, 0}, {16, 35, 2}}, "c<a> !snapped@2"},
};

static void fragments_of_a_datagram(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(FRAGMENTED); i++) {
        Capture capture;
        capture_begin(&capture, RAW_IP);
        capture.datagrams = true;
        capture.ipv6 = i % 2;
        add_udp(&capture, SIDE_CLIENT, "a");
        Bytes whole = make_udp(&capture, SIDE_CLIENT, BYTES(TEXT));
        for (const Part *part = FRAGMENTED[i / 2].parts; part->to > 0; part++)
            add_packet(&capture,
                       make_fragment(&capture, SIDE_CLIENT, UDP, 9, whole, part->from, part->to),
                       part->cut);
        add_udp(&capture, SIDE_SERVER, "z");
        assert_string_equal(read_all(&capture), FRAGMENTED[i / 2].expected);
        capture_end(&capture);
    }
}

static void fragments_keep_to_their_id_which_may_be_reused(void **state) {
    Capture *capture = *state;
    Bytes segments[] = {segment_of(capture, 1, "abcdefghi"), segment_of(capture, 10, "jklmnopqr"),
                        segment_of(capture, 19, "stuvwxyz!")};
    static const struct {
        uint16_t segment, id, from, to;
    } ORDER[] = {{0, 1, 0, 8},  {1, 2, 8, 33}, {1, 2, 0, 8},
                 {0, 1, 8, 33}, {2, 1, 8, 33}, {2, 1, 0, 8}};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        add_packet(capture,
                   make_fragment(capture, SIDE_CLIENT, TCP, ORDER[i].id, segments[ORDER[i].segment],
                                 ORDER[i].from, ORDER[i].to),
                   0);
    assert_string_equal(read_all(capture), "~c<abcdefghijklmnopqrstuvwxyz!>");
}

static void a_segment_without_its_last_fragment_is_a_gap(void **state) {
    Capture *capture = *state;
    Bytes segment = segment_of(capture, 1, "abcdefghijk");
    add_packet(capture, make_fragment(capture, SIDE_CLIENT, TCP, 1, segment, 0, 32), 0);
    assert_string_equal(read_all(capture), "~c<abcdefgh> !gap@1");
}

static void datagrams_stay_apart_until_a_long_silence(void **state) {
    Capture *capture = *state;
    capture->datagrams = true;
    capture->ports[SIDE_CLIENT] = SERVER_PORT;
    add_udp(capture, SIDE_CLIENT, "a");
    add_udp(capture, SIDE_CLIENT, "");
    capture->seconds = 100;
    add_udp(capture, SIDE_SERVER, "b");
    capture->seconds = 200;
    add_udp(capture, SIDE_SERVER, "c");
    capture->seconds = 400;
    add_udp(capture, SIDE_CLIENT, "d");
    capture->ports[SIDE_CLIENT] = 40000;
    add_udp(capture, SIDE_SERVER, "e");
    assert_string_equal(read_all(capture), "c<a> c s<b> s<c> / c<d> / s<e>");
}

static void other_ports_are_ranked(void **state) {
    Capture *capture = *state;
    capture->ports[SIDE_SERVER] = 50000;
    add_tcp(capture, HANDSHAKE "c A 1 1 a");
    capture->ports[SIDE_SERVER] = 2525;
    add_tcp(capture, "s A 1 1 a; c A 1 2; c A 1 2 b");
    capture->ports[SIDE_SERVER] = 23;
    add_tcp(capture, "c S 0 -; s RA - 1; c S 0 -; s RA - 1; c S 0 -; s RA - 1");
    for (uint16_t port = 100; port < 120; port++) {
        capture->ports[SIDE_SERVER] = port;
        add_tcp(capture, "c A 1 1 a");
    }
    capture->ports[SIDE_SERVER] = SERVER_PORT;
    add_udp(capture, SIDE_CLIENT, "a");
    add_udp(capture, SIDE_SERVER, "b");
    assert_string_equal(read_all(capture), "");
    static const PortTraffic EXPECTED[] = {
        {50000, false, 4}, {2525, false, 3}, {SERVER_PORT, true, 2}, {100, false, 1}};
    assert_int_equal(capture->summary.other_count, BUSIEST_PORTS);
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        assert_int_equal(capture->summary.others[i].port, EXPECTED[i].port);
        assert_int_equal(capture->summary.others[i].datagrams, EXPECTED[i].datagrams);
        assert_int_equal(capture->summary.others[i].packets, EXPECTED[i].packets);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_link_type_is_read_without_its_trailer),
        CAPTURE_TEST(another_ether_type_is_not_ip),
        CAPTURE_TEST(ipv4_options_and_an_offloaded_length),
        CAPTURE_TEST(ipv6_extension_headers),
        CAPTURE_TEST(a_quoted_packet_is_not_traffic),
        cmocka_unit_test(fragments_of_a_datagram),
        CAPTURE_TEST(fragments_keep_to_their_id_which_may_be_reused),
        CAPTURE_TEST(a_segment_without_its_last_fragment_is_a_gap),
        CAPTURE_TEST(datagrams_stay_apart_until_a_long_silence),
        CAPTURE_TEST(other_ports_are_ranked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
