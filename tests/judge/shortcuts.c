/* The judge's two shortcuts, compiled rules and the memo, change no verdict on any case. */
#include "base/file.h"
#include "generate/rehearse.h"
#include "generate/suite.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Arena arena;
    Spec *spec;
    Settings settings;
    Suite suite;
} Fixture;

static int build_suite(void **state) {
    static Fixture fixture;
    Error error;
    Bytes text;
    *state = &fixture;
    if (!file_read(SMTP_SPEC, MAX_SPEC_SIZE, &fixture.arena, &text, &error))
        return -1;
    fixture.spec = spec_parse(SMTP_SPEC, text, &error);
    if (!fixture.spec)
        return -1;
    fixture.settings = settings_of(fixture.spec, &fixture.arena);
    return suite_build(&fixture.suite, &fixture.settings, &(SuiteOptions){.plan.depth = 1}, &error)
               ? 0
               : -1;
}

static int free_suite(void **state) {
    Fixture *fixture = *state;
    suite_free(&fixture->suite);
    spec_free(fixture->spec);
    arena_free(&fixture->arena);
    return 0;
}

static Session play(const Fixture *fixture, const Case *subject, Memo *memo, Arena *arena) {
    Session session;
    session_start(&session, subject, &fixture->settings, (Random){0}, arena);
    session.judge.memo = memo;
    assert_int_equal(rehearse(&session, REHEARSE_TO_END, NULL), TURN_DONE);
    return session;
}

static void the_memo_changes_no_verdict(void **state) {
    const Fixture *fixture = *state;
    Arena arena = {0};
    Memo memo = {0};
    for (size_t i = 0; i < fixture->suite.entries.count; i++) {
        arena_reset(&arena);
        Case subject = suite_case(&fixture->suite, i, &arena);
        Judge plain = play(fixture, &subject, NULL, &arena).judge;
        Judge quick = play(fixture, &subject, &memo, &arena).judge;
        assert_int_equal(quick.messages.count, plain.messages.count);
        assert_int_equal(judge_verdict(&quick), judge_verdict(&plain));
        assert_memory_equal(&quick.broken, &plain.broken, sizeof(Bitset));
        assert_memory_equal(&quick.applied, &plain.applied, sizeof(Bitset));
        assert_memory_equal(&quick.met, &plain.met, sizeof(Bitset));
        assert_memory_equal(&quick.broken_by_server, &plain.broken_by_server, sizeof(Bitset));
    }
    assert_true(memo.node_count > 0);
    memo_free(&memo);
    arena_free(&arena);
}

static void ask_by_expression(const Node *node, Side side, Env *env, Bitset *applied,
                              Bitset *broken) {
    for (size_t i = 0; i < node->count; i++)
        if (node->children[i])
            ask_by_expression(node->children[i], side, env, applied, broken);
    for (size_t i = 0; node->type && i < node->type->rules[side].count; i++) {
        const Rule *rule = node->type->rules[side].items[i];
        Truth truth = rule_ask(rule, node, env);
        if (truth >= TRUTH_FALSE)
            bitset_add(applied, rule->index);
        if (truth == TRUTH_FALSE)
            bitset_add(broken, rule->index);
    }
}

static void compare_on_message(const Judge *judge, const Message *message, size_t turn) {
    Scope scope = judge_reply_scope(judge, 0, message->request);
    scope.state = message->state;
    scope.pending = turn % 2;
    scope.received = turn % 3;
    Env env = {.scope = &scope, .arena = judge->arena, .message = message->root};
    Bitset applied = {0};
    Bitset broken = {0};
    ask_by_expression(message->root, message->side, &env, &applied, &broken);
    Ruling ruling = {0};
    rules_judge(message->root, message->side, false, &env, &ruling);
    assert_memory_equal(&ruling.applied, &applied, sizeof applied);
    assert_int_equal(ruling.breaches.count == 0, bitset_is_empty(&broken));
    ARRAY_EACH (breach, ruling.breaches)
        bitset_remove(&broken, breach->rule->index);
    BITSET_EACH (index, &broken) {
        const Rule *yielded = judge->spec->rules.items[index];
        assert_true(yielded->yields_any || yielded->yields.count > 0);
    }
}

static void compiled_rules_agree_with_their_expressions(void **state) {
    const Fixture *fixture = *state;
    Arena arena = {0};
    for (size_t i = 0; i < fixture->suite.entries.count; i++) {
        arena_reset(&arena);
        Case subject = suite_case(&fixture->suite, i, &arena);
        Judge judge = play(fixture, &subject, NULL, &arena).judge;
        ARRAY_EACH (message, judge.messages)
            compare_on_message(&judge, *message, i);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_memo_changes_no_verdict),
        cmocka_unit_test(compiled_rules_agree_with_their_expressions),
    };
    return cmocka_run_group_tests(tests, build_suite, free_suite);
}
