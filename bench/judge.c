/* Times the judge on one ordinary mail of six client messages, each cut into its tree and asked
 * about every rule: the client's side alone, then with Postfix's seven replies after HELO, and
 * after EHLO, whose reply has ten lines. Usage: bench-judge SMTP_SPEC [ROUNDS] */
#include "judge/judge.h"
#include "base/clock.h"
#include "setup.h"

enum { BATCH = 200 };

/* The server speaks first, and the two take turns. */
static const char *const after_helo[] = {
    "220 mail.example.com ESMTP Postfix\r\n",
    "HELO client.example.org\r\n",
    "250 mail.example.com\r\n",
    "MAIL FROM:<alice@example.org>\r\n",
    "250 2.1.0 Ok\r\n",
    "RCPT TO:<bob@example.com>\r\n",
    "250 2.1.5 Ok\r\n",
    "DATA\r\n",
    "354 End data with <CR><LF>.<CR><LF>\r\n",
    "From: alice@example.org\r\nTo: bob@example.com\r\nSubject: hello\r\n\r\nA test.\r\n.\r\n",
    "250 2.0.0 Ok: queued as 78DF2A8A222\r\n",
    "QUIT\r\n",
    "221 2.0.0 Bye\r\n",
};

typedef struct {
    Bytes messages[COUNT_OF(after_helo)];
    bool with_replies;
} Conversation;

static void judge_once(const Settings *settings, const Conversation *conversation, Arena *arena) {
    Judge judge;
    arena_reset(arena);
    judge_start(&judge, settings, NULL, arena);
    for (size_t i = 0; i < COUNT_OF(conversation->messages); i++) {
        Side side = i % 2 == 0 ? SIDE_SERVER : SIDE_CLIENT;
        if (side == SIDE_CLIENT || conversation->with_replies)
            judge_feed(&judge, side, conversation->messages[i]);
        else
            judge_assume(&judge, ANSWER_SUCCESS);
    }
    judge_close(&judge, SIDE_CLIENT);
    if (judge_verdict(&judge) != VERDICT_VALID || judge.client_messages != 6 ||
        !bitset_is_empty(&judge.broken_by_server))
        give_up("the conversation did not read as six valid messages");
}

static int compare_times(const void *a, const void *b) {
    return (*(const Nanoseconds *)a > *(const Nanoseconds *)b) -
           (*(const Nanoseconds *)a < *(const Nanoseconds *)b);
}

/* Another guest on the same core can halve the speed for seconds on end, so the best batch is shown
 * beside the median. */
static void measure(const char *name, const Settings *settings, const Conversation *conversation,
                    size_t rounds) {
    Arena kept = {0};
    Arena arena = {0};
    Nanoseconds *times = ARENA_NEW_MANY(&kept, Nanoseconds, rounds);
    for (size_t round = 0; round < rounds; round++) {
        Nanoseconds start = clock_now();
        for (size_t i = 0; i < BATCH; i++)
            judge_once(settings, conversation, &arena);
        times[round] = clock_now() - start;
    }
    qsort(times, rounds, sizeof *times, compare_times);
    Nanoseconds median = times[rounds / 2];
    printf("{\"conversation\": \"%s\", \"median\": %.1f, \"best\": %.1f}\n", name,
           (double)median / BATCH / MICROSECOND, (double)times[0] / BATCH / MICROSECOND);
    arena_free(&kept);
    arena_free(&arena);
}

int main(int argc, char **argv) {
    size_t rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 1001;
    if (argc < 2 || rounds == 0)
        give_up("usage: bench-judge SMTP_SPEC [ROUNDS]");
    Arena kept = {0};
    Settings settings = load_settings(argv[1], &kept);
    Conversation conversation = {0};
    for (size_t i = 0; i < COUNT_OF(after_helo); i++)
        conversation.messages[i] = bytes_of(after_helo[i]);
    measure("client only", &settings, &conversation, rounds);
    conversation.with_replies = true;
    measure("with replies, HELO", &settings, &conversation, rounds);
    conversation.messages[1] = BYTES("EHLO client.example.org\r\n");
    conversation.messages[2] =
        BYTES("250-mail.example.com\r\n250-PIPELINING\r\n250-SIZE 10240000\r\n"
              "250-VRFY\r\n250-ETRN\r\n250-STARTTLS\r\n250-ENHANCEDSTATUSCODES\r\n"
              "250-8BITMIME\r\n250-SMTPUTF8\r\n250 CHUNKING\r\n");
    measure("with replies, EHLO", &settings, &conversation, rounds);
    return 0;
}
