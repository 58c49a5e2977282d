/* A server for memo.nm that says whatever a test wants to see in a report.
 *
 * Usage: echo_server PORT FILE
 *
 * It answers a long name with the bytes of FILE, in two pieces. For a long text it writes them to
 * standard error and aborts.
 */
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_HELLO = 24, LONGEST_PUT = 38, FIRST_PIECE = 2 };

typedef struct {
    char bytes[4096];
    size_t size;
} Words;

static void say(int fd, const char *bytes, size_t size) {
    if (write(fd, bytes, size) < 0)
        warn("cannot write");
}

static void answer(int client, const char *line, ssize_t size, const Words *words) {
    if (strncmp(line, "PUT ", 4) == 0 && size > LONGEST_PUT) {
        say(STDERR_FILENO, words->bytes, words->size);
        abort();
    }
    if (strncmp(line, "HELLO ", 6) != 0 || size <= LONGEST_HELLO) {
        dprintf(client, "250 ok\r\n");
        return;
    }
    say(client, words->bytes, FIRST_PIECE);
    usleep(20 * 1000);
    say(client, words->bytes + FIRST_PIECE, words->size - FIRST_PIECE);
}

static void serve(int client, const Words *words) {
    FILE *stream = fdopen(client, "r");
    char *line = NULL;
    size_t capacity = 0;
    dprintf(client, "220 ready\r\n");
    for (ssize_t size; (size = getline(&line, &capacity, stream)) > 0;)
        answer(client, line, size, words);
    free(line);
    fclose(stream);
}

int main(int argc, char **argv) {
    Words words;
    FILE *file = argc >= 3 ? fopen(argv[2], "r") : NULL;
    if (!file || (words.size = fread(words.bytes, 1, sizeof words.bytes, file)) <= FIRST_PIECE)
        errx(EXIT_FAILURE, "usage: echo_server PORT FILE");
    fclose(file);
    signal(SIGPIPE, SIG_IGN);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int on = 1;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        err(EXIT_FAILURE, "cannot listen");
    for (int client; (client = accept(listener, NULL, NULL)) >= 0;)
        serve(client, &words);
    err(EXIT_FAILURE, "cannot accept");
}
