#include "fixture.h"

#include "base/file.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void misuse_is_refused(void **state) {
    Fixture *fixture = *state;
    expect_refusal(fixture, NULL, ERROR_INPUT, "--connect");
    expect_refusal(fixture, COMMAND(MOCK, "@{config}"), ERROR_INPUT, "--template");
    fixture->options.template_path = fixture->path;
    expect_refusal(fixture, COMMAND(MOCK, "{port}"), ERROR_INPUT, "{config}");
    expect_refusal(fixture, COMMAND(MOCK, "@{config}"), ERROR_INPUT, "cannot read");
    fixture->options = (TargetOptions){.pid = getpid()};
    expect_refusal(fixture, COMMAND(MOCK, "{port}"), ERROR_INPUT, "--pid");
}

static void template_is_filled_and_removed(void **state) {
    Fixture *fixture = *state;
    append_to_scratch(fixture, "{port}\n");
    fixture->options.template_path = fixture->path;
    start(fixture, COMMAND(MOCK, "@{config}"));
    char path[256];
    snprintf(path, sizeof path, "%s", ask(fixture, "config"));
    expect_text(path, "scratch.conf");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0644);
    stop(fixture);
    *basename(path) = '\0';
    assert_false(file_exists(path));
}

static void failed_start_is_explained(void **state) {
    Fixture *fixture = *state;
    expect_refusal(fixture, COMMAND("/nonexistent/server"), ERROR_TARGET, "cannot run");
    expect_refusal(fixture, COMMAND("sh", "-c", "kill -SEGV $$"), ERROR_TARGET, "SIGSEGV");
    expect_refusal(fixture, COMMAND("true"), ERROR_TARGET, "exit status 0");
    expect_refusal(fixture, COMMAND("sh", "-c", "echo bad setting >&2; exit 3"), ERROR_TARGET,
                   "exit status 3");
    expect_text(fixture->error.message, "\n    bad setting");
    need_isolation();
    expect_text(fixture->error.message, "--no-isolate");
}

static void server_on_the_wrong_port_is_explained(void **state) {
    Fixture *fixture = *state;
    fixture->options.start_timeout = 50 * MILLISECOND;
    expect_refusal(fixture, COMMAND("sleep", "60"), ERROR_TARGET, "--start-timeout");
    fixture->options.start_timeout = PATIENCE;
    expect_refusal(fixture, COMMAND(MOCK, "0", "{port}"), ERROR_TARGET,
                   "It listens on TCP 127.0.0.1:");
}

static void port_is_found_without_being_named(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "0"));
    assert_string_equal(ask(fixture, "hello"), "hello");
    restart(fixture);
    assert_string_equal(ask(fixture, "hello"), "hello");
    stop(fixture);
    need_isolation();
    fixture->options.default_port = 25;
    start(fixture, COMMAND(MOCK, "25", "second"));
    assert_string_equal(target_name(fixture->target), "127.0.0.1:25");
    stop(fixture);
    fixture->options.start_timeout = SECOND;
    expect_refusal(fixture, COMMAND(MOCK, "26", "second"), ERROR_TARGET, "which port");
}

static void ipv6_is_found(void **state) {
    Fixture *fixture = *state;
    need_ipv6();
    static char *const modes[] = {"tcp", "udp"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        fixture->options.datagrams = i == 1;
        start(fixture, COMMAND(MOCK, "{port}", "v6", modes[i]));
        expect_text(target_name(fixture->target), "[::1]:");
        assert_string_equal(ask(fixture, "hello"), "hello");
        assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
        stop(fixture);
    }
}

static void two_servers_share_a_fixed_port(void **state) {
    Fixture *fixture = *state;
    need_isolation();
    char before[64] = "";
    char after[64] = "";
    assert_true(readlink("/proc/self/ns/net", before, sizeof before - 1) > 0);
    fixture->options.connect = "127.0.0.1:2525";
    start(fixture, COMMAND(MOCK, "2525"));
    Fixture other = {.options = fixture->options};
    start(&other, fixture->options.command);
    assert_int_not_equal(ask_pid(fixture), ask_pid(&other));
    assert_string_not_equal(ask(fixture, "link /proc/self/ns/net"), before);
    assert_true(readlink("/proc/self/ns/net", after, sizeof after - 1) > 0);
    assert_string_equal(before, after);
    for (int i = 0; i < 30; i++) {
        pid_t old = ask_pid(fixture);
        restart(fixture);
        assert_false(process_exists(old));
    }
    stop(fixture);
    assert_string_equal(ask(&other, "hello"), "hello");
    stop(&other);
    buffer_free(&other.reply);
}

