/* AUTH, and its mechanisms. */
#include "table.h"

#define AUTH OFFERED("AUTH PLAIN LOGIN CRAM-MD5")
#define WELCOME "235 2.7.0 welcome\r\n"
#define GO "334 \r\n"
#define PLAIN(response) AUTH, CLIENT("AUTH PLAIN " response "\r\n")
#define NAME(response) AUTH, ASK("AUTH LOGIN\r\n", "334 VXNlcm5hbWU6\r\n"), CLIENT(response "\r\n")
#define SUBMITTER(value) AUTH, CLIENT("MAIL FROM:<> AUTH" value "\r\n")

#define CREDENTIALS "AGFsaWNlAHNlY3JldA==" /* NUL alice NUL secret */
#define LOG_IN ASK("AUTH PLAIN " CREDENTIALS "\r\n", WELCOME)
#define A1000 A500 A500
#define A4096 A1000 A1000 A1000 A1000 A60 A10 A10 A10 "aaaaaa"
#define A_THIRTY "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh" /* thirty of the letter a */
#define A_NINETY A_THIRTY A_THIRTY A_THIRTY

static const Row rows[] = {
    /* Whole exchanges */
    VALID(AUTH, LOG_IN, ASK(MAIL, OK), BYE),
    VALID(AUTH, ASK("auth plain\r\n", GO), ASK(CREDENTIALS "\r\n", WELCOME), ASK(MAIL, OK), BYE),
    VALID(NAME("YWxpY2U="), SERVER("334 UGFzc3dvcmQ6\r\n"), ASK("c2VjcmV0\r\n", WELCOME), BYE),
    VALID(NAME("YWxpY2U="), SERVER(GO), ASK("c2VjcmV0\r\n", "535 wrong\r\n"), LOG_IN, BYE),
    VALID(NAME("*"), SERVER("501 cancelled\r\n"), ASK(MAIL, OK), BYE),
    VALID(NAME("QUIT"), SERVER(GO), ASK("\r\n", "454 later\r\n"), BYE),
    VALID(AUTH, ASK("AUTH CRAM-MD5\r\n", "334 PDEuMkBleGFtcGxlLmNvbT4=\r\n"),
          ASK("YWxpY2UgMDEyMw==\r\n", WELCOME), BYE),
    VALID(OFFERED("AUTH EXTERNAL"), ASK("AUTH EXTERNAL =\r\n", WELCOME), BYE),
    VALID(OFFERED("AUTH XOAUTH2"), ASK("AUTH XOAUTH2 dXNlcj1hbGljZQ==\r\n", "334 e30=\r\n"),
          ASK("\r\n", "535-5.7.8 not\r\n535 5.7.8 accepted\r\n"), BYE),
    VALID(OFFERED("AUTH GSSAPI"), ASK("AUTH GSSAPI\r\n", "334 GSSAPI supported\r\n"),
          ASK(A4096 "\r\n", "334 " A1000 "\r\n"), ASK("\r\n", "334 BQQF\r\n"),
          ASK("BQQE\r\n", WELCOME), BYE),

    /* Offers. The draft's form counts as one, though it breaks the grammar of the reply. */
    SERVER_BREAKS("reply.ehlo.keyword", OFFERED("AUTH=LOGIN PLAIN"), LOG_IN),
    SERVER_BREAKS("reply.ehlo.keyword", OFFERS("250-AUTH NTLM\r\n", "AUTH=LOGIN"),
                  CLIENT("AUTH LOGIN\r\n")),
    BREAKS("auth.offered", COMMAND("AUTH LOGIN")),
    BREAKS("auth.offered", AUTH, ASK(HELO, "250 mail.example.com\r\n"), CLIENT("AUTH LOGIN\r\n")),
    BREAKS("auth.mechanism.offered", AUTH, CLIENT("AUTH NTLM\r\n")),
    BREAKS("auth.mechanism.offered", AUTH, CLIENT("AUTH CRAM\r\n")),

    /* Order */
    BREAKS("auth.again", AUTH, LOG_IN, CLIENT("AUTH LOGIN\r\n")),
    BREAKS("auth.again", AUTH, LOG_IN, ASK("RSET\r\n", OK), CLIENT("AUTH LOGIN\r\n")),
    VALID(OFFERS("250-AUTH PLAIN\r\n", "STARTTLS"), LOG_IN, ASK("STARTTLS\r\n", "220 go on\r\n"),
          ASK(EHLO, "250-mail.example.com\r\n250 AUTH PLAIN\r\n"), LOG_IN),
    BREAKS("auth.transaction", AUTH, ASK(MAIL, OK), CLIENT("AUTH LOGIN\r\n")),
    VALID(OFFERS("250-AUTH PLAIN\r\n", "PIPELINING"),
          ASK("AUTH PLAIN " CREDENTIALS "\r\n" MAIL, WELCOME OK)),
    BREAKS("pipelining.last", OFFERS("250-AUTH LOGIN\r\n", "PIPELINING"),
           CLIENT("AUTH LOGIN\r\nYWxpY2U=\r\n")),
    BREAKS("wait.reply", AUTH, CLIENT("AUTH LOGIN\r\nYWxpY2U=\r\n")),

    /* The command */
    BREAKS("argument.missing", AUTH, CLIENT("AUTH\r\n")),
    BREAKS("line.padding", PLAIN("")),
    BREAKS("line.size", AUTH, CLIENT("AUTH LOGIN " A500 "\r\n")),
    BREAKS("auth.mechanism", AUTH, CLIENT("AUTH PL.AIN\r\n")),
    BREAKS("auth.mechanism", AUTH, CLIENT("AUTH " A10 A10 "a\r\n")),
    BREAKS("auth.space", PLAIN(" " CREDENTIALS)),
    BREAKS("auth.surplus", PLAIN(CREDENTIALS " more")),
    BREAKS("auth.initial", AUTH, CLIENT("AUTH CRAM-MD5 YWxpY2U=\r\n")),

    /* Responses */
    VALID(NAME(A4096 A4096 A4096)),
    BREAKS("auth.response.size", NAME(A4096 A4096 A4096 "aaaa")),
    BREAKS("line.lf", AUTH, ASK("AUTH LOGIN\r\n", GO), CLIENT("YWxpY2U=\n")),
    BREAKS("base64.characters", NAME("YWxp Y2U=")),
    BREAKS("base64.characters", PLAIN("*")),
    BREAKS("base64.padding", NAME("=AAA")),
    BREAKS("base64.padding", PLAIN("AAA=BBBB")),
    BREAKS("base64.length", NAME("YWxpY2U")),
    BREAKS("base64.length", NAME("=")),
    BREAKS("base64.length", PLAIN("Y===")),

    /* PLAIN. The comments give the plain text. */
    VALID(PLAIN("Ym9iAGFsaWNlAMOp")),                  /* bob NUL alice NUL, and an accented e */
    BREAKS("plain.fields", PLAIN("YWxpY2UAc2VjcmV0")), /* alice NUL secret */
    BREAKS("plain.fields", AUTH, ASK("AUTH PLAIN\r\n", GO),
           CLIENT("AGEAYgBj\r\n")),                                 /* NUL a NUL b NUL c */
    BREAKS("plain.empty", PLAIN("AABzZWNyZXQ=")),                   /* NUL NUL secret */
    BREAKS("plain.empty", PLAIN("AGFsaWNlAA==")),                   /* NUL alice NUL */
    BREAKS("plain.size", PLAIN("AGEA" A_NINETY A_NINETY A_NINETY)), /* NUL a NUL, and 270 more */
    BREAKS("plain.encoding", PLAIN("AGEA/w==")),                    /* NUL a NUL 0xff */

    /* The parameter */
    VALID(SUBMITTER("=<>")),
    VALID(SUBMITTER("=e+3Dmc2@example.com")),
    VALID(SUBMITTER("=" A500 "@example.com")),
    BREAKS("line.size", SUBMITTER("=" A1000 "@example.com")),
    BREAKS("auth.parameter", SUBMITTER("=a+b@example.com")),
    BREAKS("auth.parameter", SUBMITTER("=alice")),
    BREAKS("auth.parameter", SUBMITTER("")),
    BREAKS("parameter.offered", FROM("<> AUTH=<>")),

    /* Replies */
    SERVER_BREAKS("reply.auth.challenge", AUTH, ASK("AUTH LOGIN\r\n", "334 Your name?\r\n")),
    SERVER_BREAKS("reply.auth.cancel", NAME("*"), SERVER("535 wrong\r\n")),
};

const Table auth_table = {rows, COUNT_OF(rows)};
