/* A server for locker.nm that gets TLS right or wrong on request.
 *
 * Usage: mock_server PORT [MODE...]
 *
 * It prints its port once it is ready. It reads server.pem and ca.pem from the working directory,
 * and adds a line to `events` there for each thing that it sees. It leaves Nagle's algorithm on,
 * and closes without close_notify. */
#include <err.h>
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_TEXT = 32, LONGEST_LINE = 1 << 18, SLOW_MICROSECONDS = 400000 };

static char **modes;
static SSL_CTX *context;
static SSL *ssl; /* NULL while in plain text */
static int client;
static bool greeted, written;
static char input[LONGEST_LINE];
static size_t input_size;

static bool mode(const char *name) {
    for (char **given = modes; *given; given++)
        if (strcmp(*given, name) == 0)
            return true;
    return false;
}

static void record(const char *what, const char *detail, size_t size) {
    FILE *file = fopen("events", "a");
    if (!file)
        err(EXIT_FAILURE, "events");
    fprintf(file, "%s %s %.12s %zu\n", ssl ? "tls" : "plain", what, detail, size);
    fclose(file);
}

static bool say(const char *text) {
    int size = (int)strlen(text);
    return (ssl ? SSL_write(ssl, text, size) : write(client, text, (size_t)size)) > 0;
}

static bool read_more(void) {
    char *end = input + input_size;
    size_t room = sizeof input - input_size;
    ssize_t got = ssl ? SSL_read(ssl, end, (int)room) : read(client, end, room);
    input_size += got > 0 ? (size_t)got : 0;
    return got > 0;
}

static bool nothing_follows(void) {
    usleep(SLOW_MICROSECONDS / 10);
    return recv(client, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) < 0;
}

/* Returns the size of the next line, which it moves to `line`, or 0 at the end. */
static size_t read_line(char *line) {
    const char *end = NULL;
    while (!(end = memchr(input, '\n', input_size))) {
        if (input_size > 0 && mode("look-ahead") && nothing_follows())
            say("250 ok\r\n");
        if (!read_more())
            return 0;
    }
    size_t size = (size_t)(end - input) + 1;
    memcpy(line, input, size);
    line[size] = '\0';
    line[strcspn(line, "\r\n")] = '\0';
    input_size -= size;
    memmove(input, input + size, input_size);
    return size;
}

static void crash_in_handshake(void) {
    raise(SIGSEGV);
}

static void crash_on_text(void) {
    raise(SIGSEGV);
}

static void spin_on_text(void) {
    for (volatile unsigned long turns = 0;; turns++) {
    }
}

static bool ignore_handshake(void) {
    if (read_more())
        record("ignored", "", input_size);
    while (read_more())
        input_size = 0;
    return false;
}

static bool shake_hands(void) {
    record("handshake", "", 0);
    if (mode("crash-in-handshake") && read_more())
        crash_in_handshake();
    if (mode("slow"))
        usleep(SLOW_MICROSECONDS);
    if (mode("mute"))
        return ignore_handshake();
    if (mode("hang-up") || (written && mode("hang-up-after-put")))
        return false;
    ssl = SSL_new(context);
    SSL_set_fd(ssl, client);
    if (SSL_accept(ssl) != 1)
        return false;
    const char *name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
    record(SSL_get_version(ssl), name ? name : "unnamed", 0);
    return true;
}

static bool secure(const char *line) {
    bool bare = strcmp(line, "SECURE") == 0;
    if (mode("decline"))
        return say("502 no TLS here\r\n");
    if (ssl)
        return say(mode("agree-twice") ? "220 go on\r\n" : "503 once is enough\r\n");
    if (!greeted || !(bare || mode("tolerant")))
        return say("503 not like that\r\n");
    bool followed = input_size > 0;
    greeted = false;
    say(followed && mode("answer-at-once") ? "220 go on\r\n250 ok\r\n" : "220 go on\r\n");
    if (followed && mode("answer-late") && recv(client, &(char){0}, 1, MSG_PEEK) == 1)
        say("250 ok\r\n");
    if (followed && mode("close-if-followed"))
        return false;
    if (!mode("keep-input"))
        input_size = 0;
    return shake_hands();
}

