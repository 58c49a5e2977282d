/* What the target tests share: a mock server, one connection to it, and ways to talk. */
#pragma once

#include "target/connection.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Generous: it only bounds a test that is failing. */
#define PATIENCE (20 * SECOND)

#define COMMAND(...) ((char *const[]){__VA_ARGS__, NULL})
#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

typedef struct {
    TargetOptions options;
    Target *target;
    Connection connection;
    Buffer reply;
    Error error;
    Fault fault;
    pid_t outsider; /* a server that the test started without the library */
    char address[32];
    char directory[64], path[96]; /* for scratch files */
} Fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

/* Opens the target, with `command` unless that is NULL, and connects. */
void start(Fixture *fixture, char *const *command);
void reconnect(Fixture *fixture);
void restart(Fixture *fixture);
void stop(Fixture *fixture);
void expect_refusal(Fixture *fixture, char *const *command, ErrorKind kind, const char *phrase);

void say(Fixture *fixture, const char *line);
Arrival hear(Fixture *fixture, Nanoseconds idle);

/* Returns the reply without its line feed, valid until the next one. */
const char *ask(Fixture *fixture, const char *line);
pid_t ask_pid(Fixture *fixture);

/* Sends `line`, and expects one fault and no more. */
void expect_fault(Fixture *fixture, const char *line, const char *summary);
void expect_no_fault(Fixture *fixture);
void expect_frame(const Fixture *fixture, size_t index, const char *function);
void expect_text(const char *text, const char *phrase);

/* Runs `program` on a free port with its errors going to the scratch file, and sets `connect`. */
void start_outsider(Fixture *fixture, char *program, char *mode);
void append_to_scratch(const Fixture *fixture, const char *text);

/* A TCP socket that holds a loopback port without listening. */
int hold_port(uint16_t *port);
bool process_exists(pid_t process);
void need_ipv6(void);
void need_tracing(void);
void need_isolation(void);
void skip_because(const char *reason);
