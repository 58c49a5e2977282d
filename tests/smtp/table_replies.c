/* Replies. A valid row here stands for a server that must get no finding. */
#include "table.h"

#define TO_NOOP(reply) READY, ASK("NOOP\r\n", reply)
#define TO_EHLO(reply) CONNECTED, ASK(EHLO, reply)
#define TO_HELO(reply) CONNECTED, ASK(HELO, reply)

static const Row rows[] = {
    /* Form */
    VALID(TO_NOOP("250\r\n")),
    VALID(TO_NOOP("250 \r\n")),
    VALID(TO_NOOP("250-\r\n250- one\ttwo\r\n250-354 three\r\n250\r\n")),
    VALID(TO_NOOP("259 a code of the future\r\n")),
    SERVER_BREAKS("reply.code", TO_NOOP("25 ok\r\n")),
    SERVER_BREAKS("reply.code", TO_NOOP("2500 ok\r\n")),
    SERVER_BREAKS("reply.code", TO_NOOP("ok\r\n")),
    SERVER_BREAKS("reply.code.first", TO_NOOP("150 wait\r\n")),
    SERVER_BREAKS("reply.code.first", TO_NOOP("650 ok\r\n")),
    SERVER_BREAKS("reply.code.second", TO_NOOP("260 ok\r\n")),
    SERVER_BREAKS("reply.code.same", TO_NOOP("250-one\r\n251 two\r\n")),
    SERVER_BREAKS("reply.separator", TO_NOOP("250ok\r\n")),
    SERVER_BREAKS("reply.line.end", TO_NOOP("250 ok\n")),
    VALID(TO_NOOP("250 " A500 "aaaaaa\r\n")),
    SERVER_BREAKS("reply.line.size", TO_NOOP("250 " A500 "aaaaaaa\r\n")),
    SERVER_BREAKS("reply.unfinished", TO_NOOP("250-more\r\n"), SERVER_CLOSES),
    SERVER_BREAKS("reply.text", TO_NOOP("250 caf\xc3\xa9\r\n")),
    SERVER_BREAKS("reply.text", TO_NOOP("250 o\0k\r\n")),
    SERVER_BREAKS("reply.text", TO_NOOP("250 o\rk\r\n")),
    VALID(READY, SERVER("421 mail.example.com closing\r\n"), SERVER_CLOSES, CLIENT_CLOSES),
    SERVER_BREAKS("reply.unasked", TO_NOOP(OK OK)),

    /* Greetings */
    VALID(SERVER("220 [192.0.2.1]\r\n")),
    VALID(SERVER("220-mail.example.com hello\r\n220-\r\n220\r\n")),
    VALID(SERVER("554 5.7.1 (not you)\r\n")),
    SERVER_BREAKS("reply.greeting.name", SERVER("220\r\n")),
    SERVER_BREAKS("reply.greeting.name", SERVER("220 Welcome!\r\n")),

    /* EHLO and HELO */
    VALID(TO_EHLO("250-mail.example.com \a hi\r\n250-auth PLAIN LOGIN\r\n250 8BITMIME\r\n")),
    VALID(TO_EHLO("550-Not you,\r\n550 not today!\r\n")),
    SERVER_BREAKS("reply.ehlo.name", TO_EHLO("250 Hello, client\r\n")),
    SERVER_BREAKS("reply.ehlo.keyword", TO_EHLO("250-mail.example.com\r\n250 AUTH=LOGIN\r\n")),
    SERVER_BREAKS("reply.ehlo.keyword", TO_EHLO("250-mail.example.com\r\n250 \r\n")),
    SERVER_BREAKS("reply.ehlo.refusal", TO_EHLO("553 no\r\n")),
    VALID(TO_HELO("250-mail.example.com\r\n250 Size limits apply\r\n")),
    SERVER_BREAKS("reply.helo.plain", TO_HELO("250-mail.example.com\r\n250 SIZE 1000\r\n")),

    /* Codes that a command calls for */
    SERVER_BREAKS("reply.data", HAS_RECIPIENT, ASK("DATA\r\n", OK)),
    VALID(READY, ASK("XLOGIN\r\n", "334 go on\r\n")),
    SERVER_BREAKS("reply.intermediate", READY, ASK(MAIL, "354 go on\r\n")),
    VALID(READY, ASK("RSET\r\n", "421 mail.example.com closing\r\n")),
    VALID(OFFERED("STARTTLS"), ASK("RSET\r\n", "530 TLS first\r\n")),
    VALID(SERVER("554 go away\r\n"), ASK(EHLO, "503 no\r\n"), ASK("RSET\r\n", "503 no\r\n"), BYE),
    BREAKS("argument.forbidden", READY, ASK("RSET all\r\n", "501 no arguments\r\n")),
    SERVER_BREAKS("reply.rset", CONNECTED, ASK("RSET\r\n", "503 EHLO first\r\n")),
    SERVER_BREAKS("reply.quit", READY, ASK("QUIT\r\n", OK)),
    /* Only a pipelined RCPT can lack its MAIL through no fault of the client. */
    SERVER_BREAKS("reply.rcpt.order", OFFERED("PIPELINING"),
                  ASK(MAIL RCPT, "550 no\r\n501 no\r\n")),
    BREAKS("order.rcpt reply.rcpt.order", READY, ASK(RCPT, "550 no\r\n")),
    BREAKS("order.rcpt", READY, ASK(RCPT, "530 log in first\r\n")),
    VALID(READY, ASK("VRFY bob\r\n", "252 cannot tell\r\n")),
    VALID(READY, ASK("EXPN staff\r\n", "250-Bob <bob@example.com>\r\n250 carol@example.com\r\n")),
    SERVER_BREAKS("reply.mailbox", READY, ASK("VRFY bob\r\n", OK)),
};

const Table replies_table = {rows, COUNT_OF(rows)};
