#include "os/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { FULL_PIPE_PATIENCE_MS = 1000 };

/* A BLAS call is no cancellation point, so the program does not expect one in it. */
static int hold_cancellation(void) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static void resume_cancellation(int state) {
    pthread_setcancelstate(state, &state);
}

/* Does not wait for a FIFO's other end, which may never come. */
static int open_at_once(const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, flags);
    return descriptor;
}

ssize_t file_read(const char *path, char *buffer, size_t capacity) {
    int cancellation = hold_cancellation();
    int descriptor = open_at_once(path, O_RDONLY);
    ssize_t total = descriptor < 0 ? -1 : 0;
    while (total >= 0 && (size_t)total < capacity - 1) {
        ssize_t got = read(descriptor, buffer + total, capacity - 1 - total);
        if (got == 0)
            break;
        if (got > 0)
            total += got;
        else if (errno != EINTR)
            total = -1;
    }
    int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    buffer[total < 0 ? 0 : total] = '\0';
    resume_cancellation(cancellation);
    errno = error;
    return total;
}

/* Returns 0, or the error. */
static int write_all(int descriptor, const char *data, size_t bytes) {
    while (bytes) {
        ssize_t written = write(descriptor, data, bytes);
        if (written > 0) {
            data += written;
            bytes -= written;
        } else if (written == 0) {
            return EIO;
        } else if (errno == EAGAIN) {
            struct pollfd writable = {.fd = descriptor, .events = POLLOUT};
            if (poll(&writable, 1, FULL_PIPE_PATIENCE_MS) == 0)
                return EAGAIN;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

bool file_write_to(int descriptor, const char *data, size_t bytes) {
    int cancellation = hold_cancellation();
    sigset_t fatal, programs_mask, pending_before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &programs_mask);
    sigpending(&pending_before);

    int error = write_all(descriptor, data, bytes);

    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&pending_before, raised)) {
        sigemptyset(&fatal);
        sigaddset(&fatal, raised);
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &programs_mask, NULL);
    resume_cancellation(cancellation);
    errno = error;
    return error == 0;
}

bool file_take_home(struct slice *path, const char **folder, struct text *hint) {
    if (!slice_skip(path, "~/"))
        return true;
    *folder = getenv("HOME");
    if (*folder && **folder == '/')
        return true;
    text_add(hint, "HOME names no folder");
    return false;
}
