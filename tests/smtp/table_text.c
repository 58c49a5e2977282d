/* Mail text. */
#include "table.h"

#define HEADER(fields) IN_TEXT, ASK(fields "\r\n\r\nHello.\r\n.\r\n", OK)
#define BODY(lines) IN_TEXT, ASK("Subject: test\r\n\r\n" lines "\r\n.\r\n", OK)
#define CUT_SHORT(ending) IN_TEXT, CLIENT("Subject: test\r\n\r\nHello" ending), CLIENT_CLOSES

/* 65,000 bytes, which leaves 536 of 64 KiB. */
#define LONG_LINES REPEAT(65, A998 "\r\n", "")

static const Row rows[] = {
    /* The ending */
    VALID(IN_TEXT, ASK("Subject: no body\r\n.\r\n", OK), BYE),
    VALID(IN_TEXT, ASK("\r\nNo header.\r\n.\r\n", OK), BYE),
    VALID(BODY("QUIT\r\n\r\n"), BYE),
    BREAKS("text.unended", CUT_SHORT("\r\n")),
    BREAKS("text.unended", CUT_SHORT("")),
    BREAKS("text.end", CUT_SHORT(".\r\n")),
    BREAKS("text.end", CUT_SHORT("\n.\n")),
    BREAKS("text.end", CUT_SHORT("\n.\r\n")),
    BREAKS("text.end", CUT_SHORT("\r\n.\n")),
    BREAKS("text.end", CUT_SHORT("\r.\r")),
    BREAKS("text.empty", IN_TEXT, ASK(".\r\n", OK), BYE),
    BREAKS("text.empty", IN_TEXT, ASK("\r\n.\r\n", OK), BYE),

    /* Sizes */
    VALID(IN_TEXT, LONG_LINES, CLIENT(A500 A10 A10 A10 "aaaa\r\n.\r\n")),
    BREAKS("text.size", IN_TEXT, LONG_LINES, CLIENT(A500 A10 A10 A10 "aaaaa\r\n.\r\n")),
    VALID(OFFERED("SIZE"), ASK(MAIL, OK), ASK(RCPT, OK), ASK("DATA\r\n", "354 go on\r\n"),
          LONG_LINES, CLIENT(A998 "\r\n.\r\n")),
    VALID(BODY(A998)),
    BREAKS("text.line.size", BODY(A998 "a")),
    BREAKS("text.line.size", HEADER("To: " A998)),
    /* The doubled dot does not count. */
    VALID(BODY(".." A500 A250 A60 A60 A60 A60 "aaaaaaa")),
    BREAKS("text.line.size", BODY(".." A998)),

    /* Lines */
    VALID(BODY("..\r\n...\r\n..profile\r\n .")),
    BREAKS("text.dot", BODY(".profile")),
    BREAKS("text.lf", BODY("one\ntwo")),
    BREAKS("text.lf", BODY("one\n.\nMAIL FROM:<>")),
    BREAKS("text.cr", BODY("one\rtwo")),
    BREAKS("text.cr", HEADER("Subject: test\r")),
    BREAKS("text.ascii", BODY("caf\xc3\xa9")),
    VALID(BODY("one\ttwo ~")),
    BREAKS("text.control", BODY("one\0two")),
    BREAKS("text.control", BODY("\f")),

    /* Dates */
    VALID(HEADER("Date: Wed, 1 Jan 2020 12:00:00 +0000")),
    VALID(HEADER("Date: 1 Jan 2020 12:00 +0000\r\nSubject: on\r\n 2 Jan 20 12:00")),
    VALID(BODY("Date: 1 Jan 20 12:00 +0000")),
    BREAKS("text.year", HEADER("Date: Wed, 1 Jan 20 12:00:00 +0000")),
    BREAKS("text.year", HEADER("Subject: test\r\ndate: 1 Jan 120 12:00 +0000")),
    BREAKS("text.year",
           HEADER("Received: from a.example by b.example;\r\n\t1 Jan 20 12:00:00 +0000")),
};

const Table text_table = {rows, COUNT_OF(rows)};
