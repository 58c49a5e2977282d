#include "target/channel.h"

#include "target/server.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INTERRUPT_CHECK_MILLISECONDS = 20 };

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_NONE } Answer;

bool channel_open(Channel *channel, const TargetOptions *options, const Command *command,
                  const Addresses *candidates, Error *error) {
    Board *board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return error_set(error, ERROR_LOCAL, "cannot map memory: %s", strerror(errno));
    int ends[2];
    pid_t parent = getpid();
    bool paired = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t child = paired ? fork() : -1;
    if (child == 0) {
        close(ends[0]);
        Server server = {.options = options,
                         .command = command,
                         .candidates = *candidates,
                         .board = board,
                         .control = ends[1]};
        supervisor_run(&server, parent);
    }
    if (child > 0) {
        close(ends[1]);
        *channel = (Channel){.board = board, .supervisor = child, .fd = ends[0]};
        return true;
    }
    error_set(error, ERROR_LOCAL, "cannot start a process: %s", strerror(errno));
    for (size_t i = 0; paired && i < COUNT_OF(ends); i++)
        close(ends[i]);
    munmap(board, sizeof *board);
    return false;
}

static void drop_sockets(Channel *channel) {
    while (channel->socket_count > 0)
        close(channel->sockets[--channel->socket_count]);
}

static bool receive_reply(Channel *channel, Reply *reply) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof channel->sockets)];
    } control;
    struct iovec vector = {reply, sizeof *reply};
    struct msghdr message = {.msg_iov = &vector,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(channel->fd, &message, MSG_CMSG_CLOEXEC) != sizeof *reply)
        return false;
    if (message.msg_controllen >= sizeof control.header) {
        drop_sockets(channel);
        size_t size = control.header.cmsg_len - CMSG_LEN(0);
        memcpy(channel->sockets, CMSG_DATA(&control.header), size);
        channel->socket_count = size / sizeof(int);
    }
    return true;
}

static Answer exchange(Channel *channel, RequestKind kind, const Client *client) {
    Request request;
    memset(&request, 0, sizeof request);
    request.sequence = ++channel->sequence;
    request.kind = kind;
    if (client)
        request.client = *client;
    channel->broken |= send(channel->fd, &request, sizeof request, MSG_NOSIGNAL) < 0;
    while (!channel->broken) {
        struct pollfd wanted = {.fd = channel->fd, .events = POLLIN};
        if (poll(&wanted, 1, INTERRUPT_CHECK_MILLISECONDS) <= 0) {
            if (interrupt_pending())
                return ANSWER_NONE;
            continue;
        }
        Reply reply = {0};
        channel->broken = !receive_reply(channel, &reply);
        /* An earlier number answers a request that an interrupt cut short. */
        if (reply.sequence == request.sequence)
            return reply.yes ? ANSWER_YES : ANSWER_NO;
    }
    channel->board->gone = true;
    return ANSWER_NONE;
}

bool channel_ask(Channel *channel, RequestKind kind, const Client *client) {
    return channel->board && exchange(channel, kind, client) == ANSWER_YES;
}

bool channel_start(Channel *channel, Error *error) {
    Answer answer = exchange(channel, REQUEST_START, NULL);
    drop_sockets(channel);
    if (channel->broken)
        return error_set(error, ERROR_LOCAL,
                         "the process that supervises the server has died\n"
                         "  Check whether the system is out of memory");
    if (answer == ANSWER_NONE)
        return error_set(error, ERROR_INTERRUPTED, "interrupted");
    if (answer == ANSWER_NO)
        *error = channel->board->error;
    return answer == ANSWER_YES;
}

int channel_take_socket(Channel *channel) {
    if (channel->socket_count == 0)
        exchange(channel, REQUEST_SOCKETS, NULL);
    if (channel->socket_count > 0)
        return channel->sockets[--channel->socket_count];
    errno = channel->broken ? ESRCH : EMFILE;
    return -1;
}

void channel_close(Channel *channel) {
    if (!channel->board)
        return;
    drop_sockets(channel);
    shutdown(channel->fd, SHUT_RDWR);
    close(channel->fd);
    while (waitpid(channel->supervisor, NULL, 0) < 0 && errno == EINTR)
        continue;
    munmap(channel->board, sizeof *channel->board);
    *channel = (Channel){0};
}
