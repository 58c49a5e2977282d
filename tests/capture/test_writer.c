/* What is written is read back. test_wireshark.sh has another reader check the packets. */
#include "capture/writer.h"
#include "fixture.h"

#include <stdlib.h>

static Bytes write_file(Capture *capture, const char *conversation, size_t times) {
    char *data = NULL;
    size_t size = 0;
    Error error;
    CaptureWriter *writer = capture_writer_start(open_memstream(&data, &size), "memory", &error);
    assert_non_null(writer);
    Events events = parse_events(capture, conversation);
    for (size_t i = 0; i < times; i++)
        assert_true(capture_writer_add(writer, events, capture->datagrams, SERVER_PORT, &error));
    assert_true(capture_writer_close(writer, &error));
    Bytes file = arena_bytes(&capture->arena, (Bytes){(const uint8_t *)data, size});
    free(data);
    return file;
}

static const char *round_trip(Capture *capture, const char *conversation) {
    return read_bytes(capture, write_file(capture, conversation, 1));
}

static const char *with_large_event(Capture *capture, size_t size, const char *rest) {
    const char *text = arena_string(&capture->arena, repeated(capture, 'a', size));
    return arena_printf(&capture->arena, "c<%s> %s", text, rest);
}

static void connections_come_back(void **state) {
    Capture *capture = *state;
    const char *same[] = {"s<220> c<QUIT> s<221>. c.", "c<half>. s<closed>.", "s. c<late>.",
                          with_large_event(capture, 200000, "s<ok>. c.")};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(round_trip(capture, same[i]), same[i]);
    assert_string_equal(round_trip(capture, "s<220> c<a> c<b>"), "s<220> c<ab> s. c.");
    assert_string_equal(capture->last.client, "198.51.100.1:49152");
    assert_string_equal(capture->last.server, "192.0.2.1:25");
}

static void datagrams_come_back(void **state) {
    Capture *capture = *state;
    capture->datagrams = true;
    const char *same[] = {"c<a> c c<b> s<c>", with_large_event(capture, 65507, "s<ok>")};
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_string_equal(round_trip(capture, same[i]), same[i]);
    assert_string_equal(round_trip(capture, "c<a> c."), "c<a>");
}

static void many_clients_differ_and_do_not_pile_up(void **state) {
    Capture *capture = *state;
    capture->datagrams = true;
    assert_null(strchr(read_bytes(capture, write_file(capture, "c<a>", 3 * 16384 + 2)), '!'));
    assert_string_equal(capture->last.client, "198.51.100.4:49153");
}

static void the_file_is_the_same_every_time(void **state) {
    Capture *capture = *state;
    assert_true(
        bytes_equal(write_file(capture, "s<a> c<b>", 3), write_file(capture, "s<a> c<b>", 3)));
}

static void failures_are_named(void **state) {
    Capture *capture = *state;
    Error error;
    assert_null(capture_writer_open("/dev/null/out.pcap", &error));
    assert_string_equal(error.message, "cannot write /dev/null/out.pcap: Not a directory");

    CaptureWriter *writer = capture_writer_open("/dev/full", &error);
    Events large = parse_events(capture, with_large_event(capture, 65508, ""));
    assert_false(capture_writer_add(writer, large, true, SERVER_PORT, &error));
    assert_contains(error.message, "a datagram has 65508 bytes");
    assert_false(capture_writer_add(writer, parse_events(capture, "c. c<a>"), false, 25, &error));
    assert_contains(error.message, "after its close");
    assert_false(capture_writer_close(writer, &error));
    assert_string_equal(error.message, "cannot write /dev/full: No space left on device");

    writer = capture_writer_open("/dev/full", &error);
    assert_false(capture_writer_add(writer, large, false, SERVER_PORT, &error));
    assert_int_equal(error.kind, ERROR_LOCAL);
    assert_false(capture_writer_close(writer, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(connections_come_back),
        CAPTURE_TEST(datagrams_come_back),
        CAPTURE_TEST(many_clients_differ_and_do_not_pile_up),
        CAPTURE_TEST(the_file_is_the_same_every_time),
        CAPTURE_TEST(failures_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
