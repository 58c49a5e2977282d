/* Text for a terminal, with colour only where it is wanted. Its owner frees the buffer. */
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer text;
    bool colour;
} Page;

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_BAD, STYLE_WARNING, STYLE_GOOD } Style;

void page_print(Page *page, Style style, const char *format, ...) PRINTF_LIKE(3);

/* "1 case", "2 cases". */
void page_count(Page *page, size_t count, const char *noun);

/* Text that may hold anything, such as a path. */
void page_text(Page *page, const char *text);
