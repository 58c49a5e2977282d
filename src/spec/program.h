/* A type's rules, compiled to one flat run of tests and jumps. It lives in the spec's arena.
 *
 * Nearly every rule holds or does not apply, and the tests prove just that, with the type's field
 * slots and the constants built in. Anything else, such as a breach or an absent field, jumps to
 * ASK, which evaluates the rule's own expression. So the expression stays the only definition. */
#pragma once

#include "spec/shape.h"

typedef enum {
    /* These look at the subject. */
    TEST_PRESENT,
    TEST_IS,
    TEST_SIZE, /* with all that have a range: from `low` to `low + width` */
    TEST_NUMBER,
    TEST_COUNT,
    TEST_EQUAL,
    TEST_ALIKE,
    TEST_MATCHES,
    TEST_PREFIX,

    TEST_STATE,
    TEST_PENDING,
    TEST_RECEIVED,
    TEST_LET, /* of the node itself; worked out once for all of its rules */
    TEST_EXPR,

    TEST_HOLDS,
    TEST_ASK,
    TEST_DONE,
} TestKind;

/* Below these, a subject is the slot of one of the node's fields. */
enum { SUBJECT_SELF = NO_SLOT - 3, SUBJECT_MESSAGE, SUBJECT_REQUEST };

struct Test {
    TestKind kind;
    uint32_t subject;
    const Test *yes, *no;
    const Test *otherwise; /* for absent and unknown */
    uint64_t low, width;
    union {
        const Expr *expr;
        const Rule *rule;
        const Pattern *pattern;
        const Bitset *types;
        const Bytes *bytes;
    };
};

/* The first test for the rules that `type` has for `side`, or NULL if it has none. */
const Test *program_compile(const Type *type, Side side, Arena *arena);
