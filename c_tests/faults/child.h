/* Settings are read once and a lost device stays lost, so each scenario needs a new process. The
 * parent makes no BLAS call. */
#ifndef BLASLIFT_TESTS_FAULTS_CHILD_H
#define BLASLIFT_TESTS_FAULTS_CHILD_H

#include <stdbool.h>

struct outcome {
    /* What the scenario returned. */
    bool answer;
    /* The shim's lines on stderr. */
    int warnings;
};

/* Fails the test, showing the child's stderr, unless the scenario returns. */
struct outcome in_child(bool (*scenario)(const void *data), const void *data);

/* Under AddressSanitizer, fails if a heap block has become unreachable. */
void require_no_unreachable_blocks(void);

#endif
