/* Writes HTML and XML, in which only a format can make markup: whatever it is given stays text. */
#pragma once

#include "base/buffer.h"

/* Takes %s, %zu, %'zu (with thousands separated), %d, %%, and %f and %g with a precision. Each
 * string is escaped, for an element's text or an attribute in double quotes. */
void markup(Buffer *out, const char *format, ...) PRINTF_LIKE(2);

void markup_text(Buffer *out, Bytes text);

/* "1 case", "2,000 cases". */
void markup_count(Buffer *out, size_t count, const char *noun);
