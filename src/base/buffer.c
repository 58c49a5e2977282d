#include "base/buffer.h"

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

uint8_t *buffer_reserve(Buffer *buffer, size_t size) {
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        buffer->capacity = size_max(size_max(buffer->capacity * 2, 256), buffer->size + size);
        buffer->data = heap_resize(buffer->data, buffer->capacity);
    }
    return buffer->data + buffer->size;
}

void buffer_add(Buffer *buffer, Bytes bytes) {
    if (bytes.size == 0)
        return;
    memcpy(buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

void buffer_add_byte(Buffer *buffer, uint8_t byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    if (size < 0)
        abort();
    buffer_add(buffer, (Bytes){(const uint8_t *)text, (size_t)size});
    free(text);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_drop(Buffer *buffer, size_t size) {
    size = size_min(size, buffer->size);
    buffer->size -= size;
    if (buffer->size > 0)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

const char *buffer_string(Buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return (const char *)buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
