#include "target/lines.h"

const char *lines_next(Lines *lines, Bytes *input) {
    if (input->size == 0)
        return NULL;
    const uint8_t *end = memchr(input->data, '\n', input->size);
    size_t size = end ? (size_t)(end - input->data) : input->size;
    for (size_t i = 0; i < size && lines->size < LINE_SIZE - 1; i++)
        if (input->data[i] != '\0' && input->data[i] != '\r')
            lines->text[lines->size++] = (char)input->data[i];
    *input = bytes_from(*input, size + 1);
    if (!end)
        return NULL;
    lines->text[lines->size] = '\0';
    lines->size = 0;
    return lines->text;
}
