/* Recognising TLS, and reading the sessions that have no encryption. */
#include "capture/tls.h"
#include "fixture.h"

static void records_and_hellos_are_recognised(void **state) {
    Capture *capture = *state;
    static const struct {
        const char *start;
        bool record, hello;
    } STARTS[] = {
        {"16 0301 0200 01", true, true},
        {"16 0303", true, true},
        {"802e 01 0301", true, true},
        {"802e 01 0002", true, true},
        {"16 0303 0040 02", true, false},
        {"15 0303 0002 0228", true, false},
        {"16 0303 ffff 01", false, false},
        {"16 0403 0001", false, false},
        {"802e 01 4142", false, false},
        {"45484c4f20", false, false},
        {"16", false, false},
        {"", false, false},
    };
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        assert_int_equal(tls_starts_record(from_hex(capture, STARTS[i].start)), STARTS[i].record);
        assert_int_equal(tls_starts_hello(from_hex(capture, STARTS[i].start)), STARTS[i].hello);
    }
}

static const char *unwrapped(Capture *capture, Events events) {
    Events plain;
    TlsReading reading = tls_unwrap(events, &capture->arena, &plain);
    if (reading == TLS_PLAIN)
        return describe_events(capture, plain);
    return reading == TLS_ENCRYPTED ? "encrypted" : "absent";
}

static void what_is_wrapped_comes_back(void **state) {
    Capture *capture = *state;
    const char *large = arena_string(&capture->arena, repeated(capture, 'a', 40000));
    const char *same[] = {"", "c.", "s<220> c<QUIT> s<221>. c.",
                          arena_printf(&capture->arena, "c<%s>. s<ok>", large)};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        Events wrapped = tls_wrap(parse_events(capture, same[i]), &capture->arena);
        assert_true(tls_starts_hello(wrapped.items[0].bytes));
        assert_string_equal(unwrapped(capture, wrapped), same[i]);
    }
}

#define MAC " 000102030405060708090a0b0c0d0e0f "
#define RANDOM MAC MAC
#define FINISH "14 0303 0001 01 16 0303 0014 14000000" MAC
#define DATA(byte) "17 0303 0011 " byte MAC

/* `rest` is what the client and the server send in turn after the handshake. */
static const char *session(Capture *capture, const char *choice, const char *const *rest) {
    const char *hello =
        arena_printf(&capture->arena, "16 0303 002c 02000028 0303" RANDOM "02 abcd %s", choice);
    const char *handshake[] = {"8003 01 0301", hello, FINISH, FINISH};
    Events events = {0};
    for (size_t i = 0; i < COUNT_OF(handshake) || *rest; i++) {
        const char *digits = i < COUNT_OF(handshake) ? handshake[i] : *rest++;
        ARRAY_PUSH(&capture->arena, &events,
                   (Event){.side = (Side)(i % 2), .bytes = from_hex(capture, digits)});
    }
    return unwrapped(capture, events);
}

#define SESSION(choice, ...) session(*state, choice, (const char *const[]){__VA_ARGS__, NULL})

static void the_suite_decides(void **state) {
    assert_string_equal(SESSION("0001 00", DATA("61") DATA("62"), DATA("63")), "c<ab> s<c>");
    assert_string_equal(SESSION("c02f 00", DATA("61")), "encrypted");
    assert_string_equal(SESSION("1301 00", DATA("61")), "encrypted");
    assert_string_equal(SESSION("0001 01", DATA("61")), "encrypted");
}

static void records_may_be_split_or_broken(void **state) {
    assert_string_equal(SESSION("0001 00", "17 03", DATA("63"), "03 0011 61" MAC), "s<c> c<a>");
    assert_string_equal(SESSION("0001 00", DATA("61") "17 0303 0011 62"), "c<a>");
    assert_string_equal(SESSION("0001 00", DATA("61") "15 0303 0012 0100" MAC), "c<a>.");
    assert_string_equal(SESSION("0001 00", "17 0303 0001 61"), "encrypted");
    assert_string_equal(SESSION("0001 00", DATA("61") "515549540d0a"), "encrypted");
    assert_string_equal(SESSION("0001 00", "14 0303 0011 01" MAC DATA("61")), "encrypted");
}

static void without_an_answer_or_without_tls(void **state) {
    Capture *capture = *state;
    Events hello = tls_wrap((Events){0}, &capture->arena);
    hello.count = 1;
    assert_string_equal(unwrapped(capture, hello), "encrypted");
    assert_string_equal(unwrapped(capture, parse_events(capture, "c<EHLO> s<250>")), "absent");
    assert_string_equal(unwrapped(capture, parse_events(capture, "c.")), "absent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(records_and_hellos_are_recognised),
        CAPTURE_TEST(what_is_wrapped_comes_back),
        CAPTURE_TEST(the_suite_decides),
        CAPTURE_TEST(records_may_be_split_or_broken),
        CAPTURE_TEST(without_an_answer_or_without_tls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
