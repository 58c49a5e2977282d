/* The judge on binary messages that are typed here, and not made by the generator. */
#include "fixture.h"

#define HELLO                                                                                      \
    "cookie!!\x20\x80\x01\0\0\0\0\0\x2e"                                                           \
    "\x02\0\0\x11\x02\x05\x01"                                                                     \
    "aes\x07\x02spare"                                                                             \
    "\0\0\0\x0c"                                                                                   \
    "abcdefgh"

#define ENTER                                                                                      \
    "E\x01\0\x10"                                                                                  \
    "YWxpY2U6b3Blbg=="
#define REPORT                                                                                     \
    "R\x02\0\x1f"                                                                                  \
    "12:north cellar\x02\0\x01\x70\x11\x01\0\x02\0\0\0\0"                                          \
    "\x15\xd6\x94\x8f"

static Bytes with_byte(Bytes bytes, size_t at, size_t value, Arena *arena) {
    uint8_t *copy = arena_clone(arena, bytes.data, bytes.size);
    copy[at] = (uint8_t)value;
    return (Bytes){copy, bytes.size};
}

static void test_a_wrong_length_is_blamed_alone(void **state) {
    (void)state;
    static const struct {
        size_t at;
        const char *rule, *path;
    } fields[] = {
        {16, "header.length", ""},
        {20, "payload.length", "body.content.payloads[0]"},
        {21, "offer.total", "body.content.payloads[0].body"},
        {22, "suite.length", "body.content.payloads[0].body.suites[0]"},
        {27, "suite.length", "body.content.payloads[0].body.suites[1]"},
        {37, "payload.length", "body.content.payloads[1]"},
    };
    Fixture fixture;
    fixture_open(&fixture, "tests/binary/vault.nm");
    Bytes hello = BYTES(HELLO);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        for (size_t value = 0; value <= UINT8_MAX; value++) {
            Judge judge = fixture_judge(&fixture, NULL, 0);
            judge_feed(&judge, SIDE_CLIENT, with_byte(hello, fields[i].at, value, &fixture.arena));
            /* A suite that swallows exactly the next one is, byte for byte, a miscounted offer. */
            if (fields[i].at == 22 && value == 12) {
                assert_string_equal(broken_rules(&judge), "offer.total");
                continue;
            }
            bool right = value == hello.data[fields[i].at];
            if (strcmp(broken_rules(&judge), right ? "" : fields[i].rule) != 0)
                fail_msg("byte %zu as %zu broke '%s'", fields[i].at, value, broken_rules(&judge));
            assert_int_equal(judge_verdict(&judge), right ? VERDICT_VALID : VERDICT_SEMI_VALID);
            ARRAY_EACH (breach, judge.messages.items[0]->breaches)
                assert_string_equal(node_path(breach->node, &fixture.arena), fields[i].path);
        }
    }
    fixture_close(&fixture);
}

static void test_retransmissions_move_nothing(void **state) {
    (void)state;
    Fixture fixture;
    fixture_open(&fixture, "tests/binary/vault.nm");
    Transcript transcript = fixture_conversation(&fixture);
    Judge judge = fixture_judge(&fixture, NULL, 0);
    for (size_t i = 0; i < transcript.count; i++) {
        judge_feed(&judge, transcript.items[i].side, transcript.items[i].bytes);
        for (size_t again = 0; again <= i; again++)
            judge_feed(&judge, transcript.items[again].side, transcript.items[again].bytes);
        assert_int_equal(judge.messages.count, i + 1);
    }
    assert_int_equal(judge_verdict(&judge), VERDICT_VALID);
    assert_true(bitset_is_empty(&judge.broken_by_server));
    assert_string_equal(judge.exchanges.items[0].state->name, "closed");
    fixture_close(&fixture);
}

static void test_examples_are_written_as_typed(void **state) {
    (void)state;
    Fixture fixture;
    fixture_open(&fixture, "tests/binary/meter.nm");
    Transcript transcript = fixture_conversation(&fixture);
    assert_true(bytes_equal(transcript.items[0].bytes, BYTES(ENTER)));
    assert_true(bytes_equal(transcript.items[1].bytes, BYTES("A\x01\0\0")));
    fixture_close(&fixture);
}

static Judge judge_in_pieces(Fixture *fixture, Bytes stream, size_t piece) {
    Judge judge = fixture_judge(fixture, NULL, 0);
    for (size_t at = 0; at < stream.size; at += piece)
        judge_feed(&judge, SIDE_CLIENT, bytes_slice(stream, at, piece));
    return judge;
}

static void test_a_stream_reads_alike_in_any_pieces(void **state) {
    (void)state;
    enum { START = sizeof ENTER - 1 };
    static const struct {
        size_t at, value;
        const char *rules;
    } changes[] = {
        {0, 'E', ""},
        {4, 'Q', "login.user"},
        {START + 7, 'N', "readings.check"},
        {START + 5, '1', "note.width readings.check"},
        {START + 19, 1, "batch.total readings.check"},
        {START + 25, 1, "sample.level readings.check"},
    };
    Fixture fixture;
    fixture_open(&fixture, "tests/binary/meter.nm");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Bytes stream = with_byte(BYTES(ENTER REPORT "L\x03\0"), changes[i].at, changes[i].value,
                                 &fixture.arena);
        for (size_t piece = 1; piece <= stream.size; piece++) {
            Judge judge = judge_in_pieces(&fixture, stream, piece);
            assert_int_equal(judge.client_messages, 3);
            assert_string_equal(broken_rules(&judge), changes[i].rules);
        }
    }
    fixture_close(&fixture);
}

static void test_replies_pair_by_their_key(void **state) {
    (void)state;
    Fixture fixture;
    fixture_open(&fixture, "tests/binary/meter.nm");
    Judge judge = judge_in_pieces(&fixture, BYTES(ENTER), 1);
    judge_feed(&judge, SIDE_SERVER, BYTES("A\x01\0\0"));
    judge_feed(&judge, SIDE_CLIENT, BYTES(REPORT));
    judge_feed(&judge, SIDE_CLIENT, with_byte(BYTES(REPORT), 1, 9, &fixture.arena));
    judge_feed(&judge, SIDE_SERVER,
               BYTES("A\x09\0\x01"
                     "A\x02\0\0"));
    assert_int_equal(judge.messages.items[2]->answer, ANSWER_SUCCESS);
    assert_int_equal(judge.messages.items[3]->answer, ANSWER_FAILURE);
    assert_int_equal(judge.pending.count, 0);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wrong_length_is_blamed_alone),
        cmocka_unit_test(test_retransmissions_move_nothing),
        cmocka_unit_test(test_examples_are_written_as_typed),
        cmocka_unit_test(test_a_stream_reads_alike_in_any_pieces),
        cmocka_unit_test(test_replies_pair_by_their_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
