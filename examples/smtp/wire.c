#include "wire.h"

#include <errno.h>
#include <unistd.h>

void wire_open(Wire *wire, int fd) {
    wire->fd = fd;
    wire->next = wire->filled = 0;
}

static bool refill(Wire *wire) {
    ssize_t count;
    do
        count = read(wire->fd, wire->input, sizeof wire->input);
    while (count < 0 && errno == EINTR);
    if (count <= 0)
        return false;
    wire->next = 0;
    wire->filled = (size_t)count;
    return true;
}

bool wire_read_line(Wire *wire, Text *line) {
    size_t length = 0;
    bool after_cr = false;
    while (wire->next < wire->filled || refill(wire)) {
        char byte = wire->input[wire->next++];
        if (after_cr && byte == '\n') {
            length--;
            *line =
                (Text){wire->line, wire->line + (length < LINE_CAPACITY ? length : LINE_CAPACITY)};
            return true;
        }
        if (length < LINE_CAPACITY)
            wire->line[length] = byte;
        length++;
        after_cr = byte == '\r';
    }
    return false;
}

bool wire_write(Wire *wire, const char *reply) {
    for (size_t left = strlen(reply); left > 0;) {
        ssize_t count = write(wire->fd, reply, left);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return false;
        reply += count;
        left -= (size_t)count;
    }
    return true;
}
