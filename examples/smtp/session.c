#include "session.h"

#include "faults.h"
#include "syntax.h"
#include "wire.h"

#include <ctype.h>

#define HOST "mail.example.com"
#define MAX_MAIL_SIZE 524288
#define QUOTE(token) #token
#define DECIMAL(number) QUOTE(number)

/* RFC 1870 3: what SIZE adds to the longest MAIL line, and the most digits it may have. */
enum { SIZE_ALLOWANCE = 26, SIZE_DIGITS = 20 };

typedef enum { CONNECTED, GREETED, IN_TRANSACTION, IN_TEXT, FINISHED } State;

typedef struct {
    State state;
    bool extended; /* The client said EHLO rather than HELO. */
    unsigned recipients;
    size_t text_size;
    const char *text_refusal; /* Held back, since only the end of the text is answered. */
} Session;

/* Returns the whole reply. A refused command leaves the session as it was (4.1.4). */
typedef const char *Handler(Session *session, Text argument);

static const char ok[] = "250 OK\r\n";
static const char line_too_long[] = "500 Line too long\r\n";
static const char bad_argument[] = "501 Syntax error in arguments\r\n";
static const char bad_sequence[] = "503 Bad sequence of commands\r\n";
static const char too_much_mail[] = "552 Too much mail data\r\n";

static void enter(Session *session, State state) {
    PLANTED(if (session->state == IN_TRANSACTION || session->state == IN_TEXT) close_envelope());
    *session = (Session){.state = state, .extended = session->extended};
}

static const char *handle_helo(Session *session, Text argument) {
    if (!syntax_domain(&argument) || !text_empty(argument))
        return bad_argument;
    enter(session, GREETED);
    session->extended = false;
    return "250 " HOST "\r\n";
}

static const char *handle_ehlo(Session *session, Text argument) {
    PLANTED(pack_address(argument));
    if (!syntax_host(&argument) || !text_empty(argument))
        return bad_argument;
    enter(session, GREETED);
    session->extended = true;
    return "250-" HOST "\r\n250-SEND\r\n250-SOML\r\n250-SAML\r\n250-EXPN\r\n250-HELP\r\n"
           "250 SIZE " DECIMAL(MAX_MAIL_SIZE) "\r\n";
}

/* Returns the refusal, or NULL. */
static const char *check_size(Text digits) {
    if (text_empty(digits) || text_length(digits) > SIZE_DIGITS)
        return bad_argument;
    long size = 0;
    for (; !text_empty(digits); digits.at++) {
        if (!isdigit((unsigned char)*digits.at))
            return bad_argument;
        if (size <= MAX_MAIL_SIZE)
            size = size * 10 + (*digits.at - '0');
    }
    return size > MAX_MAIL_SIZE ? too_much_mail : NULL;
}

/* Checks what follows a path. Returns the refusal, or NULL. */
static const char *check_parameters(Text text, bool size_allowed) {
    const char *refusal = NULL;
    bool size_seen = false;
    while (!text_empty(text)) {
        Parameter parameter;
        if (!text_take(&text, " ") || !syntax_parameter(&text, &parameter))
            return bad_argument;
        if (!size_allowed || !text_is(parameter.keyword, "SIZE")) {
            refusal = "555 Parameter not recognized\r\n";
        } else if (!refusal) {
            refusal = size_seen ? bad_argument : check_size(parameter.value);
            size_seen = true;
        }
    }
    return refusal;
}

static const char *handle_mail(Session *session, Text argument) {
    if (session->state != GREETED)
        return bad_sequence;
    Text local_part;
    if (!text_take(&argument, "FROM:") ||
        !(text_take(&argument, "<>") || syntax_path(&argument, &local_part)))
        return bad_argument;
    const char *refusal = check_parameters(argument, session->extended);
    if (refusal)
        return refusal;
    PLANTED(open_envelope());
    session->state = IN_TRANSACTION;
    return ok;
}

static const char *handle_rcpt(Session *session, Text argument) {
    bool in_order = session->state == IN_TRANSACTION;
    PLANTED(in_order = may_add_recipient(session->state != CONNECTED, in_order));
    if (!in_order)
        return bad_sequence;
    Text local_part = {0};
    if (!text_take(&argument, "TO:") ||
        !(text_take(&argument, "<Postmaster>") || syntax_path(&argument, &local_part)))
        return bad_argument;
    const char *refusal = check_parameters(argument, false);
    if (refusal)
        return refusal;
    if (session->recipients == MAX_RECIPIENTS)
        return "452 Too many recipients\r\n";
    PLANTED(if (session->state != IN_TRANSACTION) return ok);
    PLANTED(add_to_envelope(local_part));
    session->recipients++;
    return ok;
}

