/* The order of commands, waiting for replies, and pipelining. */
#include "table.h"

#define NO "550 no\r\n"
#define OUT_OF_ORDER "503 out of order\r\n"
#define PIPELINING OFFERED("PIPELINING")

static const Row rows[] = {
    /* Before a transaction */
    VALID(CONNECTED, BYE),
    VALID(CONNECTED, ASK("NOOP\r\n", OK), ASK("RSET\r\n", OK), ASK("VRFY bob\r\n", NO), BYE),
    VALID(CONNECTED, ASK(EHLO, "500 what?\r\n"), ASK(HELO, OK), ASK(MAIL, OK), BYE),
    BREAKS("order.greeting", CONNECTED, ASK(MAIL, OUT_OF_ORDER), BYE),
    BREAKS("order.greeting", CONNECTED, ASK(EHLO, NO), CLIENT(MAIL)),
    BREAKS("order.greeting", CONNECTED, ASK("RSET\r\n", OK), CLIENT(MAIL)),
    BREAKS("order.greeting", SERVER("554 go away\r\n"), CLIENT(MAIL)),

    /* Transactions */
    VALID(HAS_RECIPIENT, ASK("RSET\r\n", OK), ASK(MAIL, OK), BYE),
    VALID(HAS_RECIPIENT, ASK(EHLO, "250 mail.example.com\r\n"), ASK(MAIL, OK), BYE),
    VALID(HAS_RECIPIENT, ASK(EHLO, NO), ASK("NOOP\r\n", OK), ASK(DATA, GO_ON)),
    VALID(HAS_RECIPIENT, ASK(RCPT, NO), ASK(DATA, GO_ON), ASK(TEXT, OK), BYE),
    VALID(READY, ASK(MAIL, "451 later\r\n"), ASK(MAIL, OK), BYE),
    VALID(IN_TEXT, ASK(TEXT, "554 refused\r\n"), ASK(MAIL, OK), BYE),
    BREAKS("order.nested", HAS_SENDER, ASK(MAIL, OUT_OF_ORDER), BYE),
    BREAKS("order.nested", HAS_RECIPIENT, ASK(DATA, "451 later\r\n"), CLIENT(MAIL)),
    BREAKS("order.rcpt", READY, ASK(RCPT, OUT_OF_ORDER), BYE),
    BREAKS("order.rcpt", READY, ASK(MAIL, NO), CLIENT(RCPT)),
    BREAKS("order.rcpt", IN_TEXT, ASK(TEXT, OK), CLIENT(RCPT)),
    BREAKS("order.data.mail", READY, ASK(DATA, OUT_OF_ORDER), BYE),
    BREAKS("order.data.mail", HAS_RECIPIENT, ASK("RSET\r\n", OK), CLIENT(DATA)),
    BREAKS("order.data.rcpt", HAS_SENDER, ASK(DATA, OUT_OF_ORDER), BYE),
    BREAKS("order.data.rcpt", HAS_SENDER, ASK(RCPT, NO), CLIENT(DATA)),
    VALID(HAS_SENDER, REPEAT(100, RCPT, OK), ASK("RSET\r\n", OK), ASK(MAIL, OK),
          REPEAT(2, RCPT, OK)),
    BREAKS("order.recipients", HAS_SENDER, REPEAT(101, RCPT, OK)),

    /* Endings */
    VALID(SERVER("554 go away\r\n"), BYE),
    VALID(READY, ASK(MAIL, "421 mail.example.com closing\r\n"), CLIENT_CLOSES),
    VALID(READY, ASK(MAIL, "421 mail.example.com closing\r\n"), CLIENT("QUIT\r\n"), CLIENT_CLOSES),
    VALID(HAS_SENDER, SERVER_CLOSES, CLIENT_CLOSES),
    BREAKS("order.quit.last", READY, ASK("QUIT\r\n", "221 bye\r\n"), CLIENT("NOOP\r\n")),
    BREAKS("order.quit.missing", IN_TEXT, ASK(TEXT, OK), CLIENT_CLOSES),
    BREAKS("order.quit.missing", SERVER("554 go away\r\n"), CLIENT_CLOSES),

    /* A 221 does not accept MAIL. */
    BREAKS("order.rcpt", READY, ASK(MAIL, "221 bye\r\n"), CLIENT(RCPT)),

    /* An unexpected success suspends the rules on order, and only those. */
    BREAKS_SEVERAL("order.greeting order.data.mail", CONNECTED, ASK(MAIL, OUT_OF_ORDER),
                   CLIENT(DATA)),
    BREAKS("order.greeting", CONNECTED, ASK(MAIL, OK), ASK(DATA, OUT_OF_ORDER), ASK(MAIL, OK),
           CLIENT_CLOSES),
    BREAKS("order.rcpt", READY, ASK(RCPT, OK), ASK(DATA, GO_ON), ASK(TEXT, OK), BYE),
    BREAKS_SEVERAL("path.null order.greeting", CONNECTED, ASK(MAIL, OK), CLIENT("RCPT TO:<>\r\n")),

    /* Waiting */
    BREAKS("wait.greeting", CLIENT(EHLO), CONNECTED, SERVER("250 mail.example.com\r\n"), BYE),
    BREAKS("wait.greeting", SERVER("220-mail.example.com\r\n"), CLIENT(EHLO), SERVER("220 hi\r\n")),
    BREAKS("wait.reply", READY, ASK(MAIL RCPT, OK OK), BYE),
    BREAKS("wait.reply", CONNECTED, CLIENT(EHLO MAIL)),
    BREAKS("wait.reply", PIPELINING, ASK(HELO, OK), CLIENT(MAIL RCPT)),
    BREAKS("wait.text", HAS_RECIPIENT, ASK(DATA TEXT, GO_ON OK), BYE),
    BREAKS("wait.text", PIPELINING, CLIENT(MAIL RCPT DATA TEXT)),

    /* Pipelined commands are judged as if those before them succeed. */
    VALID(PIPELINING, ASK(MAIL RCPT RCPT DATA, OK OK OK GO_ON),
          ASK(TEXT "QUIT\r\n", OK "221 bye\r\n"), CLIENT_CLOSES),
    VALID(PIPELINING, ASK(MAIL RCPT RCPT DATA, OK NO OK GO_ON), ASK(TEXT, OK), BYE),
    VALID(PIPELINING, ASK(MAIL RCPT DATA, OK NO "554 no recipients\r\n"), BYE),
    VALID(PIPELINING, ASK(MAIL RCPT DATA, NO OUT_OF_ORDER OUT_OF_ORDER), ASK(MAIL, OK), BYE),
    BREAKS("order.nested", PIPELINING, CLIENT(MAIL MAIL)),
    BREAKS("order.data.rcpt", PIPELINING, CLIENT(MAIL DATA)),
    /* Once a failure has arrived, the client must heed it. */
    BREAKS("order.rcpt", PIPELINING, ASK(MAIL RCPT, NO OUT_OF_ORDER), CLIENT(RCPT)),
    BREAKS("order.data.rcpt", PIPELINING, ASK(MAIL RCPT, OK NO), CLIENT(DATA)),
};

const Table order_table = {rows, COUNT_OF(rows)};
