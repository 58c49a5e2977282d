#include "syntax.h"

#include <ctype.h>

/* The server never calls setlocale, so <ctype.h> describes ASCII. */
typedef int CharacterClass(int character);

static int is_ldh(int character) {
    return isalnum(character) || character == '-';
}

static int is_atext(int character) {
    return isgraph(character) && !strchr("\"(),.:;<>@[\\]", character);
}

static int is_value(int character) {
    return isgraph(character) && character != '=';
}

static bool starts_with(Text text, CharacterClass *belongs) {
    return !text_empty(text) && belongs((unsigned char)*text.at);
}

static Text take_all(Text *text, CharacterClass *belongs) {
    const char *start = text->at;
    while (starts_with(*text, belongs))
        text->at++;
    return (Text){start, text->at};
}

bool syntax_domain(Text *text) {
    const char *start = text->at;
    do {
        Text label = take_all(text, is_ldh);
        if (text_empty(label) || label.at[0] == '-' || label.end[-1] == '-')
            return false;
    } while (text_take(text, "."));
    return text->at - start <= MAX_DOMAIN;
}

static bool take_octet(Text *text) {
    Text digits = take_all(text, isdigit);
    size_t length = text_length(digits);
    return length == 1 || length == 2 || (length == 3 && memcmp(digits.at, "255", 3) <= 0);
}

static bool is_ipv4(Text text) {
    for (int i = 0; i < 3; i++)
        if (!take_octet(&text) || !text_take(&text, "."))
            return false;
    return take_octet(&text) && text_empty(text);
}

/* Unlike inet_pton's, this "::" stands for at least two groups. */
static bool is_ipv6(Text text) {
    int groups = 0;
    bool compressed = text_take(&text, "::");
    while (!text_empty(text)) {
        if (is_ipv4(text)) {
            groups += 2;
            break;
        }
        size_t digits = text_length(take_all(&text, isxdigit));
        if (digits < 1 || digits > 4)
            return false;
        groups++;
        if (!compressed && text_take(&text, "::"))
            compressed = true;
        else if (!text_empty(text) && (!text_take(&text, ":") || text_empty(text)))
            return false;
    }
    return compressed ? groups <= 6 : groups == 8;
}

/* A general literal needs a registered tag, and IPv6 is the only one. */
bool syntax_host(Text *text) {
    if (!text_take(text, "["))
        return syntax_domain(text);
    Text address = text_before(*text, ']');
    text->at = address.end;
    if (!text_take(text, "]"))
        return false;
    return text_take(&address, "IPv6:") ? is_ipv6(address) : is_ipv4(address);
}

static bool take_atom(Text *text) {
    return !text_empty(take_all(text, is_atext));
}

/* The opening quote has been consumed. */
static bool take_quoted(Text *text) {
    while (!text_take(text, "\"")) {
        text_take(text, "\\");
        if (!starts_with(*text, isprint))
            return false;
        text->at++;
    }
    return true;
}

bool syntax_string(Text *text) {
    return text_take(text, "\"") ? take_quoted(text) : take_atom(text);
}

static bool take_dot_string(Text *text) {
    do {
        if (!take_atom(text))
            return false;
    } while (text_take(text, "."));
    return true;
}

bool syntax_mailbox(Text *text, Text *local_part) {
    const char *start = text->at;
    if (!(text_take(text, "\"") ? take_quoted(text) : take_dot_string(text)))
        return false;
    *local_part = (Text){start, text->at};
    return text_take(text, "@") && syntax_host(text);
}

/* The first "@" has been consumed. */
static bool take_source_route(Text *text) {
    do {
        if (!syntax_domain(text))
            return false;
    } while (text_take(text, ",@"));
    return text_take(text, ":");
}

bool syntax_path(Text *text, Text *local_part) {
    const char *start = text->at;
    if (!text_take(text, "<") || (text_take(text, "@") && !take_source_route(text)))
        return false;
    return syntax_mailbox(text, local_part) && text_take(text, ">") && text->at - start <= MAX_PATH;
}

bool syntax_parameter(Text *text, Parameter *parameter) {
    if (!starts_with(*text, isalnum))
        return false;
    parameter->keyword = take_all(text, is_ldh);
    parameter->value = (Text){text->at, text->at};
    if (!text_take(text, "="))
        return true;
    parameter->value = take_all(text, is_value);
    return !text_empty(parameter->value);
}
