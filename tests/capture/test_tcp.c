/* Each script is read over both IPs, with wrapping numbers, and with every packet doubled. */
#include "fixture.h"

typedef struct {
    const char *name, *script, *expected;
} Example;

#define GREETED HANDSHAKE "s A 1 1 220; "
#define CLOSED GREETED "c A 1 4 QUIT; s AF 4 5 221; c AF 5 8; s A 8 6; "
#define CLOSED_EVENTS "s<220> c<QUIT> s<221>. c."
#define REOPENED "c S 9000000 -; s SA 7000000 9000001; s A 7000001 9000001 new; "

static const Example EXAMPLES[] = {
    {"an ordinary conversation", CLOSED, CLOSED_EVENTS},
    {"segments of one side join", GREETED "c A 1 4 HE; s A 4 3; c A 3 4 LO", "s<220> c<HELO>"},
    {"a retransmission", GREETED "c A 1 4 ab; s A 4 3 ok; c A 1 4 ab", "s<220> c<ab> s<ok>"},
    {"repacketised", HANDSHAKE "c A 1 1 ab; c A 3 1 cd; c A 2 1 bcdef", "c<abcdef>"},
    {"the first bytes count", HANDSHAKE "c A 1 1 abc; c A 2 1 XXd", "c<abcd>"},
    {"reordered", HANDSHAKE "c A 7 1 g; c A 3 1 cd; c A 6 1 f; c A 4 1 de; c A 1 1 ab",
     "c<abcdefg>"},
    {"both FINs before the last bytes", HANDSHAKE "c AF 3 1; s AF 1 4; c A 1 1 ab", "c<ab>. s."},
    {"keep-alives", GREETED "c A 0 4 X; c A 1 4 ab; c A 2 4 X; c A 2 4; c A 3 4 c",
     "s<220> c<abc>"},
    {"a keep-alive after a FIN", HANDSHAKE "c AF 1 1 ab; c A 3 1 X; c A 4 1", "c<ab>."},
    {"zero-window probes", HANDSHAKE "c A 1 1 a; s A 1 1; c A 1 1 a; s A 1 1; c A 1 1 abc",
     "c<abc>"},
    {"data on the SYN", "c S 0 - ab; s SA 0 3; c A 3 1 c", "c<abc>"},
    {"data on the SYN, sent again", "c S 0 - ab; s SA 0 1; c A 1 1 abc", "c<abc>"},
    {"a repeated SYN", "c S 0 -; " GREETED "c S 0 -; s SA 0 1; c A 1 4 a", "s<220> c<a>"},
    {"a second SYN-ACK with a new number", "c S 0 -; s SA 700 1; " GREETED, "s<220>"},
    {"the same after data on the SYN", "c S 0 - ab; s SA 700 1; " GREETED, "c<ab> s<220>"},
    {"an overtaken SYN", "c A 3 1 cd; c S 0 -; s SA 0 1; c A 1 1 ab", "c<abcd>"},
    {"an overtaken SYN, after its answer", "s SA 0 1; c S 0 -; c A 1 1 ab", "c<ab>"},
    {"no SYN", "s SA 0 1; c A 1 1; s A 1 1 220", "s<220>"},
    {"no SYN-ACK", "c S 0 -; c A 1 1; s A 1 1 220", "s<220>"},

    {"ports reused after a close", CLOSED REOPENED, CLOSED_EVENTS " / s<new>"},
    {"ports reused with no close", GREETED REOPENED, "s<220> / s<new>"},
    {"ports and numbers reused", CLOSED CLOSED, CLOSED_EVENTS " / " CLOSED_EVENTS},
    {"ports reused with no handshake", CLOSED "c A 9000000 7000000 a", CLOSED_EVENTS " / ~c<a>"},
    {"ports reused with numbers just above", CLOSED "c A 100 200 a", CLOSED_EVENTS " / ~c<a>"},
    {"ports reused with no SYN-ACK", CLOSED "c S 100 -; s A 201 101 a", CLOSED_EVENTS " / s<a>"},
    {"ports reused after a reset, with no SYN", GREETED "c R 1 -; s SA 200 101; s A 201 101 a",
     "s<220> c. / s<a>"},
    {"late packets", CLOSED "c A 1 4 QUIT; s AF 4 5 221; s SA 0 1; c R 6 -", CLOSED_EVENTS},
    {"a late SYN and late bytes", CLOSED "c S 0 -; c A 1 4 QUIT", CLOSED_EVENTS},
    {"late packets in the next connection",
     CLOSED REOPENED "s AF 4 5 221; c R 6 -; s SA 0 1; c A 9000001 7000004 a",
     CLOSED_EVENTS " / s<new> c<a>"},

    {"no handshake", "c A 50 70 ab; s A 70 52 ok", "~c<ab> s<ok>"},
    {"no handshake, reordered", "c A 52 70 cd; c A 50 70 ab; s A 70 54 ok", "~c<abcd> s<ok>"},
    {"no handshake, the answer first", "s A 70 52 ok; c A 50 70 ab", "~c<ab> s<ok>"},
    {"no handshake, the answer after both FINs", "c AF 50 70 ab; s AF 72 53; s A 70 53 ok",
     "~c<ab>. s<ok>."},
    {"no handshake, a keep-alive first", "c A 49 70; c A 50 70 ab", "~c<ab>"},
    {"the client alone", "c S 0 -; c A 1 1; c A 1 30 ab; c A 3 90 cd; c AF 5 99", "c<abcd>."},
    {"the server alone", "s SA 0 1; s A 1 1 220; s AF 4 30 221", "s<220221>."},
    {"the client alone, twice", "c S 0 -; c AF 1 1 a; c S 0 -; c AF 1 1 b", "c<a>. / c<b>."},
    {"a reset", GREETED "c A 1 4 ab; s R 4 - why; c A 3 4 cd", "s<220> c<ab> s."},
    {"a reset after a FIN", GREETED "c AF 1 4; s A 4 2 421; c R 2 -", "s<220> c. s<421>"},
    {"a reset that overtakes bytes", GREETED "s RA 7 1; s A 4 1 421", "s<220421>."},
    {"a half-close", GREETED "c AF 1 4 ab; s A 4 4 o; s A 5 4 k; s AF 6 4", "s<220> c<ab>. s<ok>."},
    {"a refused connection", "c S 0 -; s RA - 1", ""},
    {"a scan", "c S 0 -; s SA 0 1; c R 1 -; c A 77777777 5; s R 5 -; c F 88888888 -", ""},
    {"a connection with nothing said", HANDSHAKE "c AF 1 1; s AF 1 2; c A 2 2", ""},

    {"an answer before its question", GREETED "s A 4 3 ok; c A 1 4 ab", "s<220> c<ab> s<ok>"},
    {"the question again, with a later acknowledgement", GREETED "s A 4 3 ok; c A 1 6 ab",
     "s<220> c<ab> s<ok>"},
    {"crossing segments", HANDSHAKE "c A 1 1 ab; s A 1 1 220", "c<ab> s<220>"},
    {"zero acknowledgements", "c S 0 -; s SA 0 -; s A 1 - 220; c A 1 - a; s A 4 - ok",
     "s<220> c<a> s<ok>"},
    {"constant acknowledgements", "c S 0 -; s SA 0 900; s A 1 900 220; c A 1 6 a; s A 4 900 k",
     "s<220> c<a> s<k>"},
    {"acknowledgements one too high", GREETED "c A 1 5 ab; s A 4 4 ok; c A 3 7 cd; s A 6 6 ok",
     "s<220> c<ab> s<ok> c<cd> s<ok>"},
    {"an acknowledgement that its peer denies", GREETED "c A 1 500 ab; s A 4 3 ok",
     "s<220> c<ab> s<ok>"},

    {"a hole", GREETED "c A 1 4 ab; s A 4 3 ok; s A 6 5 no; c A 5 8 ef; s A 8 7 no",
     "s<220> c<ab> s<ok> !gap@7"},
    {"a lost reply", GREETED "c A 1 4 ab; c A 3 6 cd; s A 6 5 ok", "s<220> c<ab> !gap@6"},
    {"a hole with no acknowledgements", HANDSHAKE "c A 1 - ab; s A 1 - no; c A 5 - ef",
     "c<ab> !gap@6"},
    {"a hole that only the peer shows", GREETED "s A 4 9 no", "s<220> !gap@5"},
    {"a hole that only a FIN shows", GREETED "c AF 2 4", "s<220> !gap@5"},
    {"a hole that only an empty segment shows", GREETED "c A 9 4", "s<220> !gap@5"},
    {"a hole at the start", "s SA 0 1; s A 1 1 220; c A 3 4 cd; s A 4 5", "s<220> !gap@3"},
    {"nothing but a hole", HANDSHAKE "c AF 9 1; s AF 1 10", "!gap@4"},
    {"a lost FIN is no hole", GREETED "s AF 4 2; c A 2 5", "s<220>."},
    {"a stray segment", GREETED "c A 900000000 4 X; c A 1 4 ab", "s<220> c<ab>"},
    {"a leap", GREETED "c A 900000000 4 ab", "s<220> !gap@5"},

    {"a snapped segment", GREETED "c A 1 4 ab|cd; s A 4 5 no; c A 5 6 ef",
     "s<220> c<ab> !snapped@5"},
    {"a snapped segment, sent again whole", GREETED "c A 1 4 ab|cd; c A 1 4 abcd; s A 4 5 ok",
     "s<220> c<abcd> s<ok>"},
    {"a snapped retransmission", GREETED "c A 1 4 abcd; c A 1 4 |abcd", "s<220> c<abcd>"},
    {"a snapped segment with a FIN", HANDSHAKE "s A 1 - 220; c AF 1 - |ab; s AF 4 -",
     "s<220> !snapped@5"},
};

