#include "fixture.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static Bytes filler(size_t size) {
    static uint8_t bulk[32 << 20];
    memset(bulk, 'x', size);
    return (Bytes){bulk, size};
}

static void malformed_addresses_are_refused(void **state) {
    Fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"", "cannot read"},          {":25", "cannot read"},
        {"::1:25", "cannot read"},    {"[::1", "cannot read"},
        {"[::1]25", "cannot read"},   {"127.0.0.1:0", "65535"},
        {"127.0.0.1:65536", "65535"}, {"127.0.0.1:2x", "65535"},
        {"127.0.0.1:", "65535"},      {"127.0.0.1", "names no port"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture->options.connect = cases[i][0];
        expect_refusal(fixture, NULL, ERROR_INPUT, cases[i][1]);
    }
}

/* Without a command or a process to watch, opening a target makes no connection. */
static void names_show_the_port(void **state) {
    Fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"localhost", "localhost:2525"},
        {"127.0.0.2:7", "127.0.0.2:7"},
        {"[::1]", "[::1]:2525"},
        {"[::ffff:127.0.0.1]:7", "127.0.0.1:7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture->options = (TargetOptions){.connect = cases[i][0], .default_port = 2525};
        fixture->target = target_open(&fixture->options, &fixture->error);
        assert_non_null(fixture->target);
        assert_string_equal(target_name(fixture->target), cases[i][1]);
        stop(fixture);
    }
}

static void closed_port_is_an_error(void **state) {
    Fixture *fixture = *state;
    uint16_t port = 0;
    int held = hold_port(&port);
    snprintf(fixture->address, sizeof fixture->address, "127.0.0.1:%u", port);
    fixture->options.connect = fixture->address;
    fixture->target = target_open(&fixture->options, &fixture->error);
    assert_false(connection_open(&fixture->connection, fixture->target, PATIENCE, &fixture->error));
    assert_int_equal(fixture->error.kind, ERROR_TARGET);
    expect_text(fixture->error.message, "refused");
    close(held);
}

static void running_server_is_reached_but_not_watched(void **state) {
    Fixture *fixture = *state;
    start_outsider(fixture, MOCK, "fork");
    start(fixture, NULL);
    assert_string_equal(ask(fixture, "hello"), "hello");
    assert_false(target_is_launched(fixture->target));
    assert_true(target_is_alive(fixture->target));
    assert_false(connection_sample_stack(&fixture->connection, &fixture->fault));
    assert_false(target_restart(fixture->target, &fixture->error));
    Patience brief = {20 * MILLISECOND, MILLISECOND};
    assert_int_equal(connection_receive(&fixture->connection, &fixture->reply, brief),
                     ARRIVAL_TIMEOUT);
    connection_half_close(&fixture->connection);
    assert_int_equal(hear(fixture, 0), ARRIVAL_CLOSED);
}

static void localhost_falls_back_to_ipv6(void **state) {
    need_ipv6();
    start_outsider(*state, MOCK, "v6");
    start(*state, NULL);
    assert_string_equal(ask(*state, "hello"), "hello");
}

static void many_connections_outlast_a_batch_of_sockets(void **state) {
    start(*state, COMMAND(MOCK, "{port}"));
    for (int i = 0; i < 200; i++) {
        reconnect(*state);
        assert_string_equal(ask(*state, "hello"), "hello");
    }
    say(*state, "bye");
    assert_int_equal(hear(*state, 0), ARRIVAL_CLOSED);
    expect_no_fault(*state);
}

static void oversized_datagram_is_cut(void **state) {
    Fixture *fixture = *state;
    fixture->options.datagrams = true;
    start(fixture, COMMAND(MOCK, "{port}", "udp"));
    assert_int_equal(connection_send(&fixture->connection, filler(70000), PATIENCE), ARRIVAL_DATA);
    assert_int_equal(hear(fixture, 0), ARRIVAL_DATA);
    assert_string_equal(buffer_string(&fixture->reply), "65507\n");
}

static void dead_udp_server_reads_as_closed(void **state) {
    Fixture *fixture = *state;
    fixture->options.datagrams = true;
    start(fixture, COMMAND(MOCK, "{port}", "udp"));
    pid_t server = ask_pid(fixture);
    expect_fault(fixture, "exit 4", "exit status 4");
    while (process_exists(server))
        clock_pause(MILLISECOND);
    say(fixture, "hello");
    assert_int_equal(hear(fixture, 0), ARRIVAL_CLOSED);
}

static void send_goes_on_while_the_server_floods(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "{port}"));
    say(fixture, "flood");
    assert_int_equal(connection_send(&fixture->connection, filler(32 << 20), PATIENCE),
                     ARRIVAL_DATA);
    size_t total = 0;
    while (hear(fixture, MILLISECOND) == ARRIVAL_DATA)
        total += fixture->reply.size;
    assert_int_equal(total, 16 << 20);
}

static void send_gives_up_on_a_deaf_server(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "{port}"));
    say(fixture, "deaf");
    assert_int_equal(connection_send(&fixture->connection, filler(32 << 20), 50 * MILLISECOND),
                     ARRIVAL_TIMEOUT);
}

static void interrupt_ends_every_wait(void **state) {
    Fixture *fixture = *state;
    sigset_t before;
    sigprocmask(SIG_BLOCK, NULL, &before);
    interrupt_defer();
    start(fixture, COMMAND(MOCK, "{port}"));
    say(fixture, "deaf");
    raise(SIGTERM);
    assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_INTERRUPTED);
    assert_int_equal(connection_send(&fixture->connection, filler(32 << 20), PATIENCE),
                     ARRIVAL_INTERRUPTED);
    assert_false(target_settle(fixture->target, PATIENCE));
    stop(fixture);
    expect_refusal(fixture, COMMAND("sleep", "60"), ERROR_INTERRUPTED, "interrupted");
    signal(SIGTERM, SIG_IGN); /* discards the pending one */
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(malformed_addresses_are_refused),
        TEST(names_show_the_port),
        TEST(closed_port_is_an_error),
        TEST(running_server_is_reached_but_not_watched),
        TEST(localhost_falls_back_to_ipv6),
        TEST(many_connections_outlast_a_batch_of_sockets),
        TEST(oversized_datagram_is_cut),
        TEST(dead_udp_server_reads_as_closed),
        TEST(send_goes_on_while_the_server_floods),
        TEST(send_gives_up_on_a_deaf_server),
        TEST(interrupt_ends_every_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
