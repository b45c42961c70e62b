// `bare JOBS COUNT FOLDER COMMAND...` runs a command on FOLDER/1.in to FOLDER/COUNT.in with the least
// that it takes: open, vfork, exec, wait. Output is thrown away, and nothing is limited or checked.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_share(int job, int jobs, int count, const char *folder, char **command) {
    char *no_environment[] = {NULL};
    int output = open("/dev/null", O_WRONLY);
    for (int n = 1 + job; n <= count; n += jobs) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d.in", folder, n);
        int input = open(path, O_RDONLY), status;
        if (vfork() == 0) {
            dup2(input, 0);
            dup2(output, 1);
            execve(command[0], command, no_environment);
            _exit(127);
        }
        if (input < 0 || wait(&status) < 0 || status != 0) return 1;
        close(input);
    }
    return 0;
}

int main(int argc, char **argv) {
    int jobs = atoi(argv[1]), status, failed = 0;
    for (int job = 0; job < jobs; job++)
        if (fork() == 0) _exit(run_share(job, jobs, atoi(argv[2]), argv[3], argv + 4));
    while (wait(&status) > 0) failed |= status != 0;
    return failed;
}
