#include "fixture.h"

#include <signal.h>

static void expect_idle(Fixture *fixture) {
    say(fixture, "silent");
    assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
}

static void expect_time_out(Fixture *fixture) {
    Patience brief = {40 * MILLISECOND, MILLISECOND};
    assert_int_equal(connection_receive(&fixture->connection, &fixture->reply, brief),
                     ARRIVAL_TIMEOUT);
}

/* A thread that is slow to start ticking is recognised on the next connection. */
static void expect_idle_in_the_end(Fixture *fixture) {
    Patience brief = {100 * MILLISECOND, MILLISECOND};
    Arrival arrival = ARRIVAL_TIMEOUT;
    for (int i = 0; i < 50 && arrival == ARRIVAL_TIMEOUT; i++) {
        reconnect(fixture);
        arrival = connection_receive(&fixture->connection, &fixture->reply, brief);
    }
    assert_int_equal(arrival, ARRIVAL_IDLE);
}

static void silence_is_idle_and_sleep_is_not(void **state) {
    Fixture *fixture = *state;
    static char *const modes[] = {"single", "fork", "thread", "udp"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        fixture->options.datagrams = strcmp(modes[i], "udp") == 0;
        start(fixture, COMMAND(MOCK, "{port}", modes[i]));
        say(fixture, "nap");
        assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_DATA);
        reconnect(fixture);
        say(fixture, "nap");
        assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_DATA);
        expect_idle(fixture);
        say(fixture, "poll-nap");
        assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_DATA);
        stop(fixture);
    }
}

static void idle_is_never_early(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    for (int i = 0; i < 300; i++) {
        if (i % 20 == 0)
            expect_idle(fixture);
        reconnect(fixture);
        say(fixture, "hello");
        assert_int_equal(hear(fixture, 1), ARRIVAL_DATA);
    }
}

static void unread_input_is_not_idle(void **state) {
    start(*state, COMMAND(MOCK, "{port}"));
    say(*state, "block\nunread");
    expect_time_out(*state);
    reconnect(*state); /* never accepted */
    expect_time_out(*state);
}

static void ticking_thread_does_not_prevent_idleness(void **state) {
    start(*state, COMMAND(MOCK, "{port}", "ticker"));
    expect_idle_in_the_end(*state);
    say(*state, "nap");
    assert_int_equal(hear(*state, MILLISECOND), ARRIVAL_DATA);
    Fixture *fixture = *state;
    assert_true(target_restart(fixture->target, &fixture->error));
    assert_true(target_settle(fixture->target, PATIENCE));
}

static void ticking_shell_does_not_prevent_idleness(void **state) {
    start(*state, COMMAND("sh", "-c", "\"$0\" {port} & while sleep 0.05; do :; done", MOCK));
    expect_idle_in_the_end(*state);
    clock_pause(60 * MILLISECOND);
    expect_idle(*state);
}

static void stopped_server_stays_stopped(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "{port}"));
    pid_t server = ask_pid(fixture);
    kill(server, SIGSTOP);
    say(fixture, "hello");
    expect_time_out(fixture);
    kill(server, SIGCONT);
    assert_int_equal(hear(fixture, 0), ARRIVAL_DATA);
}

static void spin_gives_the_same_frames_every_time(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork", "ticker"));
    for (int i = 0; i < 3; i++) {
        pid_t spinner = ask_pid(fixture);
        say(fixture, "spin");
        expect_time_out(fixture);
        assert_false(target_settle(fixture->target, 5 * MILLISECOND));
        assert_true(connection_sample_stack(&fixture->connection, &fixture->fault));
        assert_string_equal(fixture->fault.summary, "busy");
        expect_frame(fixture, 0, "spin");
        expect_frame(fixture, 1, "mock_act");
        assert_string_equal(fixture->fault.frames[0].location, "mock_actions.c");
        expect_time_out(fixture); /* being looked at did it no harm */
        restart(fixture);
        assert_false(process_exists(spinner));
    }
    expect_idle_in_the_end(fixture);
}

static void blocked_server_is_found_by_its_connection(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    static char *const modes[] = {"fork", "thread"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        start(fixture, COMMAND(MOCK, "{port}", modes[i]));
        say(fixture, "block");
        assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
        assert_true(connection_sample_stack(&fixture->connection, &fixture->fault));
        assert_string_equal(fixture->fault.summary, "blocked in read");
        expect_frame(fixture, 0, "block_on_pipe");
        stop(fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(silence_is_idle_and_sleep_is_not),
        TEST(idle_is_never_early),
        TEST(unread_input_is_not_idle),
        TEST(ticking_thread_does_not_prevent_idleness),
        TEST(ticking_shell_does_not_prevent_idleness),
        TEST(stopped_server_stays_stopped),
        TEST(spin_gives_the_same_frames_every_time),
        TEST(blocked_server_is_found_by_its_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
