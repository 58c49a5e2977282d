#include "mock.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline)) static

/* Volatile, so that the compiler cannot see the faults coming. */
static int *volatile nowhere;
static void (*volatile no_function)(void);
static volatile int forever = 1;
static volatile int sink;
static char *volatile block;
static sigjmp_buf recovery;

static int client;
static const char *argument;

void mock_pause(long milliseconds) {
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static void reply(const char *text) {
    char line[1100];
    int size = snprintf(line, sizeof line, "%s\n", text);
    send(client, line, (size_t)size, MSG_NOSIGNAL);
}

static void reply_number(long number) {
    char text[32];
    snprintf(text, sizeof text, "%ld", number);
    reply(text);
}

__attribute__((always_inline, no_sanitize("undefined"))) static inline void store_inlined(void) {
    *nowhere = 1;
}

__attribute__((no_sanitize("undefined"))) FRAME void write_nowhere(void) {
    store_inlined();
}

FRAME void call_nothing(void) {
    no_function();
}

FRAME void give_up(void) {
    abort();
}

FRAME void smash(void) {
    char small[16];
    block = small;
    memset(block, 'A', strtoul(argument, NULL, 10));
    block = NULL;
}

FRAME void copy_too_much(void) {
    char small[8];
    memcpy(small, argument, strlen(argument) + 1);
    reply(small);
}

FRAME void descend(void);

FRAME void descend_further(void) {
    volatile char padding[200] = {0};
    if (forever)
        descend();
    sink = padding[0] != 0;
}

FRAME void descend(void) {
    descend_further();
    sink++;
}

/* The argument moves the place where the stack runs out. */
FRAME void recurse(void) {
    block = __builtin_alloca(strtoul(argument, NULL, 10) + 1);
    descend();
    block = NULL;
}

FRAME void use_after_free(void) {
    block = malloc(8);
    free(block);
    block[0] = 1; // NOLINT(clang-analyzer-unix.Malloc)
}

FRAME void overflow_integer(void) {
    sink = INT_MAX;
    sink = sink + forever;
    reply("ok");
}

static void jump_back(int number) {
    siglongjmp(recovery, number); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static void leave(int number) {
    _exit(number == SIGSEGV ? 0 : 1);
}

static void raise_again(int number) {
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void survive(void) {
    signal(SIGSEGV, jump_back);
    if (sigsetjmp(recovery, 1) == 0)
        write_nowhere();
    reply("ok");
}

static void handle_and_exit(void) {
    signal(SIGSEGV, leave);
    write_nowhere();
}

static void handle_and_raise(void) {
    signal(SIGSEGV, raise_again);
    write_nowhere();
}

static void exit_with(void) {
    _exit((int)strtol(argument, NULL, 10));
}

static void kill_child(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    kill(child, SIGABRT);
    waitpid(child, NULL, 0);
    reply("ok");
}

static void crash_late(void) {
    reply("ok");
    mock_pause(30);
    write_nowhere();
}

FRAME void crunch(void) {
    for (int i = 0; i < 100; i++)
        sink = i;
}

FRAME void spin(void) {
    while (forever)
        crunch();
}

FRAME void block_on_pipe(void) {
    int ends[2];
    char byte = 0;
    if (pipe(ends) == 0)
        sink = (int)read(ends[0], &byte, 1);
}

static void nap(void) {
    mock_pause(60);
    reply("ok");
}

static void nap_in_poll(void) {
    poll(NULL, 0, 60);
    reply("ok");
}

static void go_deaf(void) {
    mock_pause(60000);
}

static void chatter(void) {
    for (int i = 0; i < 100000; i++)
        printf("line %d of a log that is far larger than any pipe\n", i);
    puts("last \033 words");
    fflush(stdout);
    reply("ok");
}

static void flood(void) {
    static char bulk[16 << 20];
    send(client, bulk, sizeof bulk, MSG_NOSIGNAL);
    while (recv(client, bulk, sizeof bulk, 0) > 0)
        continue;
}

static void reopen_as_nobody(void) {
    int fd = setuid(65534) == 0 ? open("/dev/stdout", O_WRONLY | O_APPEND) : -1;
    reply(fd >= 0 && dprintf(fd, "reopened\n") > 0 ? "ok" : "failed");
}

static void tell_signals(void) {
    sigset_t blocked;
    struct sigaction action;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigaction(SIGPIPE, NULL, &action);
    reply(!sigismember(&blocked, SIGTERM) && action.sa_handler == SIG_DFL ? "default" : "changed");
}

static void tell_link(void) {
    char text[256] = "";
    reply(readlink(argument, text, sizeof text - 1) > 0 ? text : "failed");
}

static void tell_variable(void) {
    const char *value = getenv(argument);
    reply(value ? value : "");
}

static void tell_pid(void) {
    reply_number(getpid());
}

static void stay_silent(void) {
}

static void hang_up(void) {
    shutdown(client, SHUT_RDWR);
}

static const struct {
    const char *name;
    void (*run)(void);
} actions[] = {
    {"segv", write_nowhere},
    {"null-call", call_nothing},
    {"abort", give_up},
    {"smash", smash},
    {"copy", copy_too_much},
    {"recurse", recurse},
    {"use-after-free", use_after_free},
    {"overflow", overflow_integer},
    {"survive", survive},
    {"handle-exit", handle_and_exit},
    {"handle-raise", handle_and_raise},
    {"exit", exit_with},
    {"kill-child", kill_child},
    {"late", crash_late},
    {"spin", spin},
    {"block", block_on_pipe},
    {"nap", nap},
    {"poll-nap", nap_in_poll},
    {"deaf", go_deaf},
    {"chatter", chatter},
    {"flood", flood},
    {"reopen", reopen_as_nobody},
    {"signals", tell_signals},
    {"link", tell_link},
    {"variable", tell_variable},
    {"pid", tell_pid},
    {"silent", stay_silent},
    {"bye", hang_up},
};

void mock_act(int fd, const char *line) {
    size_t size = strcspn(line, " ");
    client = fd;
    argument = line + size + (line[size] == ' ');
    for (size_t i = 0; i < sizeof actions / sizeof actions[0]; i++) {
        if (strlen(actions[i].name) == size && strncmp(line, actions[i].name, size) == 0) {
            actions[i].run();
            return;
        }
    }
    reply(line);
}