static void check_example(void **state) {
    const Example *example = *state;
    for (unsigned variant = 0; variant < 8; variant++) {
        Capture capture;
        capture_begin(&capture, RAW_IP);
        capture.ipv6 = variant & 1;
        capture.copies = variant & 2 ? 2 : 1;
        if (variant & 4) {
            capture.first_sequences[SIDE_CLIENT] = UINT32_MAX - 1;
            capture.first_sequences[SIDE_SERVER] = INT32_MAX - 2;
        }
        add_tcp(&capture, example->script);
        assert_string_equal(read_all(&capture), example->expected);
        capture_end(&capture);
    }
}

static void events_name_their_packets_and_ends(void **state) {
    Capture *capture = *state;
    add_udp(capture, SIDE_CLIENT, "unrelated");
    add_tcp(capture, GREETED "c A 3 4 cd; c A 1 4 ab");
    assert_string_equal(read_all(capture), "s<220> c<abcd>");
    assert_string_equal(capture->last.client, "10.0.0.7:40000");
    assert_string_equal(capture->last.server, "10.0.0.1:25");
    assert_int_equal(capture->last.first_packet, 2);
    assert_int_equal(capture->last.events.items[0].packet, 5);
    assert_int_equal(capture->last.events.items[1].packet, 7);
    assert_true(capture->last.heard[SIDE_CLIENT] && capture->last.heard[SIDE_SERVER]);

    capture->ipv6 = true;
    add_tcp(capture, "c A 1 1 a");
    read_all(capture);
    assert_string_equal(capture->last.client, "[2001:db8::7]:40000");
    assert_false(capture->last.heard[SIDE_SERVER]);
}

