/* At log level 2 an illegal argument is explained by name, with its value and its rule. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/routines.h"

#pragma GCC visibility push(default)
void xerbla_(void) {}
void cblas_xerbla(void) {}
#pragma GCC visibility pop

struct example {
    enum routine routine;
    struct arguments arguments;
    const char *explanation;
};

// clang-format off
static const struct example examples[] = {
    {ROUTINE_sgbmv, {.trans = 'X', .m = -1, .lda = 1, .incx = 1, .incy = 1},
     "argument 1, trans, is 'X': trans must be N, T or C"},
    {ROUTINE_dgbmv, {.trans = 'N', .m = 4, .n = 4, .kl = 2, .ku = 1, .lda = 3, .incy = 1},
     "argument 8, lda, is 3: lda must be at least kl+ku+1 = 4"},
    {ROUTINE_cgemv, {.trans = 'N', .m = 2, .n = -5, .lda = 2, .incx = 1, .incy = 1},
     "argument 3, n, is -5: n must be at least 0"},
    {ROUTINE_stbsv, {.uplo = 'U', .trans = 'N', .diag = 'N', .n = 4, .k = 4, .lda = 4, .incx = 1},
     "argument 7, lda, is 4: lda must be at least k+1 = 5; "
     "a dense triangle wants strsv, and a packed one stpsv"},
    {ROUTINE_dtbsv, {.uplo = 'U', .trans = 'N', .diag = 'N', .n = 4, .k = 1, .lda = 2},
     "argument 9, incx, is 0: incx must be other than 0"},
    {ROUTINE_strsv, {.uplo = '\n', .trans = 'N', .diag = 'N', .lda = 1, .incx = 1},
     "argument 1, uplo, is byte 10: uplo must be U or L"},
    {ROUTINE_zherk, {.uplo = 'L', .trans = 'T', .lda = 1, .ldc = 1},
     "argument 2, trans, is 'T': trans must be N or C"},
    {ROUTINE_dgemm, {.trans = 'N', .transb = 'T', .m = 2, .n = 3, .lda = 2, .ldb = 2, .ldc = 2},
     "argument 10, ldb, is 2: ldb must be at least max(1, rows) = 3"},
    {ROUTINE_dgbtrs, {.trans = 'N', .n = 4, .kl = 2, .ku = 1, .nrhs = 1, .lda = 4, .ldb = 4},
     "argument 7, lda, is 4: lda must be at least 2*kl+ku+1 = 6"},
};
// clang-format on

static int real_stderr;

static void begin_capture(void) {
    int file = memfd_create("log", 0);
    real_stderr = dup(STDERR_FILENO);
    REQUIRE(file >= 0 && dup2(file, STDERR_FILENO) >= 0, "stderr cannot be captured");
    close(file);
}

static void require_captured(const char *name, const char *explanation) {
    char text[1024] = "", line[512];
    ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    snprintf(line, sizeof line, "blaslift: %s: cpu (illegal_argument): %s\n", name, explanation);
    REQUIRE(length > 0 && strstr(text, line), "the log lacks\n%sand has\n%s", line, text);
}

static void fortran(const void *data) {
    const struct example *example = data;
    struct arguments arguments = example->arguments;
    begin_capture();
    call_routine(THE_SHIM, &routines[example->routine], &arguments);
    require_captured(routines[example->routine].name, example->explanation);
}

/* CBLAS counts the layout as an argument, and a row-major array's rule is about its columns. */
static void cblas(const void *unused) {
    (void)unused;
    enum { ROW_MAJOR = 101, NO_TRANS = 111 };
    void (*gemv)(int, int, int, int, float, void *, int, void *, int, float, void *, int) =
        dlsym(RTLD_DEFAULT, "cblas_sgemv");
    begin_capture();
    gemv(ROW_MAJOR, NO_TRANS, 2, 3, 1, NULL, 2, NULL, 1, 0, NULL, 1);
    require_captured("sgemv", "argument 7, lda, is 2: lda must be at least max(1, columns) = 3");
    begin_capture();
    gemv(0, NO_TRANS, 0, 0, 1, NULL, 1, NULL, 1, 0, NULL, 1);
    require_captured("sgemv", "argument 1, layout, is not legal here: "
                              "layout must be CblasColMajor or CblasRowMajor");
}

int main(void) {
    setenv("BLASLIFT_LOG", "2", 1);
    for (int i = 0; i < COUNT_OF(examples); i++)
        harness_add("fortran", routines[examples[i].routine].name, fortran, &examples[i]);
    harness_add("cblas", "sgemv", cblas, NULL);
    return harness_run("explanations");
}
