#include "measure/stream.h"

#include "base/arena.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK = 128 * 1024,
    START_SIZE = 4096,
    GZIP_WINDOW = MAX_WBITS + 16,
    POLL_MILLISECONDS = 50
};

/* zlib's own gzread could not be interrupted while a pipe is silent. */
struct Stream {
    int fd;
    const char *trouble;
    bool compressed, inside_member;
    z_stream inflater; /* its input is the unread part of `chunk`, compressed or not */
    size_t start_size, start_taken;
    uint8_t start[START_SIZE], chunk[CHUNK];
};

/* Returns 0 at the end. */
static size_t read_some(Stream *stream, uint8_t *into, size_t room) {
    struct pollfd wanted = {.fd = stream->fd, .events = POLLIN};
    while (!interrupt_pending()) {
        if (poll(&wanted, 1, POLL_MILLISECONDS) == 0)
            continue;
        ssize_t got = read(stream->fd, into, room);
        if (got >= 0)
            return (size_t)got;
        if (errno != EINTR && errno != EAGAIN) {
            stream->trouble = strerror(errno);
            return 0;
        }
    }
    stream->trouble = "interrupted";
    return 0;
}

static bool refill(Stream *stream) {
    z_stream *inflater = &stream->inflater;
    if (inflater->avail_in == 0) {
        inflater->next_in = stream->chunk;
        inflater->avail_in = (uInt)read_some(stream, stream->chunk, CHUNK);
    }
    return inflater->avail_in > 0;
}

/* A file may be several compressed members in a row, and padded with zeros after the last. */
static size_t inflate_some(Stream *stream, uint8_t *into, size_t room) {
    z_stream *inflater = &stream->inflater;
    inflater->next_out = into;
    inflater->avail_out = (uInt)room;
    while (inflater->avail_out == room && !stream->trouble) {
        if (!refill(stream) ? !stream->inside_member
                            : !stream->inside_member && *inflater->next_in == 0)
            break;
        int result = inflate(inflater, Z_NO_FLUSH);
        stream->inside_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(inflater);
        else if (result != Z_OK && !stream->trouble)
            stream->trouble = result == Z_BUF_ERROR ? "the compressed data is cut short"
                                                    : "the compressed data is damaged";
    }
    return room - inflater->avail_out;
}

static size_t take(Stream *stream, uint8_t *into, size_t room) {
    z_stream *inflater = &stream->inflater;
    room = size_min(room, CHUNK);
    if (stream->compressed)
        return inflate_some(stream, into, room);
    if (stream->trouble || !refill(stream))
        return 0;
    size_t size = size_min(room, inflater->avail_in);
    memcpy(into, inflater->next_in, size);
    inflater->next_in += size;
    inflater->avail_in -= (uInt)size;
    return size;
}

static size_t stream_read(Stream *stream, uint8_t *into, size_t room) {
    size_t size = size_min(room, stream->start_size - stream->start_taken);
    memcpy(into, stream->start + stream->start_taken, size);
    stream->start_taken += size;
    return size > 0 ? size : take(stream, into, room);
}

static void read_start(Stream *stream) {
    static const uint8_t gzip[] = {0x1f, 0x8b, Z_DEFLATED};
    size_t size = 0;
    for (size_t got = 1; got > 0 && size < sizeof gzip; size += got)
        got = read_some(stream, stream->chunk + size, CHUNK - size);
    stream->inflater.next_in = stream->chunk;
    stream->inflater.avail_in = (uInt)size;
    stream->compressed = size >= sizeof gzip && memcmp(stream->chunk, gzip, sizeof gzip) == 0;
    if (stream->compressed && inflateInit2(&stream->inflater, GZIP_WINDOW) != Z_OK)
        abort();
    for (size_t got = size; got > 0 && stream->start_size < START_SIZE; stream->start_size += got)
        got = take(stream, stream->start + stream->start_size, START_SIZE - stream->start_size);
}

Stream *stream_open(const char *path, Error *error) {
    bool standard = strcmp(path, "-") == 0;
    if (standard && isatty(STDIN_FILENO)) {
        error_set(error, ERROR_INPUT,
                  "standard input is a terminal\n  Name a file, or pipe one in.");
        return NULL;
    }
    /* Without O_NONBLOCK, opening a named pipe would wait where no interrupt can end it. */
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_set(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    Stream *stream = heap_zeroed(sizeof *stream);
    stream->fd = fd;
    read_start(stream);
    if (stream->start_size > 0 || !stream->trouble)
        return stream;
    error_set(error, ERROR_INPUT, "cannot read %s: %s", path, stream->trouble);
    stream_close(stream);
    return NULL;
}

void stream_close(Stream *stream) {
    if (stream->compressed)
        inflateEnd(&stream->inflater);
    close(stream->fd);
    free(stream);
}

Bytes stream_start(const Stream *stream) {
    return (Bytes){stream->start, stream->start_size};
}

void stream_read_rest(Stream *stream, size_t limit, Buffer *into) {
    for (size_t got = 1; got > 0 && into->size <= limit; into->size += got)
        got = stream_read(stream, buffer_reserve(into, CHUNK), CHUNK);
}

static ssize_t read_for_file(void *cookie, char *into, size_t room) {
    Stream *stream = cookie;
    size_t size = stream_read(stream, (uint8_t *)into, room);
    errno = EIO;
    return size == 0 && stream->trouble ? -1 : (ssize_t)size;
}

FILE *stream_as_file(Stream *stream) {
    FILE *file = fopencookie(stream, "r", (cookie_io_functions_t){.read = read_for_file});
    if (!file)
        abort();
    return file;
}

const char *stream_trouble(const Stream *stream) {
    return stream->trouble;
}
