/* A small SMTP server to try nearmiss on. It delivers nothing. */
#include "faults.h"
#include "session.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *address, *port;
    bool fork;
} Options;

static _Noreturn void exit_with_usage(FILE *stream, int status) {
    fprintf(stream, "usage: %s [--fork] [--listen ADDRESS] PORT\n", program_invocation_short_name);
    exit(status);
}

static Options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"fork", no_argument, NULL, 'f'},
        {"listen", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Options options = {.address = "127.0.0.1"};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'f')
            options.fork = true;
        else if (option == 'l')
            options.address = optarg;
        else if (option == 'h')
            exit_with_usage(stdout, EXIT_SUCCESS);
        else
            exit_with_usage(stderr, EXIT_USAGE);
    }
    if (optind != argc - 1)
        exit_with_usage(stderr, EXIT_USAGE);

    options.port = argv[optind];
    char *end;
    long port = strtol(options.port, &end, 10);
    if (*end != '\0' || port < 1 || port > 65535)
        errx(EXIT_USAGE, "the port must be a number from 1 to 65535, not '%s'", options.port);
    return options;
}

static int open_listener(const Options *options) {
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    struct addrinfo *address;
    if (getaddrinfo(options->address, options->port, &hints, &address) != 0)
        errx(EXIT_USAGE, "'%s' is not an IPv4 or IPv6 address", options->address);

    /* Accepted sockets inherit TCP_NODELAY. */
    const int on = 1;
    int fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(fd, address->ai_addr, address->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0)
        err(EXIT_FAILURE, "cannot listen on %s port %s", options->address, options->port);
    freeaddrinfo(address);
    return fd;
}

static void serve_in_child(int listener, int client) {
    pid_t child = fork();
    if (child < 0)
        warn("cannot fork");
    if (child != 0)
        return;
    close(listener);
    session_serve(client);
    _exit(EXIT_SUCCESS);
}

int main(int argc, char **argv) {
    Options options = parse_options(argc, argv);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN); /* The kernel then reaps the children. */
    PLANTED(faults_start_server());

    int listener = open_listener(&options);
    for (;;) {
        int client = accept(listener, NULL, NULL);
        if (client < 0 && (errno == EINTR || errno == ECONNABORTED))
            continue;
        if (client < 0)
            err(EXIT_FAILURE, "cannot accept a connection");
        if (options.fork)
            serve_in_child(listener, client);
        else
            session_serve(client);
        close(client);
    }
}
