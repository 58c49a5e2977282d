/* A spec with its parameters set, and an arena for the test. Failures fail the test. */
#pragma once

#include "generate/rehearse.h"
#include "generate/suite.h"

#include <setjmp.h>
#include <stdarg.h>
// cmocka.h needs the headers above.
#include <cmocka.h>

typedef struct {
    Arena arena;
    Spec *spec;
    Settings settings;
} Fixture;

/* `path` starts at the root of the repository. */
void fixture_open(Fixture *fixture, const char *path);
void fixture_close(Fixture *fixture);

/* The spec's valid conversation, answered by its sample replies. */
Transcript fixture_conversation(Fixture *fixture);

/* A judge with the fresh values of that conversation, that has seen its first `count` messages. */
Judge fixture_judge(Fixture *fixture, const Transcript *transcript, size_t count);

/* The ids of the client's broken rules, joined by spaces. */
const char *broken_rules(const Judge *judge);
