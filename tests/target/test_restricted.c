/* Each scenario runs in a child, since it gives up something that cannot be had back. */
#include "fixture.h"

#include "target/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNAVAILABLE = 77, NOBODY = 65534 };

static void run_in_child(Fixture *fixture, void (*scenario)(Fixture *), const char *needs) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* rather than run the remaining tests here too */
        scenario(fixture);
        stop(fixture);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == UNAVAILABLE)
        skip_because(needs);
    assert_int_equal(status, 0);
}

static void refuse_system_call(unsigned number) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT_OF(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) != 0)
        _exit(UNAVAILABLE);
}

/* In an empty namespace, so that even a broken guard could send nothing. */
static void try_remote_addresses(Fixture *fixture) {
    if (!namespace_enter(false))
        _exit(UNAVAILABLE);
    static const char *const remote[] = {"192.0.2.1:25", "[2001:db8::1]:25",
                                         "[::ffff:192.0.2.1]:25", "mail.example.com:25"};
    for (size_t i = 0; i < COUNT_OF(remote); i++) {
        fixture->options.connect = remote[i];
        expect_refusal(fixture, NULL, ERROR_INPUT, "--allow-remote");
    }
    fixture->options = (TargetOptions){.connect = remote[0], .allow_remote = true};
    fixture->target = target_open(&fixture->options, &fixture->error);
    assert_non_null(fixture->target);
    assert_false(connection_open(&fixture->connection, fixture->target, PATIENCE, &fixture->error));
    expect_text(fixture->error.message, "unreachable");
}

static void remote_address_needs_consent(void **state) {
    run_in_child(*state, try_remote_addresses, "the kernel refuses a network namespace");
}

static void run_as_nobody(Fixture *fixture) {
    if (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
        _exit(UNAVAILABLE);
    prctl(PR_SET_DUMPABLE, 1L); /* as it would be had this user started us */
    start(fixture, COMMAND(fixture->path, "{port}", "fork"));
    if (target_notice(fixture->target))
        _exit(UNAVAILABLE);
    stop(fixture);
    start(fixture, COMMAND(fixture->path, "25", "fork"));
    assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
    restart(fixture);
    expect_fault(fixture, "abort", "SIGABRT");
    expect_frame(fixture, 0, "give_up");
}

static void unprivileged_user_gets_everything(void **state) {
    Fixture *fixture = *state;
    /* The build directory may be closed to other users. */
    int from = open(MOCK, O_RDONLY);
    int to = open(fixture->path, O_WRONLY | O_CREAT, 0700);
    assert_true(sendfile(to, from, NULL, 1 << 30) > 0);
    close(from);
    close(to);
    assert_int_equal(chmod(fixture->path, 0755) | chmod(fixture->directory, 0755), 0);
    run_in_child(fixture, run_as_nobody, "it needs root, and user namespaces for other users");
}

static void run_without_namespaces(Fixture *fixture) {
    refuse_system_call(SYS_unshare);
    start(fixture, COMMAND(MOCK, "{port}"));
    expect_text(target_notice(fixture->target), "namespace");
    restart(fixture);
    assert_string_equal(ask(fixture, "hello"), "hello");
}

static void refused_namespace_gives_a_notice(void **state) {
    run_in_child(*state, run_without_namespaces, "the kernel has no seccomp");
}

static void run_without_ptrace(Fixture *fixture) {
    refuse_system_call(SYS_ptrace);
    start(fixture, COMMAND(MOCK, "{port}", "daemon"));
    expect_text(target_notice(fixture->target), "ptrace");
    assert_int_equal(hear(fixture, MILLISECOND), ARRIVAL_IDLE);
    assert_false(connection_sample_stack(&fixture->connection, &fixture->fault));
    expect_fault(fixture, "segv", "SIGSEGV");
    assert_false(target_is_alive(fixture->target));
    stop(fixture);
    static char sanitized[] = MOCK "_sanitized";
    start(fixture, COMMAND(sanitized, "{port}", "fork", "daemon"));
    expect_fault(fixture, "use-after-free", "AddressSanitizer: heap-use-after-free");
    assert_true(fixture->fault.frame_count > 0);
    reconnect(fixture);
    pid_t child = ask_pid(fixture);
    say(fixture, "spin");
    stop(fixture);
    assert_false(process_exists(child));
}

static void refused_ptrace_still_sees_deaths(void **state) {
    run_in_child(*state, run_without_ptrace, "the kernel has no seccomp");
}

static void watch_without_ptrace(Fixture *fixture) {
    refuse_system_call(SYS_ptrace);
    start(fixture, NULL);
    expect_text(target_notice(fixture->target), "cannot attach");
    expect_fault(fixture, "exit 1", "the process ended");
    assert_false(target_is_alive(fixture->target));
}

static void refused_attach_still_sees_the_end(void **state) {
    Fixture *fixture = *state;
    start_outsider(fixture, MOCK, "single");
    fixture->options.pid = fixture->outsider;
    run_in_child(fixture, watch_without_ptrace, "the kernel has no seccomp");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(remote_address_needs_consent),      TEST(unprivileged_user_gets_everything),
        TEST(refused_namespace_gives_a_notice),  TEST(refused_ptrace_still_sees_deaths),
        TEST(refused_attach_still_sees_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
