#include "fixture.h"

#include "base/arena.h"
#include "target/address.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int fixture_set_up(void **state) {
    Fixture *fixture = heap_zeroed(sizeof *fixture);
    *state = fixture;
    fixture->options.start_timeout = PATIENCE;
    unsetenv("ASAN_OPTIONS");
    unsetenv("UBSAN_OPTIONS");
    snprintf(fixture->directory, sizeof fixture->directory, "/tmp/nearmiss-test-XXXXXX");
    if (!mkdtemp(fixture->directory))
        return -1;
    snprintf(fixture->path, sizeof fixture->path, "%s/scratch.conf", fixture->directory);
    return 0;
}

int fixture_tear_down(void **state) {
    Fixture *fixture = *state;
    stop(fixture);
    if (fixture->outsider > 0) {
        kill(fixture->outsider, SIGKILL);
        waitpid(fixture->outsider, NULL, 0);
    }
    unlink(fixture->path);
    int status = rmdir(fixture->directory);
    buffer_free(&fixture->reply);
    free(fixture);
    return status;
}

void start(Fixture *fixture, char *const *command) {
    fixture->options.command = command;
    fixture->target = target_open(&fixture->options, &fixture->error);
    if (!fixture->target)
        fail_msg("%s", fixture->error.message);
    reconnect(fixture);
}

void reconnect(Fixture *fixture) {
    connection_close(&fixture->connection);
    if (!connection_open(&fixture->connection, fixture->target, PATIENCE, &fixture->error))
        fail_msg("%s", fixture->error.message);
}

void restart(Fixture *fixture) {
    if (!target_restart(fixture->target, &fixture->error))
        fail_msg("%s", fixture->error.message);
    reconnect(fixture);
}

void stop(Fixture *fixture) {
    connection_close(&fixture->connection);
    target_close(fixture->target);
    fixture->target = NULL;
}

void expect_text(const char *text, const char *phrase) {
    if (!strstr(text, phrase))
        fail_msg("'%s' is not in: %s", phrase, text);
}

void expect_refusal(Fixture *fixture, char *const *command, ErrorKind kind, const char *phrase) {
    fixture->options.command = command;
    fixture->target = target_open(&fixture->options, &fixture->error);
    assert_null(fixture->target);
    expect_text(fixture->error.message, phrase);
    assert_int_equal(fixture->error.kind, kind);
}

void say(Fixture *fixture, const char *line) {
    char text[256];
    snprintf(text, sizeof text, "%s\n", line);
    assert_int_equal(connection_send(&fixture->connection, bytes_of(text), PATIENCE), ARRIVAL_DATA);
}

Arrival hear(Fixture *fixture, Nanoseconds idle) {
    fixture->reply.size = 0;
    return connection_receive(&fixture->connection, &fixture->reply, (Patience){PATIENCE, idle});
}

const char *ask(Fixture *fixture, const char *line) {
    say(fixture, line);
    assert_int_equal(hear(fixture, 0), ARRIVAL_DATA);
    fixture->reply.size--;
    return buffer_string(&fixture->reply);
}

pid_t ask_pid(Fixture *fixture) {
    pid_t process = (pid_t)strtol(ask(fixture, "pid"), NULL, 10);
    assert_true(process > 1);
    return process;
}

void expect_no_fault(Fixture *fixture) {
    assert_true(target_settle(fixture->target, PATIENCE));
    Fault fault;
    if (target_take_fault(fixture->target, &fault))
        fail_msg("unexpected fault: %s\n%s", fault.summary, fault.report);
}

void expect_fault(Fixture *fixture, const char *line, const char *summary) {
    say(fixture, line);
    assert_int_equal(hear(fixture, 0), ARRIVAL_FAULT);
    assert_true(target_take_fault(fixture->target, &fixture->fault));
    assert_string_equal(fixture->fault.summary, summary);
    expect_no_fault(fixture);
}

void expect_frame(const Fixture *fixture, size_t index, const char *function) {
    assert_in_range(fixture->fault.frame_count, index + 1, FAULT_FRAMES);
    assert_string_equal(fixture->fault.frames[index].function, function);
}

int hold_port(uint16_t *port) {
    Address address = address_loopback(AF_INET, 0);
    socklen_t size = address_size(&address);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(fd, &address.any, size), 0);
    assert_int_equal(getsockname(fd, &address.any, &size), 0);
    *port = address_port(&address);
    return fd;
}

static bool answers(const TargetOptions *options) {
    Error error;
    Connection connection = {0};
    Target *target = target_open(options, &error);
    bool connected = target && connection_open(&connection, target, PATIENCE, &error);
    connection_close(&connection);
    target_close(target);
    return connected;
}

void start_outsider(Fixture *fixture, char *program, char *mode) {
    uint16_t port = 0;
    close(hold_port(&port));
    char digits[8];
    snprintf(digits, sizeof digits, "%u", port);
    fixture->outsider = fork();
    if (fixture->outsider == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        dup2(open(fixture->path, O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
        execv(program, COMMAND(program, digits, mode));
        _exit(1);
    }
    snprintf(fixture->address, sizeof fixture->address, "localhost:%u", port);
    fixture->options.connect = fixture->address;
    Nanoseconds deadline = clock_now() + PATIENCE;
    while (!answers(&(TargetOptions){.connect = fixture->address}))
        assert_true(clock_now() < deadline && clock_pause(MILLISECOND));
}

void append_to_scratch(const Fixture *fixture, const char *text) {
    FILE *file = fopen(fixture->path, "a");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

bool process_exists(pid_t process) {
    return kill(process, 0) == 0;
}

void skip_because(const char *reason) {
    print_message("skipped: %s\n", reason);
    skip();
}

void need_ipv6(void) {
    Address address = address_loopback(AF_INET6, 0);
    int fd = socket(AF_INET6, SOCK_STREAM, 0);
    bool usable = fd >= 0 && bind(fd, &address.any, address_size(&address)) == 0;
    if (fd >= 0)
        close(fd);
    if (!usable)
        skip_because("there is no IPv6 loopback address");
}

static void skip_on_notice(const char *word) {
    Error error;
    TargetOptions options = {.command = COMMAND(MOCK, "{port}")};
    Target *target = target_open(&options, &error);
    assert_non_null(target);
    char notice[512];
    snprintf(notice, sizeof notice, "%s", target_notice(target) ? target_notice(target) : "");
    target_close(target);
    if (strstr(notice, word))
        skip_because(notice);
}

void need_tracing(void) {
    skip_on_notice("ptrace");
}

void need_isolation(void) {
    skip_on_notice("namespace");
}
