/* Whole sessions. The first four are retyped from captures of Postfix, and the rest are written in
 * the manner of common clients and servers, with what TLS carries shown in plain text. */
#include "table.h"

#define BANNER SERVER("220 mail.example.com ESMTP Postfix\r\n")
#define POSTFIX                                                                                    \
    "250-mail.example.com\r\n250-PIPELINING\r\n250-SIZE 10240000\r\n250-VRFY\r\n250-ETRN\r\n"      \
    "250-STARTTLS\r\n250-ENHANCEDSTATUSCODES\r\n250-8BITMIME\r\n250-DSN\r\n250-SMTPUTF8\r\n"       \
    "250 CHUNKING\r\n"
#define SUBMISSION                                                                                 \
    "250-mail.example.com\r\n250-PIPELINING\r\n250-SIZE 10240000\r\n250-AUTH PLAIN LOGIN\r\n"      \
    "250-8BITMIME\r\n250-DSN\r\n250 SMTPUTF8\r\n"
#define EXCHANGE                                                                                   \
    "250-mail.example.com Hello [192.0.2.1]\r\n250-SIZE 37748736\r\n250-PIPELINING\r\n"            \
    "250-DSN\r\n250-AUTH NTLM LOGIN\r\n250-X-EXPS GSSAPI NTLM\r\n250-8BITMIME\r\n"                 \
    "250-BINARYMIME\r\n250-CHUNKING\r\n250 XRDST\r\n"
#define SECURED(hello)                                                                             \
    ASK(hello, POSTFIX), ASK("STARTTLS\r\n", "220 2.0.0 Ready to start TLS\r\n"),                  \
        ASK(hello, SUBMISSION)
