#include "worker.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util.h"

static bool send_all(int socket, const void *message, size_t size) {
    return TEMP_FAILURE_RETRY(send(socket, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool receive_all(int socket, void *message, size_t size) {
    return TEMP_FAILURE_RETRY(recv(socket, message, size, MSG_WAITALL)) == (ssize_t)size;
}

/* `reply` lasts from one request to the next, and so holds the open library. */
static void carry_out(const struct request *request, struct reply *reply) {
    if (request->task == OPEN_LIBRARY) {
        library_open(&reply->library, request->library);
        wait_until_idle();
        return;
    }
    if (request->task == DESCRIBE_GPU) {
        reply->gpu = gpu_describe(request->start_cublas);
        return;
    }
    struct problem problem;
    problem_create(&problem, &request->shape);
    if (request->task == MEASURE_LIBRARY)
        library_measure(&reply->library, &problem, request->seconds, request->limit,
                        reply->timings);
    else if (request->task == MEASURE_CUBLAS)
        reply->timings[NEW] = cublas_measure(&problem, request->seconds);
    else
        reply->timings[NEW] = nvblas_measure(&problem, request->seconds, request->cpu_blas);
    problem_destroy(&problem);
}

static _Noreturn void serve(int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* What a library prints must not land in the JSON. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct request request;
    struct reply reply = {0};
    while (receive_all(socket, &request, sizeof request)) {
        carry_out(&request, &reply);
        if (!send_all(socket, &reply, sizeof reply))
            break;
    }
    _exit(EXIT_SUCCESS);
}

struct worker worker_start(const char *name) {
    int ends[2];
    fflush(NULL);
    pid_t process = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (process < 0)
        quit(EXIT_FAILURE, "cannot start a process for %s: %s", name, strerror(errno));
    close(ends[process ? 1 : 0]);
    if (process == 0)
        serve(ends[1]);
    return (struct worker){name, process, ends[0]};
}

static int reap(struct worker *worker) {
    int status = 0;
    /* Closing is not enough: younger workers hold copies of this end. */
    shutdown(worker->socket, SHUT_RDWR);
    close(worker->socket);
    TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0));
    worker->process = 0;
    return status;
}

struct reply worker_ask(struct worker *worker, const struct request *request) {
    struct reply reply;
    if (worker->process) {
        if (send_all(worker->socket, request, sizeof *request) &&
            receive_all(worker->socket, &reply, sizeof reply))
            return reply;
        int status = reap(worker);
        warn_user("%s is not measured from here on: its process %s%s", worker->name,
                  WIFSIGNALED(status) ? "died: " : "exited",
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    }
    return (struct reply){.library = {.error = "its process ended"},
                          .gpu = {.up_rate = NAN, .down_rate = NAN},
                          .timings = {UNMEASURED, UNMEASURED}};
}

void worker_stop(struct worker *worker) {
    if (worker->process)
        reap(worker);
}
