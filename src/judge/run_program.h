/* Runs a type's compiled rules on one node. Private to judge/, and inline for its one caller. */
#pragma once

#include "judge/rules.h"
#include "spec/program.h"

/* The last `let` that was worked out for the node. */
typedef struct {
    size_t name;
    Value value;
} Remembered;

static inline const Test *after_range(const Test *test, uint64_t number) {
    return number - test->low <= test->width ? test->yes : test->no;
}

static inline const Test *after_truth(const Test *test, bool holds) {
    return holds ? test->yes : test->no;
}

static inline const Node *subject_of(const Test *test, const Node *node, const Env *env) {
    if (test->subject < SUBJECT_SELF)
        return node->children[test->subject];
    if (test->subject == SUBJECT_SELF)
        return node;
    return test->subject == SUBJECT_MESSAGE ? env->message : env->scope->request;
}

static inline const Test *after_let(const Test *test, Env *env, Remembered *remembered) {
    if (remembered->name != test->expr->index)
        *remembered = (Remembered){test->expr->index, eval_value(test->expr, env)};
    Value value = remembered->value;
    return value_is_numeric(value) ? after_range(test, (uint64_t)value_number(value)) : test->otherwise;
}

static inline const Test *after_expr(const Test *test, Env *env) {
    Truth truth = eval_truth(test->expr, env);
    return truth >= TRUTH_FALSE ? after_truth(test, truth == TRUTH_TRUE) : test->otherwise;
}

/* Marks the rules that hold, and stops at the next ASK or at DONE. The node is local 0 of `env`,
 * and has been read completely. */
static inline const Test *program_run(const Test *test, Env *env, Bitset *applied, Remembered *remembered) {
    const Node *node = env->locals[0];
    for (;;) {
        const Node *subject = NULL;
        if (test->kind < TEST_STATE && !(subject = subject_of(test, node, env))) {
            test = test->kind == TEST_PRESENT ? test->no : test->otherwise;
            continue;
        }
        /* NOLINTBEGIN(clang-analyzer-core.NullDereference): the kinds that use it have a subject */
        switch (test->kind) {
        case TEST_PRESENT:
            test = test->yes;
            break;
        case TEST_IS:
            test = after_truth(test, subject->type && bitset_has(test->types, subject->type->index));
            break;
        case TEST_SIZE:
            test = after_range(test, subject->bytes.size);
            break;
        case TEST_NUMBER:
            test = shape_is_numeric(subject->shape) ? after_range(test, (uint64_t)subject->number) : test->otherwise;
            break;
        case TEST_COUNT:
            test = node_is_list(subject) && !subject->partial ? after_range(test, list_count(subject)) : test->otherwise;
            break;
        case TEST_EQUAL:
            test = after_truth(test, bytes_equal(subject->bytes, *test->bytes));
            break;
        case TEST_ALIKE:
            test = after_truth(test, bytes_equal_folded(subject->bytes, *test->bytes));
            break;
        case TEST_MATCHES:
            test = after_truth(test, pattern_matches(test->pattern, subject->bytes));
            break;
        case TEST_PREFIX:
            test = after_truth(test, pattern_shortest(test->pattern, subject->bytes) != PATTERN_NO_MATCH);
            break;
        case TEST_STATE:
            test = after_range(test, env->scope->state->index);
            break;
        case TEST_PENDING:
            test = after_range(test, env->scope->pending);
            break;
        case TEST_RECEIVED:
            test = after_range(test, env->scope->received);
            break;
        case TEST_LET:
            test = after_let(test, env, remembered);
            break;
        case TEST_EXPR:
            test = after_expr(test, env);
            break;
        case TEST_HOLDS:
            bitset_add(applied, test->low);
            test = test->yes;
            break;
        case TEST_ASK:
        case TEST_DONE:
            return test;
        default:
            __builtin_unreachable();
        }
        /* NOLINTEND(clang-analyzer-core.NullDereference) */
    }
}
