/* Every function marked FAULT is wrong on purpose. Each trusts the client to keep one rule. */
#include "faults.h"

#include "guard.h"
#include "syntax.h"
#include "wire.h"

#include <assert.h>
#include <ctype.h>
#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>

/* A frame of its own lets a stack trace name the fault. */
#define FAULT __attribute__((noinline))

/* Stands for the rest of a real server, which would use the value: the optimiser must keep it. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

typedef struct {
    size_t longest_local_part;
} Envelope;

typedef struct {
    unsigned mails;
} Mailbox;

static Envelope *envelope;
static char *route_key;
static char *scratch_line;

void faults_start_server(void) {
    route_key = guard_allocate(MAX_DOMAIN + 1, GUARD_AFTER);
    scratch_line = guard_allocate(LINE_CAPACITY + 1, GUARD_BEFORE);
}

void faults_start_session(void) {
    envelope = NULL;
}

void open_envelope(void) {
    envelope = calloc(1, sizeof *envelope);
    if (!envelope)
        err(EXIT_FAILURE, "cannot allocate memory");
}

void add_to_envelope(Text local_part) {
    if (text_length(local_part) > envelope->longest_local_part)
        envelope->longest_local_part = text_length(local_part);
}

void close_envelope(void) {
    free(envelope);
}

/* Logs before the line's length has been checked. */
FAULT void log_sender(Text argument) {
    if (!text_take(&argument, "FROM:<"))
        return;
    Text sender = text_before(argument, '>');
    char entry[MAX_COMMAND_LINE];
    memcpy(entry, sender.at, text_length(sender));
    USE(entry);
}

/* Makes a lower-case key for the routing table, which has room for any legal domain. */
FAULT void fold_domain(Text argument) {
    Text path = text_before(argument, '>');
    const char *at_sign = memrchr(path.at, '@', text_length(path));
    if (!at_sign)
        return;
    Text domain = {at_sign + 1, path.end};
    size_t length = text_length(domain);
    for (size_t i = 0; i <= length; i++)
        route_key[i] = (char)(i < length ? tolower((unsigned char)domain.at[i]) : 0);
}

/* Forgives extra spaces between words, but counts them in a type that wraps to -128. */
FAULT void skip_blanks(Text line) {
    Text unquoted = text_before(line, '"');
    const char *run = memmem(unquoted.at, text_length(unquoted), "  ", 2);
    if (!run)
        return;
    size_t length = (size_t)(unquoted.end - run);
    memcpy(scratch_line, run, length);
    scratch_line[length] = '\0';
    int8_t blanks = 0;
    while (scratch_line[blanks] == ' ')
        blanks++;
    USE(blanks);
}

/* Asserts what it should check. */
FAULT void pack_address(Text argument) {
    if (!text_take(&argument, "["))
        return;
    uint32_t address = 0;
    do {
        uint32_t octet = 0;
        for (; !text_empty(argument) && isdigit((unsigned char)*argument.at); argument.at++) {
            octet = octet * 10 + (uint32_t)(*argument.at - '0');
            assert(octet <= UINT8_MAX);
        }
        address = address << 8 | octet;
    } while (text_take(&argument, "."));
    USE(address);
}

/* Runs before the check that there is a recipient. */
FAULT void share_quota(unsigned quota, unsigned recipients) {
#if !defined(__x86_64__) && !defined(__i386__)
    /* Most other processors do not trap. */
    if (recipients == 0)
        raise(SIGFPE);
#endif
    USE(quota / recipients);
}

/* Tidies up after a stray DATA. That is harmless on a new connection, but close_envelope leaves
 * its pointer behind. */
FAULT void abandon_envelope(void) {
    free(envelope);
    envelope = NULL;
}

static Mailbox *find_mailbox(size_t name_length) {
    static Mailbox everyone;
    return name_length <= MAX_LOCAL_PART ? &everyone : NULL;
}

/* Assumes that every name RCPT accepted has a mailbox. */
FAULT void deliver_mail(void) {
    /* Volatile, or the optimiser would assume that the pointer is not null. */
    Mailbox *volatile mailbox = find_mailbox(envelope->longest_local_part);
    mailbox->mails++; /* NOLINT(clang-analyzer-core.NullDereference): the deliver_mail fault */
}

/* Takes care not to pass the end of the line, but does not stop there either. */
FAULT void measure_quoted(Text argument) {
    if (!text_take(&argument, "\""))
        return;
    while (text_empty(argument) || *argument.at != '"') {
        if (text_length(argument) >= 2 && *argument.at == '\\')
            argument.at++;
        if (!text_empty(argument))
            argument.at++;
        USE(argument.at);
    }
}

/* Has "or" for "and". */
FAULT bool may_add_recipient(bool greeted, bool has_sender) {
    return greeted || has_sender;
}

/* Forgets the reply code. */
FAULT const char *explain_rset(void) {
    return "RSET takes no argument\r\n";
}
