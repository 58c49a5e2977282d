#include "report/page.h"

#include "base/escape.h"

void page_print(Page *page, Style style, const char *format, ...) {
    static const char *const codes[] = {"", "1", "2", "1;31", "33", "32"};
    bool styled = page->colour && style != STYLE_PLAIN;
    if (styled)
        buffer_printf(&page->text, "\033[%sm", codes[style]);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&page->text, format, arguments);
    va_end(arguments);
    if (styled)
        buffer_add(&page->text, BYTES("\033[0m"));
}

void page_count(Page *page, size_t count, const char *noun) {
    page_print(page, STYLE_PLAIN, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void page_text(Page *page, const char *text) {
    escape_text(&page->text, bytes_of(text));
}
