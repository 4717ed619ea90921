/* What runs in every call, however small, fits a thread with very little stack. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/file_io.h"
#include "report/log.h"
#include "report/report.h"
#include "unit/unit.h"

enum { STACK_BYTES = 256 << 10, MOST_USED_BYTES = 6 << 10, PAINT = 0xa5 };

static void *start_and_complain(void *frame) {
    *(char **)frame = __builtin_frame_address(0);
    log_warning("%s: %m, after %.3g s", "a warning", 1.5e-7);
    log_detail("%1500s", "a long line");
    report_cpu_call(ROUTINE_sscal, REASON_small);
    return NULL;
}

/* Returns its descriptor. */
static int name_new_file(const char *variable, const char *content) {
    int file = memfd_create(variable, 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    assert_true(file_write_to(file, content, strlen(content)));
    setenv(variable, path, 1);
    return file;
}

static void the_first_call_needs_little_stack(void **state) {
    (void)state;
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    puts("skipped: the sanitizers need more stack");
    skip();
#endif
    setenv("BLASLIFT_LOG", "2", 1);
    setenv("BLASLIFT_BACKEND", "relative/backend.so", 1);
    setenv("BLASLIFT_DISABLE", "dgemm,dgemn", 1);
    setenv("BLASLIFT_THRAEDS", "2", 1);
    name_new_file("NVBLAS_CONFIG_FILE", "NVBLAS_CPU_BLAS_LIB a/b.so\nNVBLAS_GPU_LSIT 0\n");
    int said = name_new_file("UNUSED_LOG", ""), saved = dup(STDERR_FILENO);
    assert_true(saved >= 0 && fcntl(said, F_SETFL, O_APPEND) == 0);

    static _Alignas(4096) unsigned char stack[STACK_BYTES];
    memset(stack, PAINT, sizeof stack);
    pthread_attr_t attributes;
    pthread_t thread;
    unsigned char *frame = NULL, *deepest = stack;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    dup2(said, STDERR_FILENO);
    bool has_run = pthread_create(&thread, &attributes, start_and_complain, (void *)&frame) == 0 &&
                   pthread_join(thread, NULL) == 0;
    dup2(saved, STDERR_FILENO);
    assert_true(has_run);

    static char lines[8192];
    assert_true(pread(said, lines, sizeof lines - 1, 0) > 0);
    assert_has(lines, "did you mean BLASLIFT_THREADS?");
    assert_has(lines, "did you mean NVBLAS_GPU_LIST?");
    assert_has(lines, " a long line\n");
    while (*deepest == PAINT)
        deepest++;
    print_message("%td bytes of stack\n", frame - deepest);
    assert_in_range(frame - deepest, 1, MOST_USED_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_first_call_needs_little_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