static const char *handle_data(Session *session, Text argument) {
    if (!text_empty(argument))
        return bad_argument;
    if (session->state != IN_TRANSACTION) {
        PLANTED(abandon_envelope());
        return bad_sequence;
    }
    PLANTED(share_quota(MAX_MAIL_SIZE, session->recipients));
    if (session->recipients == 0)
        return bad_sequence;
    session->state = IN_TEXT;
    return "354 Start mail input; end with <CRLF>.<CRLF>\r\n";
}

static const char *handle_rset(Session *session, Text argument) {
    if (!text_empty(argument)) {
        PLANTED(return explain_rset());
        return bad_argument;
    }
    if (session->state == IN_TRANSACTION)
        enter(session, GREETED);
    return ok;
}

static bool is_string(Text text) {
    return syntax_string(&text) && text_empty(text);
}

/* The grammar asks for a String, but 3.5.1 requires a whole mailbox to be understood too. */
static const char *handle_lookup(Session *session, Text argument) {
    (void)session;
    PLANTED(measure_quoted(argument));
    Text local_part;
    if (is_string(argument) || (syntax_mailbox(&argument, &local_part) && text_empty(argument)))
        return "252 Cannot verify, but will accept mail\r\n";
    return bad_argument;
}

static const char *handle_help(Session *session, Text argument) {
    (void)session;
    if (!text_empty(argument) && !is_string(argument))
        return bad_argument;
    return "214-HELO EHLO MAIL SEND SOML SAML RCPT DATA RSET VRFY EXPN HELP NOOP QUIT\r\n"
           "214 See RFC 5321\r\n";
}

static const char *handle_noop(Session *session, Text argument) {
    (void)session;
    return text_empty(argument) || is_string(argument) ? ok : bad_argument;
}

static const char *handle_quit(Session *session, Text argument) {
    if (!text_empty(argument))
        return bad_argument;
    enter(session, FINISHED);
    return "221 " HOST " closing\r\n";
}

static const struct {
    const char *verb;
    Handler *handle;
} commands[] = {
    {"HELO", handle_helo},   {"EHLO", handle_ehlo},   {"MAIL", handle_mail}, {"SEND", handle_mail},
    {"SOML", handle_mail},   {"SAML", handle_mail},   {"RCPT", handle_rcpt}, {"DATA", handle_data},
    {"RSET", handle_rset},   {"HELP", handle_help},   {"NOOP", handle_noop}, {"QUIT", handle_quit},
    {"VRFY", handle_lookup}, {"EXPN", handle_lookup},
};

static Handler *find_handler(Text verb) {
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (text_is(verb, commands[i].verb))
            return commands[i].handle;
    return NULL;
}

static const char *answer_command(Session *session, Text line) {
    PLANTED(skip_blanks(line));
    Text verb = text_before(line, ' ');
    Handler *handle = find_handler(verb);
    if (!handle)
        return "500 Command not recognized\r\n";

    Text argument = {verb.end, line.end};
    text_take(&argument, " ");
    PLANTED(if (handle == handle_mail) log_sender(argument));
    PLANTED(if (handle == handle_rcpt) fold_domain(argument));

    size_t allowance = handle == handle_mail && session->extended ? SIZE_ALLOWANCE : 0;
    if (text_length(line) + 2 > MAX_COMMAND_LINE + allowance)
        return line_too_long;
    /* 4.1.1: trailing white space should be tolerated. */
    while (!text_empty(argument) && isblank((unsigned char)argument.end[-1]))
        argument.end--;
    return handle(session, argument);
}

/* Returns the refusal, or NULL. */
static const char *check_text_line(Text line) {
    if (text_length(line) + 2 > MAX_TEXT_LINE)
        return line_too_long;
    for (; !text_empty(line); line.at++) {
        if (*line.at == '\r' || *line.at == '\n')
            return "554 Bare CR or LF in mail data\r\n";
        if (!isascii(*line.at))
            return "554 Eight-bit mail data\r\n";
    }
    return NULL;
}

/* Returns NULL until the text ends. */
static const char *answer_text(Session *session, Text line) {
    if (text_take(&line, ".") && text_empty(line)) {
        const char *refusal = session->text_refusal;
        PLANTED(if (!refusal) deliver_mail());
        enter(session, GREETED);
        return refusal ? refusal : ok;
    }
    if (!session->text_refusal) {
        session->text_size += text_length(line) + 2;
        session->text_refusal =
            session->text_size > MAX_MAIL_SIZE ? too_much_mail : check_text_line(line);
    }
    return NULL;
}

void session_serve(int fd) {
    Wire wire;
    wire_open(&wire, fd);
    Session session = {.state = CONNECTED};
    PLANTED(faults_start_session());

    const char *reply = "220 " HOST " ESMTP nearmiss demo\r\n";
    Text line;
    while ((!reply || wire_write(&wire, reply)) && session.state != FINISHED &&
           wire_read_line(&wire, &line))
        reply =
            session.state == IN_TEXT ? answer_text(&session, line) : answer_command(&session, line);
    enter(&session, FINISHED);
}
