/* Times the judge on one ordinary mail: six client messages and the seven replies that Postfix
 * gives, each cut into its tree and asked about every rule. Usage: bench-judge SMTP_SPEC [ROUNDS]
 */
#include "judge/judge.h"
#include "base/clock.h"
#include "setup.h"

enum { BATCH = 1000 };

static const char *const conversation[] = {
    "220 mail.example.com ESMTP Postfix\r\n",
    "EHLO client.example.org\r\n",
    ("250-mail.example.com\r\n250-PIPELINING\r\n250-SIZE 10240000\r\n250-VRFY\r\n250-ETRN\r\n"
     "250-STARTTLS\r\n250-ENHANCEDSTATUSCODES\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250 CHUNKING\r\n"),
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

static void judge_once(const Settings *settings, const Bytes *messages, Arena *arena) {
    Judge judge;
    arena_reset(arena);
    judge_start(&judge, settings, NULL, arena);
    for (size_t i = 0; i < COUNT_OF(conversation); i++)
        judge_feed(&judge, i % 2 == 0 ? SIDE_SERVER : SIDE_CLIENT, messages[i]);
    judge_close(&judge, SIDE_CLIENT);
    if (judge_verdict(&judge) != VERDICT_VALID || judge.client_messages != 6 ||
        !bitset_is_empty(&judge.broken_by_server))
        give_up("the conversation did not read as six valid messages");
}

static int compare_times(const void *a, const void *b) {
    return (*(const Nanoseconds *)a > *(const Nanoseconds *)b) -
           (*(const Nanoseconds *)a < *(const Nanoseconds *)b);
}

int main(int argc, char **argv) {
    size_t rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 201;
    if (argc < 2 || rounds == 0)
        give_up("usage: bench-judge SMTP_SPEC [ROUNDS]");
    Arena kept = {0};
    Arena arena = {0};
    Settings settings = load_settings(argv[1], &kept);
    Bytes messages[COUNT_OF(conversation)];
    for (size_t i = 0; i < COUNT_OF(conversation); i++)
        messages[i] = bytes_of(conversation[i]);
    Nanoseconds *times = ARENA_NEW_MANY(&kept, Nanoseconds, rounds);
    for (size_t round = 0; round < rounds; round++) {
        Nanoseconds start = clock_now();
        for (size_t i = 0; i < BATCH; i++)
            judge_once(&settings, messages, &arena);
        times[round] = clock_now() - start;
    }
    qsort(times, rounds, sizeof *times, compare_times);
    size_t middle = rounds / 2;
    printf("{\"microseconds\": %.2f}\n", (double)times[middle] / BATCH / MICROSECOND);
    return 0;
}
