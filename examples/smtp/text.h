/* A borrowed run of bytes that is consumed from the front. It may contain NUL. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *at, *end;
} Text;

static inline size_t text_length(Text text) {
    return (size_t)(text.end - text.at);
}

static inline bool text_empty(Text text) {
    return text.at == text.end;
}

/* Consumes `prefix`, in any case, if the text starts with it. */
static inline bool text_take(Text *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text_length(*text) < length || strncasecmp(text->at, prefix, length) != 0)
        return false;
    text->at += length;
    return true;
}

/* Whether the text is `word`, in any case. */
static inline bool text_is(Text text, const char *word) {
    return text_take(&text, word) && text_empty(text);
}

/* What precedes the first `stop`, or the whole text if there is none. */
static inline Text text_before(Text text, char stop) {
    const char *found = memchr(text.at, stop, text_length(text));
    return (Text){text.at, found ? found : text.end};
}
