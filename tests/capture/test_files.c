/* File formats, and files that are damaged. */
#include "fixture.h"

enum { WIRELESS = 105 };

static void put(Capture *capture, uint64_t value, size_t size) {
    put_number(&capture->file, value, size, capture->big_endian);
}

static void add_section(Capture *capture, bool big_endian) {
    capture->big_endian = big_endian;
    put(capture, 0x0a0d0d0a, 4);
    put(capture, 28, 4);
    put(capture, 0x1a2b3c4d, 4);
    put(capture, 1, 2);
    put(capture, 0, 2);
    put(capture, UINT64_MAX, 8);
    put(capture, 28, 4);
}

static void add_interface(Capture *capture, uint16_t link_type, uint32_t snap_length) {
    put(capture, 1, 4);
    put(capture, 20, 4);
    put(capture, link_type, 2);
    put(capture, 0, 2);
    put(capture, snap_length, 4);
    put(capture, 20, 4);
}

static Bytes frame_of(Capture *capture, const char *link, uint32_t sequence, Bytes text) {
    Bytes segment = make_tcp(capture, SIDE_CLIENT, "PA", sequence, 1, text);
    return arena_join(&capture->arena, from_hex(capture, link),
                      make_ip(capture, SIDE_CLIENT, TCP, segment));
}

static void add_block(Capture *capture, uint32_t interface, Bytes frame) {
    size_t padding = (4 - frame.size % 4) % 4;
    size_t size = 32 + frame.size + padding;
    uint64_t fields[] = {6, size, interface, 0, 0, frame.size, frame.size};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put(capture, fields[i], 4);
    buffer_add(&capture->file, frame);
    put(capture, 0, padding);
    put(capture, size, 4);
}

static void pcap_in_either_order_and_precision(void **state) {
    Capture *capture = *state;
    static const char *const HEADERS[] = {
        "a1b2c3d4 00020004 00000000 00000000 0000ffff 00000065",
        "a1b23c4d 00020004 00000000 00000000 0000ffff 00000065",
        "4d3cb2a1 02000400 00000000 00000000 ffff0000 65000000",
    };
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++) {
        capture->file.size = 0;
        capture->big_endian = HEADERS[i][0] == 'a';
        buffer_add(&capture->file, from_hex(capture, HEADERS[i]));
        add_tcp(capture, HANDSHAKE "c A 1 1 a");
        assert_true(capture_has_magic(buffer_bytes(&capture->file)));
        assert_string_equal(read_all(capture), "c<a>");
        assert_string_equal(capture->summary.warning, "");
    }
    assert_false(capture_has_magic(BYTES("EHLO example.com")));
    assert_false(capture_has_magic(BYTES("\xa1\xb2\xc3")));
}

static void pcapng_with_unlike_interfaces_and_sections(void **state) {
    Capture *capture = *state;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        capture->file.size = 0;
        add_section(capture, big_endian);
        add_interface(capture, RAW_IP, 100);
        add_interface(capture, 0, 65535);
        add_block(capture, 0, frame_of(capture, "", 1, BYTES("a")));
        Bytes large = repeated(capture, 'b', 20000);
        add_block(capture, 1, frame_of(capture, "02000000", 2, large));
        add_interface(capture, WIRELESS, 0);
        add_block(capture, 2, BYTES("radio"));
        add_block(capture, 0, frame_of(capture, "", 20002, BYTES("c")));
        add_section(capture, big_endian);
        add_interface(capture, 9, 1500);
        add_block(capture, 0, frame_of(capture, "0021", 20003, BYTES("d")));
        assert_true(capture_has_magic(buffer_bytes(&capture->file)));
        assert_string_equal(read_all(capture), arena_printf(&capture->arena, "~c<a%scd>",
                                                            arena_string(&capture->arena, large)));
        assert_string_equal(capture->summary.warning,
                            "packet 3 has the unsupported link type 105 (IEEE802_11), and was left "
                            "out (1 in all)");
    }
}

