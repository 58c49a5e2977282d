#include "fixture.h"

#include <signal.h>
#include <stdlib.h>

static char hardened[] = MOCK "_hardened";
static char sanitized[] = MOCK "_sanitized";
static char stripped[] = MOCK "_stripped";

static void expect_null_write(Fixture *fixture, const char *line) {
    expect_fault(fixture, line, "SIGSEGV");
    expect_frame(fixture, 0, "store_inlined");
    expect_frame(fixture, 1, "write_nowhere");
    expect_text(fixture->fault.frames[0].location, "mock_actions.c:");
    assert_string_not_equal(fixture->fault.frames[0].location, fixture->fault.frames[1].location);
}

static void expect_same_frames(const Fault *first, const Fault *second) {
    assert_int_equal(first->frame_count, second->frame_count);
    assert_memory_equal(first->frames, second->frames, sizeof first->frames);
}

static void forked_child_crash_has_a_stack(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    expect_null_write(fixture, "segv");
    expect_frame(fixture, fixture->fault.frame_count - 1, "main");
    assert_true(target_is_alive(fixture->target));
    reconnect(fixture);
    expect_fault(fixture, "abort", "SIGABRT");
    expect_frame(fixture, 0, "give_up");
    reconnect(fixture);
    expect_fault(fixture, "null-call", "SIGSEGV");
    expect_frame(fixture, 0, "call_nothing");
    expect_frame(fixture, 1, "mock_act");
}

static void thread_crash_under_a_shell_is_one_fault(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND("sh", "-c", "\"$0\" {port} thread; exit 7", MOCK));
    expect_null_write(fixture, "segv");
    assert_false(target_is_alive(fixture->target));
    restart(fixture);
    assert_string_equal(ask(fixture, "hello"), "hello");
    expect_no_fault(fixture);
}

static void stripped_program_gives_offsets(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(stripped, "{port}"));
    expect_fault(fixture, "segv", "SIGSEGV");
    Fault first = fixture->fault;
    expect_text(first.frames[0].function, "target_mock_stripped+0x");
    restart(fixture);
    expect_fault(fixture, "segv", "SIGSEGV");
    expect_same_frames(&first, &fixture->fault);
}

static void smashed_stack_keeps_only_real_frames(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    expect_fault(fixture, "smash 200", "SIGSEGV");
    Fault first = fixture->fault;
    assert_in_range(first.frame_count, 0, 1);
    reconnect(fixture);
    expect_fault(fixture, "smash 400", "SIGSEGV");
    expect_same_frames(&first, &fixture->fault);
}

static void hardening_aborts_name_the_culprit(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(hardened, "{port}", "fork"));
    expect_fault(fixture, "smash 32", "SIGABRT: stack smashing detected");
    expect_frame(fixture, 0, "smash");
    Fault first = fixture->fault;
    reconnect(fixture);
    expect_fault(fixture, "smash 400", "SIGABRT: stack smashing detected");
    expect_same_frames(&first, &fixture->fault);
    reconnect(fixture);
    expect_fault(fixture, "copy more-than-eight-bytes", "SIGABRT: buffer overflow detected");
    expect_frame(fixture, 0, "copy_too_much");
}

static void recursion_gives_the_same_frames_wherever_it_ends(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    expect_fault(fixture, "recurse 0", "SIGSEGV: stack overflow");
    Fault first = fixture->fault;
    assert_int_equal(first.frame_count, 2);
    static const char *const shifted[] = {"recurse 16", "recurse 32", "recurse 112", "recurse 208"};
    for (size_t i = 0; i < COUNT_OF(shifted); i++) {
        reconnect(fixture);
        expect_fault(fixture, shifted[i], "SIGSEGV: stack overflow");
        expect_same_frames(&first, &fixture->fault);
    }
}

static void handled_signal_counts_only_if_fatal(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    assert_string_equal(ask(fixture, "survive"), "ok");
    say(fixture, "exit 1");
    assert_int_equal(hear(fixture, 0), ARRIVAL_CLOSED);
    expect_no_fault(fixture);
    reconnect(fixture);
    expect_null_write(fixture, "handle-exit");
    reconnect(fixture);
    expect_null_write(fixture, "handle-raise");
    stop(fixture);
    start(fixture, COMMAND(MOCK, "{port}", "thread"));
    assert_string_equal(ask(fixture, "survive"), "ok");
    connection_half_close(&fixture->connection);
    assert_int_equal(hear(fixture, 0), ARRIVAL_CLOSED);
    expect_no_fault(fixture);
}

