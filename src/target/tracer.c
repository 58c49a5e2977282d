#include "target/frames.h"
#include "target/proc.h"
#include "target/server.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that a server that forks without pause cannot keep requests waiting. */
enum { EVENTS_PER_DRAIN = 256 };

bool tracer_seize(const Server *server, pid_t thread) {
    long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (server->options->command)
        options |= PTRACE_O_EXITKILL;
    return ptrace(PTRACE_SEIZE, thread, 0L, options) == 0;
}

/* A new thread and its creator report in either order, and it may be gone by the second. */
static Task *adopt(Server *server, pid_t thread) {
    Task *task = tasks_find(&server->tasks, thread);
    ProcStatus status;
    if (task || !proc_status(thread, &status) || status.tracer != getpid())
        return task;
    return tasks_add(&server->tasks, status.process, thread, server->board->connections);
}

static int event_message(pid_t thread) {
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, thread, 0L, &message);
    return (int)message;
}

/* The thread that called exec takes over the id of the process, and starts a new program. */
static void on_exec(Server *server, pid_t process) {
    tasks_remove(&server->tasks, event_message(process));
    tasks_remove(&server->tasks, process);
    adopt(server, process);
}

/* Returns the signal to deliver. */
static int on_signal(Server *server, Task *task, int number) {
    if (number == SIGTRAP && task->stepping) {
        task->stepping = false;
        return 0;
    }
    if (signal_is_crash(number))
        death_on_signal(server, task, number);
    return number;
}

void tracer_handle(Server *server, pid_t thread, int status) {
    if (!WIFSTOPPED(status)) {
        death_on_reaped(server, thread, status);
        tasks_remove(&server->tasks, thread);
        return;
    }
    Task *task = adopt(server, thread);
    int number = WSTOPSIG(status);
    int event = status >> 16;
    long deliver = 0;
    if (event == PTRACE_EVENT_STOP && number != SIGTRAP) {
        /* Stopped by job control: it must stay so until SIGCONT. */
        ptrace(PTRACE_LISTEN, thread, 0L, 0L);
        return;
    }
    if (event == 0)
        deliver = task ? on_signal(server, task, number) : number;
    else if (event == PTRACE_EVENT_EXIT && task)
        death_on_exit(server, task, event_message(thread));
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(server, thread);
    else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
             event == PTRACE_EVENT_CLONE)
        adopt(server, event_message(thread));
    ptrace(PTRACE_CONT, thread, 0L, deliver);
}

bool tracer_drain(Server *server) {
    for (size_t count = 0; count < EVENTS_PER_DRAIN; count++) {
        int status = 0;
        pid_t thread = waitpid(-1, &status, WNOHANG | __WALL);
        if (thread <= 0) {
            server->life.childless = thread < 0 && errno == ECHILD;
            return count > 0;
        }
        tracer_handle(server, thread, status);
    }
    (void)raise(SIGCHLD); /* brings us back for the rest */
    return true;
}

void tracer_refresh(Server *server) {
    if (!server->board->traced)
        tasks_rescan(&server->tasks, server->options->command ? getpid() : server->life.root,
                     server->board->connections);
}