#define LOGGED_IN "235 2.7.0 Authentication successful\r\n"
#define SENDER_OK "250 2.1.0 Ok\r\n"
#define RECIPIENT_OK "250 2.1.5 Ok\r\n"
#define END_WITH "354 End data with <CR><LF>.<CR><LF>\r\n"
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
          ASK("DATA\r\n", END_WITH),
          ASK(LETTER, QUEUED("78DF2A8A222")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK(EHLO, POSTFIX),
          ASK(MAIL, SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK("DATA\r\n", END_WITH),
          ASK(LETTER, QUEUED("5296EA8A222")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK(EHLO, POSTFIX),
          ASK(MAIL RCPT "RCPT TO:<carol@example.com>\r\nDATA\r\n",
              SENDER_OK RECIPIENT_OK RECIPIENT_OK END_WITH),
          ASK(LETTER, QUEUED("26633A8A235")),
          LEAVE("QUIT")),

    VALID(BANNER,
          ASK("ehlo client.example.org\r\n", POSTFIX),
          ASK("mail FROM:<alice@example.org> size=100\r\n", SENDER_OK),
          ASK("rcpt TO:<bob@example.com>\r\n", RECIPIENT_OK),
          ASK("data\r\n", END_WITH),
          ASK(PARTIES "Subject: one\r\nMessage-ID: <one@example.org>\r\n\r\nhello\r\n.\r\n",
              QUEUED("45470A8A26D")),
          ASK("mail FROM:<> size=145\r\n", SENDER_OK),
          ASK("rcpt TO:<bob@example.com>\r\n", RECIPIENT_OK),
          ASK("rcpt TO:<carol@example.com>\r\n", RECIPIENT_OK),
          ASK("data\r\n", END_WITH),
          ASK(PARTIES "Subject: two\r\nMessage-ID: <two@example.org>\r\n\r\n"
              "first line\r\n..\r\n..leading dot\r\n...two dots\r\nlast line\r\n.\r\n",
              QUEUED("47496A8A26D")),
          LEAVE("quit")),

    /* swaks */
    VALID(BANNER,
          ASK(EHLO, SUBMISSION),
          ASK("AUTH LOGIN\r\n", "334 VXNlcm5hbWU6\r\n"),
          ASK("YWxpY2U=\r\n", "334 UGFzc3dvcmQ6\r\n"),
          ASK("c2VjcmV0\r\n", LOGGED_IN),
          ASK(MAIL RCPT DATA, SENDER_OK RECIPIENT_OK END_WITH),
          ASK(LETTER, QUEUED("1")),
          LEAVE("QUIT")),

    /* curl */
    VALID(BANNER,
          SECURED(EHLO),
          ASK("AUTH PLAIN\r\n", "334 \r\n"),
          ASK("AGFsaWNlAHNlY3JldA==\r\n", LOGGED_IN),
          ASK("MAIL FROM:<alice@example.org> AUTH=<alice@example.org> SIZE=75\r\n", SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK(DATA, END_WITH),
          ASK(LETTER, QUEUED("2")),
          LEAVE("QUIT")),

    /* Python's smtplib */
    VALID(BANNER,
          SECURED("ehlo [127.0.1.1]\r\n"),
          ASK("AUTH PLAIN AGFsaWNlAHdyb25n\r\n", "535 5.7.8 Error: authentication failed\r\n"),
          ASK("AUTH LOGIN YWxpY2U=\r\n", "334 UGFzc3dvcmQ6\r\n"),
          ASK("c2VjcmV0\r\n", LOGGED_IN),
          ASK("mail FROM:<ren\xc3\xa9@example.org> size=60 SMTPUTF8 BODY=8BITMIME\r\n", SENDER_OK),
          ASK("rcpt TO:<j\xc3\xb6rg@example.com>\r\n", RECIPIENT_OK),
          ASK("data\r\n", END_WITH),
          ASK("From: ren\xc3\xa9@example.org\r\n\r\n\xe2\x82\xac 5\r\n.\r\n", QUEUED("3")),
          LEAVE("QUIT")),

    /* Thunderbird */
    VALID(BANNER,
          SECURED("EHLO [IPv6:2001:db8::1]\r\n"),
          ASK("AUTH PLAIN AGFsaWNlAHNlY3JldA==\r\n", LOGGED_IN),
          ASK("MAIL FROM:<alice@example.org> BODY=8BITMIME SIZE=80\r\n", SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK(DATA, END_WITH),
          ASK(PARTIES "Content-Transfer-Encoding: 8bit\r\n\r\ncaf\xc3\xa9\r\n.\r\n", QUEUED("4")),
          LEAVE("QUIT")),

    /* Outlook */
    VALID(SERVER("220 mail.example.com Microsoft ESMTP MAIL Service ready\r\n"),
          ASK(EHLO, EXCHANGE),
          ASK("AUTH ntlm\r\n", "334 NTLM supported\r\n"),
          ASK("TlRMTVNTUAABAAAAB4IIog==\r\n", "334 TlRMTVNTUAACAAAAAAAAAA==\r\n"),
          ASK("TlRMTVNTUAADAAAA" A500 A500 "\r\n", LOGGED_IN),
          ASK(MAIL, SENDER_OK),
          ASK(RCPT, RECIPIENT_OK),
          ASK(DATA, END_WITH),
          ASK(LETTER, QUEUED("5")),
          LEAVE("QUIT")),

    /* Postfix */
    VALID(BANNER,
          ASK(EHLO, SUBMISSION),
          ASK("MAIL FROM:<alice@example.org> SIZE=312 BODY=7BIT AUTH=<>\r\n"
              "RCPT TO:<bob@example.com> ORCPT=rfc822;bob@example.com\r\n" DATA,
              SENDER_OK RECIPIENT_OK END_WITH),
          ASK(LETTER "QUIT\r\n", QUEUED("6") "221 2.0.0 Bye\r\n"),
          CLIENT_CLOSES),

    /* Exim, whose first chunk is the header */
    VALID(BANNER,
          ASK(EHLO, POSTFIX),
          ASK("MAIL FROM:<alice@example.org> SIZE=1400\r\n" RCPT "BDAT 48\r\n" PARTIES "\r\n",
              SENDER_OK RECIPIENT_OK "250 2.0.0 Ok: 48 bytes\r\n"),
          ASK("BDAT 7 LAST\r\nhello\r\nQUIT\r\n", QUEUED("7") "221 2.0.0 Bye\r\n"),
          CLIENT_CLOSES),

    /* Gmail */
    VALID(BANNER,
          ASK(EHLO, POSTFIX),
          ASK("MAIL FROM:<alice@example.org> SIZE=55\r\n" RCPT "BDAT 55 LAST\r\n" PARTIES
              "\r\nhello\r\n", SENDER_OK RECIPIENT_OK QUEUED("8")),
          LEAVE("QUIT")),

    /* Exchange */
    VALID(BANNER,
          ASK(EHLO, EXCHANGE),
          ASK("MAIL FROM:<alice@example.org> SIZE=4096 BODY=BINARYMIME RET=FULL\r\n"
              "RCPT TO:<bob@example.com> NOTIFY=FAILURE,DELAY\r\n", SENDER_OK RECIPIENT_OK),
          ASK("BDAT 52\r\n" PARTIES "\r\n\x89\0\n\xff", "250 2.6.0 CHUNK received OK\r\n"),
          ASK("BDAT 0 LAST\r\n", QUEUED("9")),
          ASK("RSET\r\n", "250 2.0.0 Resetting\r\n"),
          LEAVE("QUIT")),
};
/* clang-format on */

const Table sessions_table = {rows, COUNT_OF(rows)};
