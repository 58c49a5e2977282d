#include "spec/program.h"

#include "spec/spec.h"

/* A larger condition stays one test, so that a rule on many types cannot fill the memory. */
enum { HEAVIEST_COMPILED = 64 };

typedef struct {
    const Type *type;
    Arena *arena;
    const Test *ask; /* of the rule at hand */
} Compiler;

typedef struct {
    const Test *yes, *no;
} Exits;

static const Test *emit(const Compiler *compiler, Test test, Exits exits) {
    test.yes = exits.yes;
    test.no = exits.no;
    test.otherwise = compiler->ask;
    return arena_clone(compiler->arena, &test, sizeof test);
}

static bool is_self(const Expr *expr) {
    return expr->kind == EXPR_LOCAL && expr->index == 0;
}

static bool find_subject(const Compiler *compiler, const Expr *expr, Test *test) {
    if (expr->kind == EXPR_FIELD && is_self(expr->left) && !compiler->type->alias)
        test->subject = compiler->type->slots[expr->index];
    else if (expr->kind == EXPR_MESSAGE || expr->kind == EXPR_REQUEST)
        test->subject = expr->kind == EXPR_MESSAGE ? SUBJECT_MESSAGE : SUBJECT_REQUEST;
    else
        test->subject = is_self(expr) ? SUBJECT_SELF : NO_SLOT;
    return test->subject != NO_SLOT;
}

/* Makes `test` one of the number that `expr` gives. */
static bool find_measure(const Compiler *compiler, const Expr *expr, Test *test) {
    static const struct {
        ExprKind expr;
        TestKind test;
    } counters[] = {{EXPR_STATE, TEST_STATE}, {EXPR_PENDING, TEST_PENDING}, {EXPR_RECEIVED, TEST_RECEIVED}};
    *test = (Test){.kind = TEST_NUMBER, .subject = SUBJECT_SELF, .expr = expr};
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (expr->kind == counters[i].expr)
            test->kind = counters[i].test;
    if (expr->kind == EXPR_LET && is_self(expr->left))
        test->kind = TEST_LET;
    if (test->kind != TEST_NUMBER)
        return true;
    if (expr->kind != EXPR_SIZE && (expr->kind != EXPR_COUNT || expr->right))
        return find_subject(compiler, expr, test);
    test->kind = expr->kind == EXPR_SIZE ? TEST_SIZE : TEST_COUNT;
    return find_subject(compiler, expr->left, test);
}

static const Test *emit_range(const Compiler *compiler, Test test, int64_t low, int64_t high, Exits exits) {
    test.low = (uint64_t)low;
    test.width = (uint64_t)high - (uint64_t)low;
    return emit(compiler, test, exits);
}

static const Test *compile_comparison(const Compiler *compiler, const Expr *expr, Exits exits) {
    Test test = {.kind = TEST_EQUAL, .bytes = &expr->right->bytes};
    ExprKind kind = expr->kind;
    if (kind == EXPR_UNEQUAL || kind == EXPR_LESS || kind == EXPR_GREATER)
        exits = (Exits){exits.no, exits.yes};
    if (expr->right->kind == EXPR_BYTES && find_subject(compiler, expr->left, &test))
        return emit(compiler, test, exits);
    if (expr->right->kind != EXPR_NUMBER || !find_measure(compiler, expr->left, &test))
        return NULL;
    int64_t limit = expr->right->number;
    return emit_range(compiler, test, kind == EXPR_AT_MOST || kind == EXPR_GREATER ? INT64_MIN : limit,
                      kind == EXPR_AT_LEAST || kind == EXPR_LESS ? INT64_MAX : limit, exits);
}

static const Test *compile_membership(const Compiler *compiler, const Expr *in, Exits exits) {
    Test test;
    if (!find_measure(compiler, in->left, &test))
        return NULL;
    for (size_t i = in->arguments.count; i-- > 1;) {
        const Expr *member = in->arguments.items[i];
        const Expr *low = member->kind == EXPR_RANGE ? member->left : member;
        const Expr *high = member->kind == EXPR_RANGE ? member->right : member;
        if (low->kind != EXPR_NUMBER || high->kind != EXPR_NUMBER || low->number > high->number)
            return NULL;
        exits.no = emit_range(compiler, test, low->number, high->number, exits);
    }
    return exits.no;
}

static const Test *compile_call(const Compiler *compiler, const Expr *call, Exits exits) {
    Test test = {.kind = TEST_PREFIX, .pattern = call->pattern};
    if (call->kind == EXPR_PRESENT)
        test = (Test){.kind = TEST_PRESENT};
    else if (call->kind == EXPR_IS)
        test = (Test){.kind = TEST_IS, .types = call->types};
    else if (call->kind == EXPR_ALIKE && call->right->kind == EXPR_BYTES)
        test = (Test){.kind = TEST_ALIKE, .bytes = &call->right->bytes};
    else if (call->kind == EXPR_MATCHES)
        test.kind = TEST_MATCHES;
    else if (call->kind != EXPR_STARTS && call->kind != EXPR_CONTAINS)
        return NULL;
    return find_subject(compiler, call->left, &test) ? emit(compiler, test, exits) : NULL;
}

static const Test *compile(const Compiler *compiler, const Expr *expr, Exits exits);

static const Test *compile_by_form(const Compiler *compiler, const Expr *expr, Exits exits) {
    switch (expr->kind) {
    case EXPR_BOOLEAN:
        return expr->number ? exits.yes : exits.no;
    case EXPR_NOT:
        return compile(compiler, expr->left, (Exits){exits.no, exits.yes});
    case EXPR_AND:
        return compile(compiler, expr->left, (Exits){compile(compiler, expr->right, exits), exits.no});
    case EXPR_OR:
        return compile(compiler, expr->left, (Exits){exits.yes, compile(compiler, expr->right, exits)});
    case EXPR_IF:
        return compile(compiler, expr->left, (Exits){compile(compiler, expr->right, exits),
                                                     compile(compiler, expr->arguments.items[2], exits)});
    case EXPR_EQUAL ... EXPR_AT_LEAST:
        return compile_comparison(compiler, expr, exits);
    case EXPR_IN:
        return compile_membership(compiler, expr, exits);
    default:
        return compile_call(compiler, expr, exits);
    }
}

static const Test *compile(const Compiler *compiler, const Expr *expr, Exits exits) {
    const Test *test = expr->weight <= HEAVIEST_COMPILED ? compile_by_form(compiler, expr, exits) : NULL;
    return test ? test : emit(compiler, (Test){.kind = TEST_EXPR, .subject = SUBJECT_SELF, .expr = expr}, exits);
}

const Test *program_compile(const Type *type, Side side, Arena *arena) {
    const Rules *rules = &type->rules[side];
    if (rules->count == 0)
        return NULL;
    Compiler compiler = {.type = type, .arena = arena};
    const Test *next = emit(&compiler, (Test){.kind = TEST_DONE, .subject = SUBJECT_SELF}, (Exits){0});
    for (size_t i = rules->count; i-- > 0;) {
        const Rule *rule = rules->items[i];
        Test end = {.kind = TEST_ASK, .subject = SUBJECT_SELF, .low = rule->index, .rule = rule};
        compiler.ask = emit(&compiler, end, (Exits){next, next});
        end.kind = TEST_HOLDS;
        const Test *target = compile(&compiler, rule->target, (Exits){emit(&compiler, end, (Exits){next, next}), compiler.ask});
        next = rule->guard ? compile(&compiler, rule->guard, (Exits){target, next}) : target;
    }
    return next;
}
