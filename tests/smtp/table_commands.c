/* Command lines, verbs, plain arguments and ESMTP parameters. */
#include "table.h"

#define SIZED(parameters) OFFERED("SIZE"), CLIENT("MAIL FROM:<>" parameters "\r\n")

static const Row rows[] = {
    /* Lines */
    BREAKS("line.lf", READY, CLIENT("NOOP\n")),
    BREAKS("line.lf", READY, ASK("QUIT\n", "221 bye\r\n"), CLIENT_CLOSES),
    BREAKS("line.unended", READY, CLIENT("NOOP"), CLIENT_CLOSES),
    BREAKS("line.cr", COMMAND("NOOP one\rtwo")),
    BREAKS("line.cr", FROM("<al\rice@example.org>")),
    BREAKS("line.ascii", FROM("<ren\xc3\xa9@example.org>")),
    BREAKS("line.ascii", HELLO("\xff.example.org")),
    VALID(COMMAND("NOOP " A500 "aaaaa")),
    BREAKS("line.size", COMMAND("NOOP " A500 "aaaaaa")),
    BREAKS("line.padding", COMMAND("RSET ")),
    BREAKS("line.padding", COMMAND("NOOP ")),
    BREAKS("line.padding", FROM("<alice@example.org>\t")),
    BREAKS_SEVERAL("line.lf line.ascii", READY, CLIENT("NOOP \x80\n")),

    /* Verbs */
    VALID(COMMAND("nOoP")),
    VALID(COMMAND("mail from:<alice@example.org>")),
    VALID(COMMAND("XPRIVATE any thing")),
    VALID(COMMAND("x-link2state")),
    VALID(OFFERED("etrn"), CLIENT("ETRN example.org\r\n")),
    BREAKS("verb.missing", COMMAND("")),
    BREAKS("verb.indent", COMMAND(" NOOP")),
    BREAKS("verb.letters", COMMAND("NO0P")),
    BREAKS("verb.letters", COMMAND("X\0Y")),
    BREAKS("verb.known", COMMAND("ETRN example.org")),
    BREAKS("verb.known", COMMAND("NOOPS")),
    BREAKS("verb.known", CONNECTED, ASK(EHLO, "250 relay\r\n"), CLIENT("RELAY\r\n")),
    BREAKS("verb.send", COMMAND("SEND FROM:<alice@example.org>")),
    BREAKS("verb.send", COMMAND("SAML FROM:<alice@example.org>")),
    BREAKS("verb.send", READY, ASK("SOML FROM:<>\r\n", OK), ASK(RCPT, OK)),
    BREAKS("verb.turn", COMMAND("TURN")),

    /* Arguments */
    BREAKS("argument.space", COMMAND("EHLO  client.example.org")),
    BREAKS("argument.space", COMMAND("MAIL\tFROM:<>")),
    BREAKS("argument.missing", COMMAND("EHLO")),
    BREAKS("argument.missing", COMMAND("VRFY")),
    BREAKS("argument.missing", FROM("")),
    BREAKS("argument.forbidden", COMMAND("QUIT now")),
    BREAKS("argument.forbidden", HAS_RECIPIENT, CLIENT("DATA 12\r\n")),
    BREAKS("greeting.surplus", HELLO("client.example.org again")),
    BREAKS("greeting.surplus", HELLO("[192.0.2.1] laptop")),
    BREAKS("helo.literal", COMMAND("HELO [192.0.2.1]")),

    /* Strings */
    VALID(COMMAND("HELP")),
    VALID(COMMAND("HELP rcpt")),
    VALID(COMMAND("NOOP \"two words\"")),
    VALID(COMMAND("EXPN staff-list")),
    VALID(COMMAND("VRFY \"Bob Jones\"")),
    VALID(COMMAND("VRFY bob.jones")),
    VALID(COMMAND("VRFY bob@example.com")),
    VALID(COMMAND("VRFY \"bob jones\"@example.com")),
    VALID(COMMAND("VRFY bob@[IPv6:2001:db8::1]")),
    BREAKS("string.single", COMMAND("VRFY Bob Jones")),
    BREAKS("string.single", COMMAND("NOOP \"one\"two")),
    BREAKS("string.characters", COMMAND("HELP a,b")),
    BREAKS("string.characters", COMMAND("NOOP bob@example.com")),
    BREAKS("string.characters", COMMAND("NOOP bob@[192.0.2.1]")),
    BREAKS("string.characters", COMMAND("VRFY bob@@example.com")),
    BREAKS("string.characters", COMMAND("VRFY bob@ex_ample.com")),
    BREAKS("string.characters", COMMAND("VRFY <bob@example.com>")),
    BREAKS("string.characters", COMMAND("EXPN .staff")),

    /* FROM: and TO: */
    BREAKS("mail.keyword", COMMAND("MAIL TO:<alice@example.org>")),
    BREAKS("rcpt.keyword", HAS_SENDER, CLIENT("RCPT FOR:<bob@example.com>\r\n")),
    BREAKS("colon.missing", COMMAND("MAIL FROM<alice@example.org>")),
    BREAKS("colon.missing", COMMAND("MAIL FROM <alice@example.org>")),
    BREAKS("colon.before", COMMAND("MAIL FROM :<alice@example.org>")),
    BREAKS("colon.after", TO(" <bob@example.com>")),

    /* Parameters */
    VALID(SIZED(" size=1")),
    VALID(OFFERED("8BITMIME"), CLIENT("MAIL FROM:<> BODY=7BIT\r\n")),
    VALID(OFFERED("X-9"), CLIENT("MAIL FROM:<> X-9 x-9=!<>~\r\n")),
    VALID(OFFERED("DSN"), ASK(MAIL, OK),
          CLIENT("RCPT TO:<bob@example.com> NOTIFY=DELAY,FAILURE ORCPT=rfc822;b@example.com\r\n")),
    BREAKS("parameter.space", SIZED("SIZE=1")),
    BREAKS("parameter.space", SIZED("  SIZE=1")),
    BREAKS("parameter.keyword", SIZED(" -SIZE=1")),
    BREAKS("parameter.keyword", SIZED(" =1")),
    BREAKS("parameter.value.missing", SIZED(" SIZE=")),
    BREAKS("parameter.value.characters", SIZED(" SIZE=1=2")),
    BREAKS("parameter.value.characters", SIZED(" SIZE=1\x7f")),
    BREAKS("parameter.offered", SIZED(" BODY=7BIT")),
    BREAKS("parameter.offered", OFFERED("SIZE"), ASK(HELO, "250 mail.example.com\r\n"),
           CLIENT("MAIL FROM:<> SIZE=1\r\n")),
};

const Table commands_table = {rows, COUNT_OF(rows)};
