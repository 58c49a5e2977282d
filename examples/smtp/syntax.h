/* The argument grammar of RFC 5321 4.1.2 and 4.1.3. Each function consumes one production from the
 * front of the text. After a failure the text's position is unspecified. */
#pragma once

#include "text.h"

/* RFC 5321 4.5.3.1. The line limits count the CRLF. */
enum {
    MAX_LOCAL_PART = 64,
    MAX_DOMAIN = 255,
    MAX_PATH = 256,
    MAX_COMMAND_LINE = 512,
    MAX_TEXT_LINE = 1000,
    MAX_RECIPIENTS = 100,
};

typedef struct {
    Text keyword;
    Text value; /* Empty if there was none. */
} Parameter;

bool syntax_domain(Text *text);

/* A domain or an address literal. */
bool syntax_host(Text *text);

bool syntax_string(Text *text);

/* Only the path limits the size of a local part, as 4.5.3.1 encourages. */
bool syntax_mailbox(Text *text, Text *local_part);
bool syntax_path(Text *text, Text *local_part);

bool syntax_parameter(Text *text, Parameter *parameter);
