// `bare_sweep JOBS COUNT FOLDER REFERENCE SOLUTION [CHECKER]` starts the processes of a sweep on
// FOLDER/1.in to FOLDER/COUNT.in with the least that it takes. Outputs are thrown away, and the
// checker is given an answer that was written beforehand, as both answer and output.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int exit_code(char **command, const char *input_path, int output) {
    char *no_environment[] = {NULL};
    int input = open(input_path, O_RDONLY), status;
    if (vfork() == 0) {
        dup2(input, 0);
        dup2(output, 1);
        execve(command[0], command, no_environment);
        _exit(127);
    }
    if (input < 0 || wait(&status) < 0 || !WIFEXITED(status)) return -1;
    close(input);
    return WEXITSTATUS(status);
}

static int run_share(int job, int jobs, int count, char *folder, char **programs) {
    int output = open("/dev/null", O_WRONLY);
    for (int n = 1 + job; n <= count; n += jobs) {
        char input[4096], answer[4096];
        snprintf(input, sizeof input, "%s/%d.in", folder, n);
        snprintf(answer, sizeof answer, "%s/%d.ans", folder, n);
        for (int which = 0; which < 2; which++)
            if (exit_code((char *[]){programs[which], NULL}, input, output) != 0) return 1;
        char *check[] = {programs[2], input, answer, folder, NULL};
        if (programs[2] && exit_code(check, answer, output) != 42) return 1;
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
