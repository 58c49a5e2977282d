/* Conversations and what the judge must say of each. None is made from the spec. A conversation
 * stays open unless a step closes it, so most need no QUIT. */
#pragma once

#include "judge/judge.h"

typedef enum { STEP_TALK, STEP_CLIENT_CLOSES, STEP_SERVER_CLOSES } StepKind;

typedef struct {
    StepKind kind;
    Bytes client, server; /* in that order; either may be empty */
    size_t times;
} Step;

typedef struct {
    const char *file;
    int line;
    Verdict verdict;
    const char *broken; /* the rules of both sides, in the spec's order, with spaces between */
    const Step *steps;
    size_t step_count;
} Row;

typedef struct {
    const Row *rows;
    size_t count;
} Table;

extern const Table addresses_table, auth_table, commands_table, extensions_table, order_table,
    replies_table, sessions_table, text_table;

/* clang-format off */
#define ROW(verdict, broken, ...) \
    {__FILE__, __LINE__, verdict, broken, (const Step[]){__VA_ARGS__}, \
     sizeof((const Step[]){__VA_ARGS__}) / sizeof(Step)}
#define VALID(...)                 ROW(VERDICT_VALID, "", __VA_ARGS__)
#define BREAKS(rule, ...)          ROW(VERDICT_SEMI_VALID, rule, __VA_ARGS__)
#define BREAKS_SEVERAL(rules, ...) ROW(VERDICT_INVALID, rules, __VA_ARGS__)
/* The verdict is on the client, whatever the server does. */
#define SERVER_BREAKS(rule, ...)   ROW(VERDICT_VALID, rule, __VA_ARGS__)

#define LITERAL(text) {(const uint8_t *)(text), sizeof(text) - 1}
#define REPEAT(times, client, server) {STEP_TALK, LITERAL(client), LITERAL(server), times}
#define ASK(client, server) REPEAT(1, client, server)
#define CLIENT(bytes)       ASK(bytes, "")
#define SERVER(bytes)       ASK("", bytes)
#define CLIENT_CLOSES       {.kind = STEP_CLIENT_CLOSES}
#define SERVER_CLOSES       {.kind = STEP_SERVER_CLOSES}

#define OK   "250 ok\r\n"
#define EHLO "EHLO client.example.org\r\n"
#define HELO "HELO client.example.org\r\n"
#define MAIL "MAIL FROM:<alice@example.org>\r\n"
#define RCPT "RCPT TO:<bob@example.com>\r\n"
#define DATA "DATA\r\n"
#define GO_ON "354 go on\r\n"
#define TEXT "Subject: test\r\n\r\nHello.\r\n.\r\n"
#define BYE  ASK("QUIT\r\n", "221 bye\r\n"), CLIENT_CLOSES

/* The steps up to each point of a conversation. */
#define CONNECTED       SERVER("220 mail.example.com ready\r\n")
#define OFFERS(lines, last) CONNECTED, ASK(EHLO, "250-mail.example.com\r\n" lines "250 " last "\r\n")
#define OFFERED(offer)  OFFERS("", offer)
#define READY           CONNECTED, ASK(EHLO, "250 mail.example.com\r\n")
#define HAS_SENDER      READY, ASK(MAIL, OK)
#define HAS_RECIPIENT   HAS_SENDER, ASK(RCPT, OK)
#define IN_TEXT         HAS_RECIPIENT, ASK(DATA, GO_ON)

/* One command, sent where it belongs. */
#define COMMAND(line)   READY, CLIENT(line "\r\n")
#define HELLO(name)     CONNECTED, CLIENT("EHLO " name "\r\n")
#define FROM(path)      READY, CLIENT("MAIL FROM:" path "\r\n")
#define TO(path)        HAS_SENDER, CLIENT("RCPT TO:" path "\r\n")

/* Runs of letters, named by their length. */
#define A10  "aaaaaaaaaa"
#define A50  A10 A10 A10 A10 A10
#define A60  A50 A10
#define A63  A60 "aaa"
#define A250 A50 A50 A50 A50 A50
#define A500 A250 A250
#define A998 A500 A250 A60 A60 A60 A60 "aaaaaaaa"
/* clang-format on */
