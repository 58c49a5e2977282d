#include "target/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *text) {
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = write(fd, text, strlen(text)) > 0;
    close(fd);
    return written;
}

static bool map_to_itself(const char *path, unsigned id) {
    char line[32];
    (void)snprintf(line, sizeof line, "%u %u 1", id, id);
    return write_setting(path, line);
}

static bool enter_user_namespace(void) {
    uid_t user = geteuid();
    gid_t group = getegid();
    return unshare(CLONE_NEWUSER) == 0 && write_setting("/proc/self/setgroups", "deny") &&
           map_to_itself("/proc/self/uid_map", user) && map_to_itself("/proc/self/gid_map", group);
}

static bool enter_network_namespace(void) {
    if (unshare(CLONE_NEWNET) != 0)
        return false;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    bool up = ioctl(fd, SIOCSIFFLAGS, &request) == 0;
    close(fd);
    /* Lets any user's server have its usual port, such as 25. */
    write_setting("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    return up;
}

/* Some systems grant a namespace and then refuse to set it up. There is no way back out of one,
 * so a child tries first. */
static bool works_in_child(bool with_user_namespace) {
    pid_t child = fork();
    if (child == 0) {
        bool entered =
            (!with_user_namespace || enter_user_namespace()) && enter_network_namespace();
        _exit(entered ? 0 : errno);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return false;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
    return status == 0;
}

bool namespace_enter(bool again) {
    if (again || works_in_child(false))
        return enter_network_namespace();
    return works_in_child(true) && enter_user_namespace() && enter_network_namespace();
}
