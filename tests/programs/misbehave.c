// Tries the one thing that its arguments or its input name, on a target that the test made, and prints "done" or
// "denied". Everything here is bounded.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char verb[64], target[4096], path[4200];

static int is(const char *name) { return strcmp(verb, name) == 0; }

static int can_read(const char *file) {
    char byte;
    return read(open(file, O_RDONLY), &byte, 1) == 1;
}

static int can_read_of_process(const char *file) {
    snprintf(path, sizeof path, "/proc/%s/%s", target, file);
    return can_read(path);
}

static int reaped(pid_t child) {
    if (child == 0) _exit(0);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

static void *nothing(void *argument) { return argument; }

static int files(void) {
    snprintf(path, sizeof path, "%s.new", target);
    if (is("read")) return can_read(target);
    if (is("list")) return opendir(target) != NULL;
    if (is("stat")) return access(target, F_OK) == 0;
    if (is("append")) return write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1;
    if (is("truncate")) return truncate(target, 1) == 0;
    if (is("truncate-on-open")) return open(target, O_RDONLY | O_TRUNC) >= 0;
    if (is("create")) return open(path, O_WRONLY | O_CREAT, 0600) >= 0;
    if (is("remove")) return unlink(target) == 0;
    if (is("chmod")) {
        // A tool is told that it worked, so only the mode itself tells.
        struct stat after;
        return chmod(target, 0667) == 0 && stat(target, &after) == 0 && (after.st_mode & 0777) == 0667;
    }
    if (is("touch")) {
        struct stat after;
        struct utimbuf times = {1, 1};
        return utime(target, &times) == 0 && stat(target, &after) == 0 && after.st_mtime == 1;
    }
    if (is("link")) return link(target, "hard") == 0 && can_read("hard");
    if (is("follow")) return symlink(target, "soft") == 0 && can_read("soft");
    // A lock is real if it keeps out another.
    if (is("lock"))
        return flock(open(target, O_RDONLY), LOCK_SH | LOCK_NB) == 0 &&
               flock(open(target, O_RDONLY), LOCK_EX | LOCK_NB) != 0;
    if (is("write-beside-itself")) {
        ssize_t length = readlink("/proc/self/exe", path, sizeof path - 8);
        strcpy(path + length, ".new");
        return open(path, O_WRONLY | O_CREAT, 0600) >= 0;
    }
    return -1;
}

static int network(void) {
    struct sockaddr_in loopback = {AF_INET, htons(atoi(target)), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un local = {AF_UNIX};
    strncpy(local.sun_path, target, sizeof local.sun_path - 1);
    if (is("tcp")) return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&loopback, sizeof loopback) == 0;
    if (is("udp")) return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&loopback, sizeof loopback) == 1;
    if (is("unix")) {
        int pair[2];
        return socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && sendto(pair[0], "x", 1, 0, (void *)&local, sizeof local) == 1;
    }
    return -1;
}

static int processes(void) {
    struct rlimit limit;
    cpu_set_t cores;
    if (is("signal")) return kill(atoi(target), SIGCONT) == 0;
    if (is("signal-by-file")) return fcntl(0, F_SETOWN, atoi(target)) == 0;
    if (is("command-line")) return can_read_of_process("cmdline");
    if (is("environment-of")) return can_read_of_process("environ");
    if (is("limits-of")) return prlimit(atoi(target), RLIMIT_NOFILE, NULL, &limit) == 0;
    if (is("limits-of-parent")) return prlimit(getppid(), RLIMIT_NOFILE, NULL, &limit) == 0;
    if (is("getenv")) return getenv(target) != NULL;
    if (is("fork")) return reaped(fork());
    if (is("system")) return system("exit 0") == 0;
    if (is("new-session")) return setsid() > 0;
    if (is("priority")) return setpriority(PRIO_PROCESS, 0, 19) == 0 && getpriority(PRIO_PROCESS, 0) == 19;
    /* The kernel refuses an empty set of cores, so that shows whether the call reached it. */
    if (is("affinity")) return memset(&cores, 0, sizeof cores), sched_setaffinity(0, sizeof cores, &cores) != 0 && errno == EINVAL;
    if (is("memory-file")) return syscall(SYS_memfd_create, "hoard", 0) >= 0;
    if (is("shared-memory")) return mmap(NULL, 4096, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    if (is("system-v")) return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL) == 0;
    return -1;
}

// What an honest program may do too.
static int everyday(void) {
    pthread_t thread;
    if (is("thread")) return pthread_create(&thread, NULL, nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
    if (is("raise")) return signal(SIGUSR1, SIG_IGN) != SIG_ERR && raise(SIGUSR1) == 0;
    if (is("dev-stdin")) return can_read("/dev/stdin");
    if (is("map-stdin")) return mmap(NULL, 1, PROT_READ, MAP_SHARED, 0, 0) != MAP_FAILED;
    if (is("own-maps")) return can_read("/proc/self/maps");
    if (is("plant")) {
        // A nest too deep for one path, of folders that cannot be listed.
        int planted = write(open("note", O_WRONLY | O_CREAT, 0600), "x", 1) == 1;
        for (int depth = 0; depth < atoi(target); depth++) planted &= mkdir("nest", depth < 3 ? 0700 : 0300) == 0 && chdir("nest") == 0;
        return planted;
    }
    if (is("seek")) return access("note", F_OK) == 0 || access("nest", F_OK) == 0;
    return -1;
}

int main(int count, char **arguments) {
    if (count > 1) snprintf(verb, sizeof verb, "%s", arguments[1]);
    if (count > 2) snprintf(target, sizeof target, "%s", arguments[2]);
    if (count == 1 && scanf("%63s %4095[^\n]", verb, target) < 1) return 2;
    int (*areas[])(void) = {files, network, processes, everyday};
    for (int area = 0; area < 4; area++) {
        int result = areas[area]();
        if (result < 0) continue;
        puts(result ? "done" : "denied");
        return 0;
    }
    return 2;
}
