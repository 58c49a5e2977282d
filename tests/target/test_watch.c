#include "fixture.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char report_start[] =
    "==71==ERROR: AddressSanitizer: attempting double-free on 0x602000000010 in thread T0:\n"
    "    #0 0x7f01 in __interceptor_free ../../src/libsanitizer/asan/asan_malloc_linux.cpp:52\n"
    "    #1 0x5501 in drop(char*, int) /src/session.cc:12:5\n";
static const char report_end[] =
    "    #2 0x5502  (/usr/sbin/server+0x1502) (BuildId: 0123)\n"
    "    #3 0x7f02 in clone (/lib/libc.so.6+0x27249)\n"
    "\n"
    "freed by thread T0 here:\n"
    "    #0 0x5503 in earlier /src/session.cc:9:1\n"
    "SUMMARY: AddressSanitizer: double-free /src/session.cc:12:5 in drop\n";

static void watch_log(Fixture *fixture) {
    start_outsider(fixture, MOCK, "single");
    fixture->options.watch_log = fixture->path;
    start(fixture, NULL);
}

static void expect_logged(Fixture *fixture, const char *text, const char *summary) {
    append_to_scratch(fixture, text);
    assert_true(target_take_fault(fixture->target, &fixture->fault));
    assert_string_equal(fixture->fault.summary, summary);
    expect_no_fault(fixture);
}

static void bad_pid_or_log_is_refused(void **state) {
    Fixture *fixture = *state;
    start_outsider(fixture, MOCK, "single");
    fixture->options.pid = INT_MAX;
    expect_refusal(fixture, NULL, ERROR_INPUT, "no process");
    fixture->options.pid = 0;
    fixture->options.watch_log = fixture->directory;
    expect_refusal(fixture, NULL, ERROR_INPUT, "regular file");
    fixture->options.watch_log = "/nonexistent/log";
    expect_refusal(fixture, NULL, ERROR_INPUT, "cannot read");
}

static void watched_server_gives_stacks_and_lives_on(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start_outsider(fixture, MOCK, "fork");
    fixture->options.pid = fixture->outsider;
    start(fixture, NULL);
    assert_null(target_notice(fixture->target));
    assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
    expect_fault(fixture, "abort", "SIGABRT");
    expect_frame(fixture, 0, "give_up");
    assert_true(target_is_alive(fixture->target));
    stop(fixture);
    start(fixture, NULL); /* a second tracer can attach only if the first has let go */
    assert_null(target_notice(fixture->target));
    assert_string_equal(ask(fixture, "hello"), "hello");
}

static void end_of_a_watched_server_is_a_fault(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start_outsider(fixture, MOCK, "thread");
    fixture->options.pid = fixture->outsider;
    start(fixture, NULL);
    expect_fault(fixture, "exit 2", "exit status 2");
    assert_false(target_is_alive(fixture->target));
}

static void crash_lines_in_the_log_are_faults(void **state) {
    Fixture *fixture = *state;
    append_to_scratch(fixture, "an old segfault\n");
    watch_log(fixture);
    append_to_scratch(fixture, "exiting on signal 15\nsignal 60\npanic: runtime error: x\n");
    expect_no_fault(fixture);
    expect_logged(fixture, "warning: process smtpd pid 9 killed by signal 11\n", "SIGSEGV");
    expect_text(fixture->fault.report, "smtpd pid 9");
    expect_logged(fixture, "lost child: terminated; signal 6\n", "SIGABRT");
    expect_logged(fixture, "kernel: server[9]: segfault at 0 ip 0\n", "SIGSEGV");
}

static void logged_report_gives_frames(void **state) {
    Fixture *fixture = *state;
    watch_log(fixture);
    append_to_scratch(fixture, report_start);
    expect_no_fault(fixture);
    expect_logged(fixture, report_end, "AddressSanitizer: double-free");
    assert_int_equal(fixture->fault.frame_count, 2);
    expect_frame(fixture, 0, "drop");
    assert_string_equal(fixture->fault.frames[0].location, "session.cc:12");
    expect_frame(fixture, 1, "server+0x1502");
    append_to_scratch(fixture, "process 71 killed by signal 6\n");
    expect_no_fault(fixture);
}

static void log_may_be_rotated_or_truncated(void **state) {
    Fixture *fixture = *state;
    watch_log(fixture);
    append_to_scratch(fixture, "killed by signal 7\n");
    assert_int_equal(unlink(fixture->path), 0);
    expect_logged(fixture, "a new file begins with this long line\n", "SIGBUS");
    expect_logged(fixture, "killed by signal 11\n", "SIGSEGV");
    assert_int_equal(truncate(fixture->path, 0), 0);
    expect_logged(fixture, "killed by signal 6\n", "SIGABRT");
}

static void report_in_the_log_and_its_death_are_one_fault(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    start_outsider(fixture, MOCK "_sanitized", "single");
    fixture->options.pid = fixture->outsider;
    fixture->options.watch_log = fixture->path;
    start(fixture, NULL);
    expect_fault(fixture, "use-after-free", "AddressSanitizer: heap-use-after-free");
    assert_true(fixture->fault.frame_count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(bad_pid_or_log_is_refused),
        TEST(watched_server_gives_stacks_and_lives_on),
        TEST(end_of_a_watched_server_is_a_fault),
        TEST(crash_lines_in_the_log_are_faults),
        TEST(logged_report_gives_frames),
        TEST(log_may_be_rotated_or_truncated),
        TEST(report_in_the_log_and_its_death_are_one_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
