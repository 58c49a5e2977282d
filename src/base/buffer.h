/* A growable byte buffer on the heap. A zeroed Buffer is empty; its owner calls buffer_free. */
#pragma once

#include "base/bytes.h"

#include <stdarg.h>

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

/* Makes room for `size` more bytes and returns where they go. The caller then raises `size`. */
uint8_t *buffer_reserve(Buffer *buffer, size_t size);
void buffer_add(Buffer *buffer, Bytes bytes);
void buffer_add_byte(Buffer *buffer, uint8_t byte);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Removes the first `size` bytes. */
void buffer_drop(Buffer *buffer, size_t size);

static inline Bytes buffer_bytes(const Buffer *buffer) {
    return (Bytes){buffer->data, buffer->size};
}

/* The contents as a C string, valid until the buffer next changes. */
const char *buffer_string(Buffer *buffer);
void buffer_free(Buffer *buffer);
