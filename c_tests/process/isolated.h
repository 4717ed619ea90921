/* Runs a test in a process of its own. The runner itself never calls BLAS, so each such process
 * chooses its own settings and starts its own backend. */
#ifndef BLASLIFT_TESTS_PROCESS_ISOLATED_H
#define BLASLIFT_TESTS_PROCESS_ISOLATED_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

/* An entry of a cmocka test list, for a `void body(void)`. */
#define isolated_test(body)                                                                        \
    {                                                                                              \
#body, run_isolated_test, NULL, NULL, &(struct isolated) {                                 \
            body                                                                                   \
        }                                                                                          \
    }

struct isolated {
    void (*body)(void);
};

void run_isolated_test(void **state);

/* Passes if the process exits with status 0, by returning from `body` or otherwise. A failed
 * assertion aborts it, and so does a hang. */
void run_isolated(void (*body)(void));

/* Ends an isolated process, and its test counts as skipped. */
_Noreturn void skip_isolated(const char *why);

/* Waits for a child, and asserts that it exited with status 0. */
void assert_child_succeeds(pid_t child);

#endif
