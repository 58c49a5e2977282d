/* Usage: mock PORT|@FILE [udp] [v6] [fork] [thread] [daemon] [late-daemon] [ticker] [second]
 * With @FILE, the file holds the port and the action "config" tells its path. */
#include "mock.h"

#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **words;

static bool asked(const char *word) {
    for (char **at = words + 2; *at; at++)
        if (strcmp(*at, word) == 0)
            return true;
    return false;
}

static _Noreturn void die(const char *what) {
    perror(what);
    _exit(9);
}

static uint16_t read_port(void) {
    if (words[1][0] != '@')
        return (uint16_t)strtoul(words[1], NULL, 10);
    char text[32] = "";
    FILE *file = fopen(words[1] + 1, "r");
    if (!file || !fgets(text, sizeof text, file))
        die("configuration");
    fclose(file);
    return (uint16_t)strtoul(text, NULL, 10);
}

static int listen_on(uint16_t port) {
    struct sockaddr_in v4 = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr_in6 v6 = {AF_INET6, htons(port), 0, IN6ADDR_LOOPBACK_INIT, 0};
    int fd = socket(asked("v6") ? AF_INET6 : AF_INET, asked("udp") ? SOCK_DGRAM : SOCK_STREAM, 0);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){!asked("udp")}, sizeof(int));
    int status = asked("v6") ? bind(fd, (struct sockaddr *)&v6, sizeof v6)
                             : bind(fd, (struct sockaddr *)&v4, sizeof v4);
    if (status != 0 || (!asked("udp") && listen(fd, 64) != 0))
        die("listen");
    return fd;
}

static void daemonise(void) {
    for (int i = 0; i < 2; i++) {
        if (fork() != 0)
            _exit(0);
        setsid();
    }
}

static void *tick(void *unused) {
    for (;;)
        mock_pause(5);
    return unused;
}

static void *converse(void *context) {
    int fd = *(int *)context;
    free(context);
    char line[1024];
    size_t size = 0;
    while (read(fd, &line[size], 1) == 1) {
        if (line[size] != '\n' && size < sizeof line - 1) {
            size++;
            continue;
        }
        line[size] = '\0';
        size = 0;
        mock_act(fd, strcmp(line, "config") == 0 ? words[1] + 1 : line);
    }
    close(fd);
    return NULL;
}

static void serve_connection(int fd) {
    if (asked("fork") && fork() != 0) {
        close(fd);
        return;
    }
    int *context = malloc(sizeof fd);
    if (!context)
        die("malloc");
    *context = fd;
    pthread_t thread;
    if (asked("thread") && pthread_create(&thread, NULL, converse, context) == 0)
        pthread_detach(thread);
    else
        converse(context);
    if (asked("fork"))
        _exit(0);
}

/* A datagram of more than a line is answered with its size. */
static void serve_datagram(int fd) {
    static char text[65536];
    struct sockaddr_in6 peer;
    socklen_t peer_size = sizeof peer;
    ssize_t size = recvfrom(fd, text, sizeof text - 1, 0, (struct sockaddr *)&peer, &peer_size);
    if (size <= 0)
        return;
    text[size - 1] = '\0';
    if (size > 1024)
        snprintf(text, sizeof text, "%zd", size);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0)
        die("socketpair");
    mock_act(ends[0], text);
    size = recv(ends[1], text, sizeof text, MSG_DONTWAIT);
    if (size > 0)
        sendto(fd, text, (size_t)size, 0, (struct sockaddr *)&peer, peer_size);
    close(ends[0]);
    close(ends[1]);
}

int main(int count, char **arguments) {
    if (count < 2)
        return 2;
    words = arguments;
    if (asked("daemon"))
        daemonise();
    pthread_t ticker;
    if (asked("ticker"))
        pthread_create(&ticker, NULL, tick, NULL);
    if (asked("fork"))
        signal(SIGCHLD, SIG_IGN);
    if (asked("second"))
        listen_on(0);
    int fd = listen_on(read_port());
    if (asked("late-daemon")) {
        mock_pause(30);
        daemonise();
    }
    for (;;) {
        int connection = asked("udp") ? -1 : accept(fd, NULL, NULL);
        if (connection >= 0)
            serve_connection(connection);
        else if (asked("udp"))
            serve_datagram(fd);
    }
}