static void taken_port_is_not_mistaken_for_the_server(void **state) {
    Fixture *fixture = *state;
    uint16_t port = 0;
    int held = hold_port(&port);
    assert_int_equal(listen(held, 1), 0);
    snprintf(fixture->address, sizeof fixture->address, "127.0.0.1:%u", port);
    fixture->options.connect = fixture->address;
    fixture->options.no_isolate = true;
    expect_refusal(fixture, COMMAND(MOCK, "{port}"), ERROR_TARGET, "already listens");
    close(held);
    start(fixture, COMMAND(MOCK, "{port}"));
    restart(fixture);
    assert_string_equal(ask(fixture, "hello"), "hello");
}

static void daemon_is_followed(void **state) {
    Fixture *fixture = *state;
    need_tracing();
    static char *const modes[] = {"daemon", "late-daemon"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        start(fixture, COMMAND(MOCK, "{port}", modes[i]));
        assert_string_equal(ask(fixture, "hello"), "hello");
        expect_no_fault(fixture);
        expect_fault(fixture, "exit 5", "exit status 5");
        restart(fixture);
        pid_t daemon = ask_pid(fixture);
        stop(fixture);
        assert_false(process_exists(daemon));
    }
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

static void server_starts_with_a_clean_slate(void **state) {
    Fixture *fixture = *state;
    sigset_t before;
    sigprocmask(SIG_BLOCK, NULL, &before);
    interrupt_defer();
    signal(SIGPIPE, SIG_IGN);
    start(fixture, COMMAND(MOCK, "{port}"));
    sigprocmask(SIG_SETMASK, &before, NULL);
    assert_string_equal(ask(fixture, "signals"), "default");
    assert_string_equal(ask(fixture, "link /proc/self/fd/0"), "/dev/null");
    assert_int_not_equal(getsid(ask_pid(fixture)), getsid(0));
}

static void output_never_blocks_and_keeps_its_end(void **state) {
    Fixture *fixture = *state;
    start(fixture, COMMAND(MOCK, "{port}"));
    assert_string_equal(ask(fixture, "chatter"), "ok");
    target_append_output(fixture->target, &fixture->error);
    expect_text(fixture->error.message, "line 99999 ");
    expect_text(fixture->error.message, "last \\x1b words");
}

static void output_can_be_reopened_after_dropping_root(void **state) {
    Fixture *fixture = *state;
    if (geteuid() != 0)
        skip_because("dropping privileges needs root");
    fixture->options.no_isolate = true;
    start(fixture, COMMAND(MOCK, "{port}"));
    assert_string_equal(ask(fixture, "reopen"), "ok");
    target_append_output(fixture->target, &fixture->error);
    expect_text(fixture->error.message, "reopened");
}

typedef struct {
    pid_t child;
    char config[256];
} Remains;

static _Noreturn void launch_and_be_killed(Fixture *fixture, int report) {
    start(fixture, COMMAND(MOCK, "@{config}", "daemon", "fork"));
    Remains remains = {.child = ask_pid(fixture)};
    snprintf(remains.config, sizeof remains.config, "%s", ask(fixture, "config"));
    say(fixture, "spin");
    if (write(report, &remains, sizeof remains) > 0)
        raise(SIGKILL);
    _exit(1);
}

static void nothing_survives_sigkill(void **state) {
    Fixture *fixture = *state;
    append_to_scratch(fixture, "{port}\n");
    fixture->options.template_path = fixture->path;
    for (int isolated = 0; isolated < 2; isolated++) {
        fixture->options.no_isolate = !isolated;
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t victim = fork();
        if (victim == 0)
            launch_and_be_killed(fixture, ends[1]);
        close(ends[1]);
        Remains remains = {0};
        assert_int_equal(read(ends[0], &remains, sizeof remains), sizeof remains);
        close(ends[0]);
        waitpid(victim, NULL, 0);
        Nanoseconds deadline = clock_now() + PATIENCE;
        while (process_exists(remains.child) || file_exists(remains.config))
            assert_true(clock_now() < deadline && clock_pause(MILLISECOND));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(misuse_is_refused),
        TEST(template_is_filled_and_removed),
        TEST(failed_start_is_explained),
        TEST(server_on_the_wrong_port_is_explained),
        TEST(port_is_found_without_being_named),
        TEST(ipv6_is_found),
        TEST(two_servers_share_a_fixed_port),
        TEST(taken_port_is_not_mistaken_for_the_server),
        TEST(daemon_is_followed),
        TEST(server_starts_with_a_clean_slate),
        TEST(output_never_blocks_and_keeps_its_end),
        TEST(output_can_be_reopened_after_dropping_root),
        TEST(nothing_survives_sigkill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