static bool put(size_t size) {
    bool too_long = size > strlen("PUT \r\n") + LONGEST_TEXT;
    if (mode("insist") && !ssl)
        return say("530 SECURE first\r\n");
    if (!greeted)
        return say("503 HELLO first\r\n");
    if (too_long && ssl && mode("crash-on-text"))
        crash_on_text();
    if (too_long && ssl && mode("spin-on-text"))
        spin_on_text();
    if (too_long && ssl && mode("close-on-text"))
        return false;
    written = true;
    return say(too_long ? "552 too long\r\n" : "250 ok\r\n");
}

static bool starts(const char *line, const char *verb) {
    return strncmp(line, verb, strlen(verb)) == 0;
}

static bool answer(const char *line, size_t size) {
    record("line", line, size);
    if (starts(line, "SECURE"))
        return secure(line);
    if (starts(line, "PUT"))
        return put(size);
    if (starts(line, "QUIT")) {
        say("221 bye\r\n");
        return false;
    }
    if (!starts(line, "HELLO"))
        return say("500 what?\r\n");
    greeted = true;
    return say(mode("no-offer") ? "251 plain text only\r\n" : "250 ok\r\n");
}

/* Sends back what comes, and reads no more until that has been taken. */
static void echo(void) {
    for (input_size = 0; read_more() && SSL_write(ssl, input, (int)input_size) > 0;)
        input_size = 0;
}

static void take_end(void) {
    if (!ssl || !(SSL_get_shutdown(ssl) & SSL_RECEIVED_SHUTDOWN))
        return;
    record("close_notify", read(client, &(char){0}, 1) == 0 ? "and shutdown" : "alone", input_size);
    if (input_size > 0 && mode("take-unended"))
        say("250 ok\r\n");
}

static void serve(void) {
    static char line[LONGEST_LINE + 1];
    greeted = written = false;
    input_size = 0;
    if (mode("wrapped") && !shake_hands())
        return;
    if (mode("echo")) {
        echo();
        return;
    }
    bool going = say(mode("alert") ? "\x15\x03\x03\x01\x02\x02\x0a" : "220 ready\r\n");
    for (size_t size = 0; going && (size = read_line(line)) > 0;)
        going = answer(line, size);
    take_end();
}

static void set_up_tls(void) {
    context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_min_proto_version(context, TLS1_VERSION);
    if (mode("tls-1.0") || mode("tls-1.2"))
        SSL_CTX_set_max_proto_version(context, mode("tls-1.0") ? TLS1_VERSION : TLS1_2_VERSION);
    if (SSL_CTX_use_certificate_chain_file(context, "server.pem") != 1 ||
        SSL_CTX_use_PrivateKey_file(context, "server.pem", SSL_FILETYPE_PEM) != 1)
        errx(EXIT_FAILURE, "cannot use server.pem");
    if (mode("want-certificate") && SSL_CTX_load_verify_file(context, "ca.pem") == 1)
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
}

static int listen_on(const char *port) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr =
                                      htonl(mode("any-address") ? INADDR_ANY : INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 16) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        err(EXIT_FAILURE, "cannot listen");
    printf("%u\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}

int main(int count, char **arguments) {
    if (count < 2)
        errx(EXIT_FAILURE, "usage: mock_server PORT [MODE...]");
    modes = arguments + 2;
    signal(SIGPIPE, SIG_IGN);
    set_up_tls();
    for (int listener = listen_on(arguments[1]);;) {
        client = accept(listener, NULL, NULL);
        if (client < 0)
            continue;
        serve();
        SSL_free(ssl);
        ssl = NULL;
        close(client);
    }
}