static void a_simple_block_is_cut_by_its_interface(void **state) {
    Capture *capture = *state;
    capture->file.size = 0;
    add_section(capture, false);
    add_interface(capture, RAW_IP, 48);
    Bytes frame = frame_of(capture, "", 1, BYTES("abcdefghijkl"));
    put(capture, 3, 4);
    put(capture, 64, 4);
    put(capture, frame.size, 4);
    buffer_add(&capture->file, bytes_slice(frame, 0, 48));
    put(capture, 64, 4);
    assert_string_equal(read_all(capture), "~c<abcd> !snapped@1");
}

static void an_unknown_link_type_is_named(void **state) {
    Capture *capture = *state;
    capture->file.data[20] = WIRELESS;
    assert_contains(read_all(capture), "error: typed.pcap has the unsupported link type 105 "
                                       "(IEEE802_11)\n  Capture on");
    capture->file.size = 0;
    add_section(capture, false);
    add_interface(capture, WIRELESS, 0);
    add_block(capture, 0, BYTES("radio"));
    assert_contains(read_all(capture), "error: typed.pcap has the unsupported link type 105");
}

static void a_file_without_a_header_is_an_error(void **state) {
    Capture *capture = *state;
    Bytes files[] = {BYTES(""), BYTES("\n\r\r\n"), BYTES("\nEHLO example.com and more\r\n"),
                     bytes_slice(buffer_bytes(&capture->file), 0, 23)};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_contains(read_bytes(capture, files[i]), "error: cannot read typed.pcap");
    assert_string_equal(read_all(capture), "");
}

static void damage_marks_only_what_was_open(void **state) {
    Capture *capture = *state;
    add_tcp(capture, "c A 1 1 done; c R 5 -");
    capture->client_host++;
    add_tcp(capture, "c A 1 1 open");
    size_t sound = capture->file.size;
    add_tcp(capture, "c A 5 1 lost");
    for (size_t size = sound + 1; size <= capture->file.size; size++) {
        if (size == capture->file.size)
            memset(capture->file.data + sound + 8, 0x7f, 4);
        assert_string_equal(read_bytes(capture, (Bytes){capture->file.data, size}),
                            "~c<done>. / ~c<open> !damage@4");
        assert_contains(capture->summary.warning, "damaged at packet 4");
        assert_int_equal(capture->summary.packets, 3);
    }
}

static void a_truncated_pcapng_gives_what_came_before(void **state) {
    Capture *capture = *state;
    capture->file.size = 0;
    add_section(capture, false);
    add_interface(capture, RAW_IP, 0);
    add_block(capture, 0, frame_of(capture, "", 1, BYTES("a")));
    size_t sound = capture->file.size;
    add_block(capture, 0, frame_of(capture, "", 2, BYTES("b")));
    for (size_t size = sound + 1; size < capture->file.size; size++)
        assert_string_equal(read_bytes(capture, (Bytes){capture->file.data, size}),
                            "~c<a> !damage@2");
}

static bool count_and_stop(void *context, const Conversation *conversation) {
    (void)conversation;
    ++*(size_t *)context;
    return false;
}

static void the_visitor_can_end_the_reading(void **state) {
    Capture *capture = *state;
    add_tcp(capture, "c A 1 1 open");
    for (int i = 0; i < 3; i++) {
        capture->client_host++;
        add_tcp(capture, "c A 1 1 a; c R 2 -");
    }
    size_t visits = 0;
    Error error;
    assert_true(
        try_reading(capture, buffer_bytes(&capture->file), count_and_stop, &visits, &error));
    assert_int_equal(visits, 1);
    assert_int_equal(capture->summary.packets, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CAPTURE_TEST(pcap_in_either_order_and_precision),
        CAPTURE_TEST(pcapng_with_unlike_interfaces_and_sections),
        CAPTURE_TEST(a_simple_block_is_cut_by_its_interface),
        CAPTURE_TEST(an_unknown_link_type_is_named),
        CAPTURE_TEST(a_file_without_a_header_is_an_error),
        CAPTURE_TEST(damage_marks_only_what_was_open),
        CAPTURE_TEST(a_truncated_pcapng_gives_what_came_before),
        CAPTURE_TEST(the_visitor_can_end_the_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
