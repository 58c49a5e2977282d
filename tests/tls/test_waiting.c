/* How connections wait inside TLS. The working directory holds the mock's certificate. */
#include "base/file.h"
#include "case/upgrade.h"
#include "drive/drive.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static const Patience long_enough = {.timeout = 20 * SECOND};

typedef struct {
    Arena arena;
    Spec *spec;
    Settings settings;
    char *command[5];
    TargetOptions options;
    Driver driver;
    Connection connection;
    Buffer received;
    Error error;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = heap_zeroed(sizeof *fixture);
    Bytes text;
    assert_true(file_read(SPEC, 1 << 20, &fixture->arena, &text, &fixture->error));
    fixture->spec = spec_parse(SPEC, text, &fixture->error);
    assert_non_null(fixture->spec);
    fixture->settings = settings_of(fixture->spec, &fixture->arena);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    connection_close(&fixture->connection);
    target_close(fixture->driver.target);
    driver_free(&fixture->driver);
    buffer_free(&fixture->received);
    spec_free(fixture->spec);
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

/* The modes may be NULL. */
static void launch(Fixture *fixture, char *mode, char *other_mode) {
    char *command[] = {MOCK, "{port}", mode, other_mode, NULL};
    memcpy(fixture->command, command, sizeof command);
    fixture->options = (TargetOptions){.command = fixture->command, .start_timeout = 20 * SECOND};
    fixture->driver.target = target_open(&fixture->options, &fixture->error);
    fixture->driver.settings = &fixture->settings;
    assert_non_null(fixture->driver.target);
}

static void connect_to_echo(Fixture *fixture) {
    Connection *connection = &fixture->connection;
    launch(fixture, "wrapped", "echo");
    assert_true(connection_open(connection, fixture->driver.target, SECOND, &fixture->error));
    assert_true(connection_start_tls(connection, &fixture->error));
    assert_int_equal(connection_shake_hands(connection, long_enough), ARRIVAL_DATA);
}

/* Returns how long it took. */
static Nanoseconds play_upgrade(Fixture *fixture) {
    Case subject = upgrade_case(fixture->spec, &fixture->arena);
    Nanoseconds start = clock_now();
    const Play *play =
        drive_case(&fixture->driver, &subject, (PlayOptions){.pace = PACE_USUAL}, &fixture->arena);
    assert_int_equal(play->ending, ENDING_DONE);
    assert_int_equal(play->security, SECURITY_ON);
    return clock_now() - start;
}

static void a_slow_handshake_is_no_slow_round_trip(void **state) {
    Fixture *fixture = *state;
    launch(fixture, "slow", NULL);
    assert_true(play_upgrade(fixture) >= 400 * MILLISECOND);
    assert_true(fixture->driver.slowest < 400 * MILLISECOND);
}

/* A delayed acknowledgement would cost every one of them 40 ms. */
static void tickets_hold_up_no_reply(void **state) {
    Fixture *fixture = *state;
    launch(fixture, NULL, NULL);
    bool prompt = false;
    for (size_t i = 0; i < 100 && !prompt; i++)
        prompt = play_upgrade(fixture) < 35 * MILLISECOND;
    assert_true(prompt);
}

static void tickets_are_no_reply_and_hide_no_idleness(void **state) {
    Fixture *fixture = *state;
    connect_to_echo(fixture);
    Patience patience = {long_enough.timeout, MILLISECOND};
    assert_int_equal(connection_receive(&fixture->connection, &fixture->received, patience),
                     ARRIVAL_IDLE);
    assert_int_equal(fixture->received.size, 0);
}

/* It is more than the sockets hold, so the server stops reading until its echo is taken. */
static void a_long_send_takes_early_replies(void **state) {
    Fixture *fixture = *state;
    connect_to_echo(fixture);
    size_t size = (size_t)16 << 20;
    uint8_t *text = arena_take(&fixture->arena, size);
    for (size_t i = 0; i < size; i++)
        text[i] = (uint8_t)(i % 251);
    assert_int_equal(connection_send(&fixture->connection, (Bytes){text, size}, 20 * SECOND),
                     ARRIVAL_DATA);
    assert_true(fixture->connection.early.size > 0);
    connection_half_close(&fixture->connection);
    Arrival arrival = ARRIVAL_DATA;
    while (arrival == ARRIVAL_DATA)
        arrival = connection_receive(&fixture->connection, &fixture->received, long_enough);
    assert_int_equal(arrival, ARRIVAL_CLOSED);
    assert_true(bytes_equal(buffer_bytes(&fixture->received), (Bytes){text, size}));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_slow_handshake_is_no_slow_round_trip),
        TEST(tickets_hold_up_no_reply),
        TEST(tickets_are_no_reply_and_hide_no_idleness),
        TEST(a_long_send_takes_early_replies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
