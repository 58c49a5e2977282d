#include "report/markup.h"

#include "base/escape.h"

#include <stdlib.h>

void markup_text(Buffer *out, Bytes text) {
    static const char *const entities[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    Buffer visible = {0};
    escape_text(&visible, text);
    for (size_t i = 0; i < visible.size; i++) {
        uint8_t byte = visible.data[i];
        if (entities[byte])
            buffer_add(out, bytes_of(entities[byte]));
        else
            buffer_add_byte(out, byte);
    }
    buffer_free(&visible);
}

static void add_grouped(Buffer *out, size_t number) {
    if (number >= 1000)
        add_grouped(out, number / 1000);
    buffer_printf(out, number >= 1000 ? ",%03zu" : "%zu", number % 1000);
}

/* `at` is just after a percent sign. Returns where the conversion ends. */
static const char *convert(Buffer *out, const char *at, va_list *arguments) {
    const char *letter = at + strspn(at, "'.0123456789z");
    int precision = *at == '.' ? (int)strtol(at + 1, NULL, 10) : 6;
    if (*letter == 's')
        markup_text(out, bytes_of(va_arg(*arguments, const char *)));
    else if (*letter == 'u' && *at == '\'')
        add_grouped(out, va_arg(*arguments, size_t));
    else if (*letter == 'u')
        buffer_printf(out, "%zu", va_arg(*arguments, size_t));
    else if (*letter == 'd')
        buffer_printf(out, "%d", va_arg(*arguments, int));
    else if (*letter == 'f' || *letter == 'g')
        buffer_printf(out, *letter == 'f' ? "%.*f" : "%.*g", precision, va_arg(*arguments, double));
    else if (*letter == '%')
        buffer_add_byte(out, '%');
    else
        abort();
    return letter + 1;
}

void markup(Buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t size = strcspn(format, "%");
        buffer_add(out, (Bytes){(const uint8_t *)format, size});
        format = format[size] ? convert(out, format + size + 1, &arguments) : format + size;
    }
    va_end(arguments);
}

void markup_count(Buffer *out, size_t count, const char *noun) {
    markup(out, "%'zu %s%s", count, noun, count == 1 ? "" : "s");
}
