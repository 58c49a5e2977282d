/* A server for memo.nm that misbehaves on request.
 *
 * Usage: mock_server PORT [MODE...]
 *
 * It prints its port once it is ready, which tells a test that gave 0 where to connect. What must
 * outlive a restart is in files of the working directory:
 *   connections  one byte for each connection so far
 *   received     every line that came
 *   stall-at     if it holds the number of a connection, the server stops there and makes `stalled`
 */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 16, LONGEST_TEXT = 32, THROTTLED_FROM = 5, THROTTLED_UNTIL = 9 };

#define ESCAPES "\033]0;title\a\033[2J\x9b\xc2\x9b\xff\b\"\\"

static char **modes;
static int client;
static long connection;
static bool greeted, saw_long_text;
static long long_name_at; /* the connection that first had one, or 0 */

static bool mode(const char *name) {
    for (char **given = modes; *given; given++)
        if (strcmp(*given, name) == 0)
            return true;
    return false;
}

/* Returns the file's new size. */
static long append(const char *path, const char *text, size_t size) {
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    if (fd < 0 || write(fd, text, size) < 0)
        err(EXIT_FAILURE, "%s", path);
    long total = lseek(fd, 0, SEEK_CUR);
    close(fd);
    return total;
}

static bool say(const char *text) {
    return write(client, text, strlen(text)) > 0;
}

static void babble_if_asked(void) {
    const char *text = mode("endless-reply")     ? "250-and more\r\n"
                       : mode("endless-replies") ? "250 ok\r\n"
                       : mode("endless-line")    ? "250 and on "
                                                 : NULL;
    /* Given one reply at a time, a quick client would finish before it saw too many. */
    char burst[32768] = "";
    for (char *end = burst; text && end + strlen(text) < burst + sizeof burst;)
        end = stpcpy(end, text);
    while (text && say(burst)) {
    }
}

static void stall_if_asked(void) {
    char number[32] = "";
    FILE *file = fopen("stall-at", "r");
    if (!file)
        return;
    bool here = fgets(number, sizeof number, file) && strtol(number, NULL, 10) == connection;
    fclose(file);
    if (!here)
        return;
    append("stalled", "", 0);
    pause();
}

static bool is_throttled(void) {
    return connection >= THROTTLED_FROM && connection < THROTTLED_UNTIL;
}

/* Each crash is a function, so that a test can tell from a stack which it was. */
static void crash_at_once(void) {
    if (mode("escapes"))
        fputs("last words " ESCAPES "\n", stderr);
    abort();
}

static void crash_late(void) {
    usleep(20 * 1000);
    abort();
}

static void crash_when_armed(void) {
    abort();
}

static void crash_only_once(void) {
    if (append("crashed", "x", 1) == 1)
        abort();
}

static const char *hello(const char *name, size_t size) {
    if (size > LONGEST_NAME) {
        long_name_at = long_name_at ? long_name_at : connection;
        return mode("escapes") ? ESCAPES "\r\n" : "501 name too long\r\n";
    }
    if (mode("tarpit") && strncmp(name, "alice", size) == 0)
        usleep(400 * 1000);
    if (mode("only-carol") && strncmp(name, "carol", size) != 0)
        return mode("escapes") ? "550 " ESCAPES "\r\n" : "550 no such user\r\n";
    greeted = true;
    return "250 hello\r\n";
}

static const char *put(size_t size) {
    if (!greeted && !mode("lax"))
        return "503 say hello first\r\n";
    if (size <= LONGEST_TEXT)
        return "250 noted\r\n";
    saw_long_text = true;
    if (mode("crash"))
        crash_at_once();
    if (mode("armed") && long_name_at != 0 && long_name_at < connection)
        crash_when_armed();
    if (mode("once"))
        crash_only_once();
    if (mode("provoked"))
        babble_if_asked();
    return "501 text too long\r\n";
}

/* Returns false to hang up. */
static bool answer(const char *line, size_t size) {
    append("received", line, size);
    size -= size >= 2 ? 2 : size;
    if (!mode("provoked"))
        babble_if_asked();
    if (strncmp(line, "HELLO ", 6) == 0 && size >= 6)
        return say(hello(line + 6, size - 6));
    if (strncmp(line, "PUT ", 4) == 0 && size >= 4) {
        if (!mode("throttle-put") || !is_throttled())
            return say(put(size - 4));
        say("421 slow down\r\n");
        return false;
    }
    if (strcmp(line, "QUIT\r\n") != 0)
        return say(strcmp(line, "POST\r\n") == 0 ? "250 posted\r\n" : "500 what?\r\n");
    say("221 bye\r\n");
    return false;
}

static bool greet(void) {
    if (mode("mute"))
        pause();
    if (mode("slow"))
        usleep(100 * 1000);
    if (mode("ban") && is_throttled())
        return false;
    if (!mode("throttle") || !is_throttled())
        return say("220 ready\r\n");
    say("421 slow down\r\n");
    return false;
}

static void serve(void) {
    connection = append("connections", "x", 1);
    greeted = saw_long_text = false;
    stall_if_asked();
    FILE *stream = fdopen(client, "r");
    char *line = NULL;
    size_t capacity = 0;
    for (bool going = greet(); going;) {
        ssize_t size = getline(&line, &capacity, stream);
        going = size > 0 && answer(line, (size_t)size);
    }
    free(line);
    fclose(stream);
    if (mode("late") && saw_long_text)
        crash_late();
}

static int open_listener(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    /* A port that is bound but not listened on is closed, and no other program can take it. */
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        (!mode("closed") && listen(fd, SOMAXCONN) != 0) ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        err(EXIT_FAILURE, "cannot listen");
    printf("%u\n", ntohs(address.sin_port));
    fflush(stdout);
    return fd;
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(EXIT_FAILURE, "usage: mock_server PORT [MODE...]");
    modes = argv + 2;
    signal(SIGPIPE, SIG_IGN);
    if (mode("stillborn"))
        errx(7, "the licence has expired%s", mode("escapes") ? ESCAPES : "");
    int listener = open_listener((uint16_t)strtol(argv[1], NULL, 10));
    if (mode("closed"))
        pause();
    while ((client = accept(listener, NULL, NULL)) >= 0)
        serve();
    err(EXIT_FAILURE, "cannot accept");
}
