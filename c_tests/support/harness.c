#include "support/harness.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { MAX_TESTS = 4096, MAX_SCALE = 64 };

struct test {
    char name[96];
    void (*run)(const void *data);
    const void *data;
};

static struct test tests[MAX_TESTS];
static int test_count;
static char context[512];
static bool aborts_on_failure;

static const char *variable(const char *name) {
    const char *text = getenv(name);
    return text ? text : "";
}

bool harness_is_enabled(const char *name) {
    return strcmp(variable(name), "1") == 0;
}

const char *harness_path(const char *relative) {
    static char path[2 * PATH_MAX];
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        perror("/proc/self/exe");
        exit(EXIT_FAILURE);
    }
    snprintf(path, sizeof path, "%s/%s", dirname(program), relative);
    return path;
}

void harness_use_host_backend(void) {
    setenv("BLASLIFT_BACKEND", harness_path("../lib/blaslift/host.so"), 1);
}

bool harness_on_threads(void) {
    return harness_is_enabled("TEST_THREADS");
}

const char *harness_route(void) {
    return harness_on_threads() ? "threads" : "gpu";
}

static struct controls *controls;

void harness_new_engine(void) {
    int file = memfd_create("controls", MFD_CLOEXEC);
    REQUIRE(file >= 0 && ftruncate(file, sizeof *controls) == 0, "no controls: %m");
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(controls != MAP_FAILED, "no controls: %m");
    char text[64];
    snprintf(text, sizeof text, "/proc/%d/fd/%d", (int)getpid(), file);
    setenv("HOST_BACKEND_CONTROLS", text, 1);
}

struct controls *backend_controls(void) {
    return controls;
}

void backend_spoil_next(const char *kinds) {
    snprintf(controls->to_spoil, sizeof controls->to_spoil, "%s", kinds);
}

void harness_start(void) {
    harness_new_engine();
    setenv("BLASLIFT_LINGER", "0", 1);
    setenv("BLASLIFT_MODE", harness_route(), 1);
    setenv("BLASLIFT_MIN_BYTES", "0", 1);
    setenv("BLASLIFT_REPORT", "/dev/null", 0);
    if (!*variable("BLASLIFT_BACKEND"))
        harness_use_host_backend();
    /* On several threads, OpenBLAS's result for overlapping operands differs from call to call. */
    void (*set_threads)(int) = dlsym(RTLD_DEFAULT, "openblas_set_num_threads");
    if (set_threads)
        set_threads(1);
}

void harness_put_engine_inside(void) {
    setenv("BLASLIFT_ENGINE", "inside", 1);
}

bool harness_engine_is_inside(void) {
    return strcmp(variable("BLASLIFT_ENGINE"), "inside") == 0;
}

void harness_start_long_suite(void) {
    harness_start();
    const char *place = variable("TEST_ENGINE");
    if (*place && strcmp(place, "inside") != 0 && strcmp(place, "process") != 0) {
        fputs("TEST_ENGINE must be inside or process\n", stderr);
        exit(2);
    }
    bool is_inside = *place ? strcmp(place, "inside") == 0 : harness_on_host_backend();
    setenv("BLASLIFT_ENGINE", is_inside ? "inside" : "auto", 1);
    /* Suites that run side by side share an engine, since several would take turns on the GPU.
     * Under a cap they would evict each other's matrices. */
    if (!harness_on_host_backend() && !getenv("BLASLIFT_MEMORY"))
        unsetenv("HOST_BACKEND_CONTROLS");
}

bool harness_on_host_backend(void) {
    return strcmp(basename((char *)variable("BLASLIFT_BACKEND")), "host.so") == 0;
}

void *host_backend_function(const char *name) {
    static void *backend;
    if (!backend)
        backend = dlopen(variable("BLASLIFT_BACKEND"), RTLD_NOW);
    REQUIRE(backend, "%s", dlerror());
    void *function = dlsym(backend, name);
    REQUIRE(function, "%s", dlerror());
    return function;
}

long backend_operations(void) {
    return CONTROL_GET(controls->operations);
}

long backend_live_bytes(void) {
    return CONTROL_GET(controls->live_bytes);
}

int harness_scale(void) {
    const char *text = variable("TEST_SCALE");
    char *end;
    double scale = strtod(text, &end);
    if (*end || !(scale >= 0 && scale <= MAX_SCALE)) {
        fprintf(stderr, "TEST_SCALE must be a number from 0 to %d\n", MAX_SCALE);
        exit(2);
    }
    return *text ? (int)scale : 1;
}

void harness_add(const char *group, const char *name, void (*test)(const void *data),
                 const void *data) {
    REQUIRE(test_count < MAX_TESTS, "more than %d tests", MAX_TESTS);
    struct test *added = &tests[test_count];
    *added = (struct test){.run = test, .data = data};
    snprintf(added->name, sizeof added->name, "%s/%s", group, name);
    const char *filter = variable("TEST_FILTER");
    if (!*filter || fnmatch(filter, added->name, FNM_EXTMATCH) == 0)
        test_count++;
}

static void run_added_test(void **state) {
    const struct test *test = *state;
    test->run(test->data);
    context[0] = '\0';
}

static int print_unfinished_context(void **state) {
    (void)state;
    if (context[0])
        fprintf(stderr, "  during: %s\n", context);
    context[0] = '\0';
    return 0;
}

/* The shim would fall back on narrower kernels, and the suite would pass on those. */
static bool lacks_chosen_instructions(void) {
#ifdef __x86_64__
    const char *set = variable("BLASLIFT_SIMD");
    return (!strcmp(set, "avx2") && !__builtin_cpu_supports("avx2")) ||
           (!strcmp(set, "avx512") && !__builtin_cpu_supports("avx512vl"));
#else
    return false;
#endif
}

int harness_run(const char *suite) {
    static struct CMUnitTest group[MAX_TESTS];
    if (test_count == 0) {
        puts("skipped: no test matches TEST_FILTER");
        return EXIT_SKIPPED;
    }
    if (lacks_chosen_instructions()) {
        puts("skipped: this processor lacks the instructions of BLASLIFT_SIMD");
        return EXIT_SKIPPED;
    }
    for (int i = 0; i < test_count; i++)
        group[i] = (struct CMUnitTest){.name = tests[i].name,
                                       .test_func = run_added_test,
                                       .teardown_func = print_unfinished_context,
                                       .initial_state = &tests[i]};
    return _cmocka_run_group_tests(suite, group, test_count, NULL, NULL) ? EXIT_FAILURE : 0;
}

void harness_context(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void harness_abort_on_failure(void) {
    aborts_on_failure = true;
}

void harness_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("failed: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    print_unfinished_context(NULL);
    if (!aborts_on_failure)
        fail();
    abort();
}

void harness_skip(const char *why) {
    printf("skipped: %s\n", why);
    context[0] = '\0';
    skip();
}
