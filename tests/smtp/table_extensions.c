/* PIPELINING, SIZE, 8BITMIME, SMTPUTF8, CHUNKING and STARTTLS. */
#include "table.h"

#define NO "550 no\r\n"
#define WITH(parameters) "MAIL FROM:<alice@example.org> " parameters "\r\n"
#define DECLARES(offer, parameters) OFFERED(offer), CLIENT(WITH(parameters))
#define ADDRESSED(offers, mail) offers, ASK(mail, OK), ASK(RCPT, OK)
#define SENDS(offers, mail, text)                                                                  \
    offers, ASK(mail, OK), ASK(RCPT, OK), ASK(DATA, GO_ON), CLIENT(text)

#define PIPELINING OFFERED("PIPELINING")
#define INTERNATIONAL OFFERS("250-8BITMIME\r\n", "SMTPUTF8")
#define WIDE_FROM(path) INTERNATIONAL, CLIENT("MAIL FROM:" path " SMTPUTF8\r\n")
#define WIDE_TO(path) INTERNATIONAL, ASK(WITH("SMTPUTF8"), OK), CLIENT("RCPT TO:" path "\r\n")
#define E "\xc3\xa9"
#define E10 E E E E E E E E E E
#define CHUNKING ADDRESSED(OFFERED("CHUNKING"), MAIL)
#define PIPELINED_CHUNKS OFFERS("250-PIPELINING\r\n", "CHUNKING")
#define BINARY OFFERS("250-BINARYMIME\r\n", "CHUNKING")
#define CHUNK "BDAT 5\r\nHello"
#define LAST_CHUNK "BDAT 2 LAST\r\n\r\n"
#define STARTTLS ASK("STARTTLS\r\n", "220 go on\r\n")