static void the_handshake_says_who_serves(void **state) {
    Capture *capture = *state;
    capture->ports[SIDE_CLIENT] = SERVER_PORT;
    capture->ports[SIDE_SERVER] = 8080;
    add_tcp(capture, HANDSHAKE "c A 1 1 GET; s A 1 4 200");
    capture->ports[SIDE_SERVER] = 587;
    add_tcp(capture, "s SA 0 1; s A 1 1 220; c A 1 4 a");
    assert_string_equal(read_all(capture), "s<220> c<a>");
    assert_string_equal(capture->last.server, "10.0.0.1:587");
    assert_int_equal(capture->summary.others[0].port, 8080);
    assert_int_equal(capture->summary.others[0].packets, 5);
}

static void the_finished_come_first_and_then_the_oldest(void **state) {
    static const char *const SCRIPTS[] = {"c A 1 1 a", "c A 1 1 b", "c A 1 1 c; c R 2 -"};
    Capture *capture = *state;
    for (uint32_t i = 0; i < COUNT_OF(SCRIPTS); i++) {
        capture->client_host = 7 + i;
        add_tcp(capture, SCRIPTS[i]);
    }
    capture->client_host = 7;
    add_tcp(capture, "c A 2 1 a");
    assert_string_equal(read_all(capture), "~c<c>. / ~c<aa> / ~c<b>");
}

static void a_first_keep_alive_is_not_data(void **state) {
    Capture *capture = *state;
    Bytes segment = make_tcp(capture, SIDE_CLIENT, "A", 1000, 1, BYTES("\0"));
    add_packet(capture, make_ip(capture, SIDE_CLIENT, TCP, segment), 0);
    add_tcp(capture, "c A 1 1 ab");
    assert_string_equal(read_all(capture), "~c<ab>");
}

static void any_snap_length_that_shows_the_ports_is_a_flaw(void **state) {
    (void)state;
    for (size_t length = 20; length <= 44; length++) {
        Capture capture;
        capture_begin(&capture, RAW_IP);
        capture.snap_length = length;
        add_tcp(&capture, CLOSED);
        assert_contains(read_all(&capture), length < 24 ? "" : "!snapped@");
        assert_int_equal(capture.last.events.count, 0);
        assert_int_equal(strstr(capture.summary.warning, "packet 1 shows no ports") != NULL,
                         length < 24);
        capture_end(&capture);
    }
}

int main(void) {
    struct CMUnitTest examples[COUNT_OF(EXAMPLES)];
    for (size_t i = 0; i < COUNT_OF(EXAMPLES); i++)
        examples[i] = (struct CMUnitTest){.name = EXAMPLES[i].name,
                                          .test_func = check_example,
                                          .initial_state = (void *)&EXAMPLES[i]};
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(events_name_their_packets_and_ends),
        CAPTURE_TEST(the_handshake_says_who_serves),
        CAPTURE_TEST(the_finished_come_first_and_then_the_oldest),
        CAPTURE_TEST(a_first_keep_alive_is_not_data),
        cmocka_unit_test(any_snap_length_that_shows_the_ports_is_a_flaw),
    };
    int failures = cmocka_run_group_tests(examples, NULL, NULL);
    return failures + cmocka_run_group_tests(tests, NULL, NULL);
}