static void child_that_the_server_kills_is_no_fault(void **state) {
    start(*state, COMMAND(MOCK, "{port}"));
    assert_string_equal(ask(*state, "kill-child"), "ok");
    expect_no_fault(*state);
}

static void end_of_the_server_is_a_fault(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND("sh", "-c", "\"$0\" {port} thread; sleep 60", MOCK));
    expect_fault(fixture, "exit 0", "exit status 0");
    assert_false(target_is_alive(fixture->target));
    restart(fixture);
    kill(ask_pid(fixture), SIGKILL);
    hear(fixture, 0);
    assert_false(target_is_alive(fixture->target));
    assert_true(target_take_fault(fixture->target, &fixture->fault));
    assert_string_equal(fixture->fault.summary, "SIGKILL");
}

static void settling_catches_a_late_crash(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(MOCK, "{port}", "fork"));
    assert_string_equal(ask(fixture, "late"), "ok");
    assert_true(target_settle(fixture->target, PATIENCE));
    assert_true(target_take_fault(fixture->target, &fixture->fault));
    reconnect(fixture);
    say(fixture, "segv");
    assert_int_equal(hear(fixture, 0), ARRIVAL_FAULT);
    restart(fixture);
    expect_no_fault(fixture);
}

static void sanitizer_report_is_one_fault(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND(sanitized, "{port}", "fork"));
    expect_fault(fixture, "use-after-free", "AddressSanitizer: heap-use-after-free");
    expect_frame(fixture, 0, "use_after_free");
    expect_text(fixture->fault.report, "freed by");
    expect_text(fixture->fault.report, "in use_after_free mock_actions.c:");
    reconnect(fixture);
    expect_fault(fixture, "overflow", "UndefinedBehaviorSanitizer: signed-integer-overflow");
    expect_frame(fixture, 0, "overflow_integer");
    reconnect(fixture);
    expect_fault(fixture, "segv", "AddressSanitizer: SEGV");
    expect_frame(fixture, 0, "store_inlined");
    reconnect(fixture);
    expect_fault(fixture, "smash 64", "AddressSanitizer: stack-buffer-overflow");
    expect_frame(fixture, 0, "smash");
}

static void report_is_found_when_the_environment_is_cleared(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start(fixture, COMMAND("env", "-i", sanitized, "{port}"));
    assert_string_equal(ask(fixture, "overflow"), "ok");
    assert_true(target_settle(fixture->target, PATIENCE));
    assert_true(target_take_fault(fixture->target, &fixture->fault));
    expect_text(fixture->fault.summary, "signed-integer-overflow");
    assert_true(target_is_alive(fixture->target));
    expect_fault(fixture, "use-after-free", "AddressSanitizer: heap-use-after-free");
    expect_frame(fixture, 0, "use_after_free");
    assert_false(target_is_alive(fixture->target));
}

static void own_sanitizer_settings_win(void **state) {
    setenv("ASAN_OPTIONS", "abort_on_error=0", 1);
    start(*state, COMMAND(MOCK, "{port}"));
    const char *options = ask(*state, "variable ASAN_OPTIONS");
    expect_text(options, "detect_leaks=0");
    assert_string_equal(strrchr(options, ':'), ":abort_on_error=0");
    assert_null(strstr(ask(*state, "variable UBSAN_OPTIONS"), "abort_on_error"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(forked_child_crash_has_a_stack),
        TEST(thread_crash_under_a_shell_is_one_fault),
        TEST(stripped_program_gives_offsets),
        TEST(smashed_stack_keeps_only_real_frames),
        TEST(hardening_aborts_name_the_culprit),
        TEST(recursion_gives_the_same_frames_wherever_it_ends),
        TEST(handled_signal_counts_only_if_fatal),
        TEST(child_that_the_server_kills_is_no_fault),
        TEST(end_of_the_server_is_a_fault),
        TEST(settling_catches_a_late_crash),
        TEST(sanitizer_report_is_one_fault),
        TEST(report_is_found_when_the_environment_is_cleared),
        TEST(own_sanitizer_settings_win),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