static const Row rows[] = {
    /* PIPELINING */
    VALID(PIPELINING, ASK("RSET\r\n" MAIL RCPT "NOOP\r\n", OK OK OK OK)),
    VALID(ADDRESSED(PIPELINING, MAIL), ASK(DATA, GO_ON), CLIENT(TEXT "RSET\r\n" MAIL RCPT DATA)),
    VALID(PIPELINING, ASK(MAIL RCPT DATA, OK NO GO_ON), ASK(".\r\n", "554 no recipient\r\n"), BYE),
    BREAKS("text.empty", SENDS(PIPELINING, MAIL, ".\r\n")),
    BREAKS("pipelining.last", PIPELINING, CLIENT("NOOP\r\n" MAIL)),
    BREAKS("pipelining.last", PIPELINING, CLIENT(EHLO MAIL)),
    BREAKS("pipelining.last", PIPELINING, CLIENT("VRFY bob\r\nQUIT\r\n")),
    BREAKS("wait.reply", READY, CLIENT("NOOP\r\n" MAIL)),

    /* Parameters and verbs of other extensions */
    VALID(OFFERED("DSN"), ASK(WITH("RET=HDRS ENVID=QQ314159"), OK),
          ASK("RCPT TO:<bob@example.com> NOTIFY=SUCCESS,FAILURE ORCPT=rfc822;bob@example.com\r\n",
              OK)),
    VALID(OFFERED("DSN"), ASK(MAIL, OK), CLIENT("RCPT TO:<bob@example.com> ORCPT=x;" A500 "\r\n")),
    VALID(OFFERED("ETRN"), ASK("ETRN example.org\r\n", OK)),
    BREAKS("parameter.command", DECLARES("DSN", "NOTIFY=NEVER")),
    BREAKS("parameter.command", OFFERED("SIZE"), ASK(MAIL, OK),
           CLIENT("RCPT TO:<bob@example.com> SIZE=1\r\n")),

    /* SIZE */
    VALID(DECLARES("SIZE 1000", "SIZE=1000")),
    VALID(DECLARES("SIZE 0", "SIZE=99999999999999999999")),
    VALID(OFFERED("SIZE 1000"), ASK(EHLO, "250-mail.example.com\r\n250 SIZE\r\n"),
          CLIENT(WITH("SIZE=1001"))),
    BREAKS("size.value", DECLARES("SIZE", "SIZE")),
    BREAKS("size.value", DECLARES("SIZE", "SIZE=-1")),
    BREAKS("size.value", DECLARES("SIZE 1000", "SIZE=100000000000000000000")),
    BREAKS("size.once", DECLARES("SIZE", "SIZE=1 size=1")),
    BREAKS("size.declared", DECLARES("SIZE 1000", "SIZE=1001")),
    BREAKS("size.declared", DECLARES("SIZE 1000", "SIZE=18446744073709551617")),
    VALID(SENDS(OFFERED("SIZE 1000"), MAIL, A998 "\r\n.\r\n")),
    VALID(SENDS(OFFERED("SIZE 4"), MAIL, "..a\r\n.\r\n")),
    VALID(SENDS(OFFERED("SIZE"), WITH("SIZE=1"), TEXT)),
    BREAKS("size.limit", SENDS(OFFERED("SIZE 999"), MAIL, A998 "\r\n.\r\n")),
    VALID(ADDRESSED(OFFERS("250-SIZE 7\r\n", "CHUNKING"), MAIL), ASK(CHUNK, OK),
          ASK(LAST_CHUNK, OK), ASK(MAIL, OK), ASK(RCPT, OK), CLIENT(CHUNK)),
    BREAKS("size.limit", ADDRESSED(OFFERS("250-SIZE 6\r\n", "CHUNKING"), MAIL), ASK(CHUNK, OK),
           CLIENT(LAST_CHUNK)),

    /* 8BITMIME */
    VALID(SENDS(OFFERED("8BITMIME"), WITH("body=8bitmime"), "Subject: a\r\n\r\ncaf\xe9\r\n.\r\n")),
    BREAKS("text.ascii", SENDS(OFFERED("8BITMIME"), MAIL, "\r\ncaf\xe9\r\n.\r\n")),
    BREAKS("text.ascii", SENDS(OFFERED("8BITMIME"), WITH("BODY=7BIT"), "\r\ncaf\xe9\r\n.\r\n")),
    BREAKS("text.ascii", OFFERED("8BITMIME"), ASK(WITH("BODY=8BITMIME"), OK),
           SENDS(ASK("RSET\r\n", OK), MAIL, "\r\ncaf\xe9\r\n.\r\n")),
    BREAKS("body.value", DECLARES("8BITMIME", "BODY=8BIT")),
    BREAKS("body.value", DECLARES("8BITMIME", "BODY")),
    BREAKS("body.once", DECLARES("8BITMIME", "BODY=7BIT BODY=8BITMIME")),

    /* SMTPUTF8 */
    VALID(WIDE_FROM("<ren" E "@" E "cole.example.org>")),
    VALID(WIDE_TO("<\"\xe7\x94\xa8 \xf0\x9f\x93\xa7\"@example.com>")),
    VALID(WIDE_TO("<bob@" E10 E10 E10 E10 ".example.com>")),
    VALID(SENDS(INTERNATIONAL, WITH("SMTPUTF8"), "Subject: " E "\r\n\r\n" E "\r\n.\r\n")),
    VALID(INTERNATIONAL,
          ASK("VRFY ren" E "@example.org SMTPUTF8\r\n", "250 ren" E "@example.org\r\n")),
    BREAKS("label.size", WIDE_TO("<bob@" A63 "a.example.com>")),
    BREAKS("line.ascii", INTERNATIONAL, CLIENT("MAIL FROM:<ren" E "@example.org>\r\n")),
    BREAKS("line.ascii", INTERNATIONAL, ASK(MAIL, OK),
           CLIENT("RCPT TO:<ren" E "@example.com>\r\n")),
    BREAKS("line.ascii", INTERNATIONAL, ASK(WITH("SMTPUTF8"), OK), CLIENT("NOOP " E "\r\n")),
    BREAKS("string.single", COMMAND("VRFY bob SMTPUTF8")),
    BREAKS("parameter.offered", DECLARES("8BITMIME", "SMTPUTF8")),
    BREAKS("utf8.value", INTERNATIONAL, CLIENT(WITH("SMTPUTF8=yes"))),
    BREAKS("utf8.command", WIDE_FROM("<ren\xe9@example.org>")),
    BREAKS("utf8.command", WIDE_TO("<\xc0\xaf@example.com>")),
    BREAKS("utf8.command", WIDE_TO("<\xed\xa0\x80@example.com>")),
    BREAKS("utf8.command", WIDE_TO("<\xf4\x90\x80\x80@example.com>")),
    BREAKS("utf8.place", WIDE_TO("<bob@[192.0.2." E "]>")),
    BREAKS("utf8.undeclared",
           SENDS(INTERNATIONAL, WITH("BODY=8BITMIME"), "Subject: " E "\r\n.\r\n")),
    BREAKS("utf8.header", SENDS(INTERNATIONAL, WITH("SMTPUTF8"), "Subject: \xe9\r\n.\r\n")),
    VALID(WIDE_FROM("<ren" E "@example.org>"), SERVER("250 <ren" E "@example.org> ok\r\n")),
    VALID(WIDE_TO("<ren" E "@example.com>"), SERVER("550 <ren" E "@example.com>: unknown\r\n")),
    SERVER_BREAKS("reply.text", WIDE_TO("<ren" E "@example.com>"), SERVER("550 ren\xe9\r\n")),
    SERVER_BREAKS("reply.text", INTERNATIONAL, ASK(MAIL, "250 ren" E "\r\n")),

    /* CHUNKING */
    VALID(CHUNKING, ASK(CHUNK, OK), ASK("BDAT 0\r\n", OK), ASK("bdat 000 last\r\n", OK), BYE),
    VALID(CHUNKING, ASK("BDAT 10\r\n.\r\nQUIT\r\n\r", OK), ASK("BDAT 1 LAST\r\n\n", OK), BYE),
    VALID(CHUNKING, ASK(CHUNK, OK), ASK("NOOP\r\n", OK), SENDS(ASK("RSET\r\n", OK), MAIL, TEXT)),
    VALID(CHUNKING, SENDS(ASK(LAST_CHUNK, OK), MAIL, TEXT)),
    VALID(CHUNKING, ASK(CHUNK, NO), ASK("RSET\r\n", OK), ASK(MAIL, OK), BYE),
    VALID(ADDRESSED(PIPELINED_CHUNKS, MAIL), ASK(CHUNK CHUNK LAST_CHUNK, NO NO NO), BYE),
    VALID(PIPELINED_CHUNKS, ASK(MAIL RCPT CHUNK LAST_CHUNK, OK NO NO NO), ASK("RSET\r\n", OK), BYE),
    SERVER_BREAKS("reply.unasked", CHUNKING, ASK(CHUNK, NO), ASK("RSET\r\n", NO OK)),
    BREAKS("wait.reply", CHUNKING, CLIENT(CHUNK LAST_CHUNK)),
    BREAKS("chunk.offered", HAS_RECIPIENT, CLIENT(LAST_CHUNK)),
    BREAKS("argument.missing", CHUNKING, CLIENT("BDAT\r\n")),
    BREAKS("line.lf", CHUNKING, CLIENT("BDAT 5\nHello")),
    BREAKS("chunk.size", CHUNKING, CLIENT("BDAT -1\r\n")),
    BREAKS("chunk.size", CHUNKING, CLIENT("BDAT 0x0 LAST\r\n")),
    BREAKS("chunk.marker", CHUNKING, CLIENT("BDAT 0 FINAL\r\n")),
    BREAKS("chunk.marker", CHUNKING, CLIENT("BDAT 0  LAST\r\n")),
    BREAKS("chunk.length", CHUNKING, CLIENT("BDAT 6 LAST\r\nHello"), CLIENT_CLOSES),
    VALID(ADDRESSED(OFFERS("250-8BITMIME\r\n", "CHUNKING"), WITH("BODY=8BITMIME")),
          CLIENT("BDAT 1\r\n\xe9")),
    BREAKS("chunk.ascii", CHUNKING, CLIENT("BDAT 1\r\n\xe9")),
    BREAKS("chunk.binary", CHUNKING, CLIENT("BDAT 3\r\na\nb")),
    BREAKS("chunk.binary", CHUNKING, CLIENT("BDAT 1\r\n\0")),
    BREAKS("chunk.order", OFFERED("CHUNKING"), CLIENT(CHUNK)),
    BREAKS("chunk.order", OFFERED("CHUNKING"), ASK(MAIL, OK), CLIENT(CHUNK)),
    BREAKS("chunk.order", CHUNKING, ASK(CHUNK, NO), CLIENT(LAST_CHUNK)),
    BREAKS("order.nested", CHUNKING, ASK(CHUNK, NO), CLIENT(MAIL)),
    BREAKS("order.nested", CHUNKING, ASK(CHUNK, OK), CLIENT(MAIL)),
    BREAKS("chunk.last", CHUNKING, ASK(LAST_CHUNK, OK), CLIENT(CHUNK)),
    BREAKS("chunk.rcpt", CHUNKING, ASK(CHUNK, OK), CLIENT(RCPT)),
    BREAKS("chunk.data", CHUNKING, ASK(CHUNK, OK), CLIENT(DATA)),

    /* BINARYMIME */
    VALID(ADDRESSED(BINARY, WITH("BODY=BINARYMIME")), ASK(RCPT, OK),
          ASK("BDAT 4 LAST\r\n\0\n\xff\r", OK), BYE),
    BREAKS("binary.offered", DECLARES("8BITMIME", "BODY=BINARYMIME")),
    BREAKS("binary.offered", DECLARES("BINARYMIME", "BODY=BINARYMIME")),
    BREAKS("binary.data", ADDRESSED(BINARY, WITH("BODY=BINARYMIME")), CLIENT(DATA)),

    /* STARTTLS, with what TLS carries shown in plain text */
    VALID(OFFERED("STARTTLS"), STARTTLS, ASK(EHLO, "250 mail.example.com\r\n"), ASK(MAIL, OK), BYE),
    VALID(OFFERED("STARTTLS"), ASK("STARTTLS\r\n", "454 no TLS now\r\n"), ASK(MAIL, OK), BYE),
    BREAKS("order.greeting", OFFERED("STARTTLS"), STARTTLS, CLIENT(MAIL)),
    BREAKS("parameter.offered", OFFERS("250-SIZE\r\n", "STARTTLS"), STARTTLS,
           ASK(HELO, "250 mail.example.com\r\n"), CLIENT(WITH("SIZE=1"))),
    BREAKS("starttls.offered", COMMAND("STARTTLS")),
    BREAKS("starttls.argument", OFFERED("STARTTLS"), CLIENT("STARTTLS now\r\n")),
    BREAKS("starttls.last", OFFERED("STARTTLS"), CLIENT("STARTTLS\r\nNOOP\r\n")),
    BREAKS("starttls.last", OFFERS("250-PIPELINING\r\n", "STARTTLS"), CLIENT("STARTTLS\r\n" EHLO)),
    BREAKS("starttls.again", OFFERED("STARTTLS"), STARTTLS, CLIENT("STARTTLS\r\n")),
    SERVER_BREAKS("reply.starttls", OFFERED("STARTTLS"), STARTTLS,
                  ASK(EHLO, "250-mail.example.com\r\n250 STARTTLS\r\n")),
};

const Table extensions_table = {rows, COUNT_OF(rows)};
