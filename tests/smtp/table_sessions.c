/* Whole sessions with Postfix, retyped from captures. */
#include "table.h"

#define BANNER SERVER("220 mail.example.com ESMTP Postfix\r\n")
#define OFFERS                                                                                     \
    "250-mail.example.com\r\n250-PIPELINING\r\n250-SIZE 10240000\r\n250-VRFY\r\n250-ETRN\r\n"      \
    "250-STARTTLS\r\n250-ENHANCEDSTATUSCODES\r\n250-8BITMIME\r\n250-DSN\r\n250-SMTPUTF8\r\n"       \
    "250 CHUNKING\r\n"
#define SENDER_OK "250 2.1.0 Ok\r\n"
#define RECIPIENT_OK "250 2.1.5 Ok\r\n"
#define GO_ON "354 End data with <CR><LF>.<CR><LF>\r\n"
#define QUEUED(id) "250 2.0.0 Ok: queued as " id "\r\n"
#define PARTIES "From: alice@example.org\r\nTo: bob@example.com\r\n"
#define LETTER PARTIES "Subject: hello\r\n\r\nhello\r\n\r\n.\r\n"
#define LEAVE(verb) ASK(verb "\r\n", "221 2.0.0 Bye\r\n"), CLIENT_CLOSES, SERVER_CLOSES

/* clang-format off */
static const Row rows[] = {
    VALID(BANNER,
          ASK(HELO, "250 mail.example.com\r\n"),
          ASK(MAIL, SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK("DATA\r\n", GO_ON),
          ASK(LETTER, QUEUED("78DF2A8A222")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK(EHLO, OFFERS),
          ASK(MAIL, SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK("DATA\r\n", GO_ON),
          ASK(LETTER, QUEUED("5296EA8A222")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK(EHLO, OFFERS),
          ASK(MAIL RCPT "RCPT TO:<carol@example.com>\r\nDATA\r\n",
              SENDER_OK RECIPIENT_OK RECIPIENT_OK GO_ON),
          ASK(LETTER, QUEUED("26633A8A235")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK("ehlo client.example.org\r\n", OFFERS),
          ASK("mail FROM:<alice@example.org> size=100\r\n", SENDER_OK),
          ASK("rcpt TO:<bob@example.com>\r\n", RECIPIENT_OK),
          ASK("data\r\n", GO_ON),
          ASK(PARTIES "Subject: one\r\nMessage-ID: <one@example.org>\r\n\r\nhello\r\n.\r\n",
              QUEUED("45470A8A26D")),
          ASK("mail FROM:<> size=145\r\n", SENDER_OK),
          ASK("rcpt TO:<bob@example.com>\r\n", RECIPIENT_OK),
          ASK("rcpt TO:<carol@example.com>\r\n", RECIPIENT_OK),
          ASK("data\r\n", GO_ON),
          ASK(PARTIES "Subject: two\r\nMessage-ID: <two@example.org>\r\n\r\n"
              "first line\r\n..\r\n..leading dot\r\n...two dots\r\nlast line\r\n.\r\n",
              QUEUED("47496A8A26D")),
          LEAVE("quit")),
};
/* clang-format on */

const Table sessions_table = {rows, COUNT_OF(rows)};
