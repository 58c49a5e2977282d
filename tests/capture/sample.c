/* Writes a capture for Wireshark to check: a large mail, a session through STARTTLS, and a datagram
 * in fragments. Usage: capture_sample FILE */
#include "capture/tls.h"
#include "capture/writer.h"

/* The server speaks first, and then each side in turn. */
static Events in_turn(const char *const *lines, Arena *arena) {
    Events events = {0};
    for (size_t i = 0; lines[i]; i++)
        ARRAY_PUSH(arena, &events,
                   (Event){.side = i % 2 ? SIDE_CLIENT : SIDE_SERVER, .bytes = bytes_of(lines[i])});
    return events;
}

#define IN_TURN(arena, ...) in_turn((const char *const[]){__VA_ARGS__, NULL}, arena)

static bool add_samples(CaptureWriter *writer, Arena *arena, Error *error) {
    const char *text = arena_printf(arena, "Subject: large\r\n\r\n%200001s\r\n.\r\n", "end");
    Events mail = IN_TURN(arena, "220 hello\r\n", "DATA\r\n", "354 go on\r\n", text, "250 ok\r\n",
                          "QUIT\r\n", "221 bye\r\n");
    Events secure = IN_TURN(arena, "220 hello\r\n", "STARTTLS\r\n", "220 go on\r\n");
    Events inner = tls_wrap(IN_TURN(arena, "", "EHLO inner.example\r\n", "250 ok\r\n"), arena);
    ARRAY_EACH (event, inner)
        ARRAY_PUSH(arena, &secure, *event);
    Events datagrams = IN_TURN(arena, "a", arena_printf(arena, "%5000s", "b"));
    return capture_writer_add(writer, mail, false, 25, error) &&
           capture_writer_add(writer, secure, false, 25, error) &&
           capture_writer_add(writer, datagrams, true, 9999, error);
}

int main(int argc, char **argv) {
    Error error = {.message = "usage: capture_sample FILE"};
    Arena arena = {0};
    CaptureWriter *writer = argc == 2 ? capture_writer_open(argv[1], &error) : NULL;
    bool added = writer && add_samples(writer, &arena, &error);
    bool written = writer && capture_writer_close(writer, &error) && added;
    if (!written)
        fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return written ? 0 : 1;
}
