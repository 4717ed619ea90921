#include "simulated/sequence.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problem/operand.h"
#include "routines/describe.h"
#include "support/harness.h"

enum { LINE_BYTES = 256 };

static const char *next_word(char **rest) {
    const char *word = strtok_r(NULL, " \n", rest);
    if (!word)
        harness_fail("a line ends too soon");
    return word;
}

static int next_number(char **rest) {
    char *end;
    long number = strtol(next_word(rest), &end, 10);
    REQUIRE(*end == '\0', "a number ends in %s", end);
    return (int)number;
}

static enum routine routine_named(const char *name) {
    for (int routine = 0; routine < ROUTINE_COUNT; routine++)
        if (strcmp(routine_name(routine), name) == 0)
            return routine;
    harness_fail("there is no routine %s", name);
}

static void read_letters(struct call *call, const char *word) {
    char *const fields[] = {&call->layout, &call->side,  &call->uplo, &call->trans,
                            &call->transb, &call->diag,  &call->jobz, &call->jobu,
                            &call->jobvt,  &call->jobvr, &call->range};
    for (int i = 0; i < COUNT_OF(fields) && word[i]; i++)
        if (word[i] != '-')
            *fields[i] = word[i];
}

static void read_step(struct step *step, char *rest) {
    static int32_t first_type = 1;
    step->count = next_number(&rest);
    step->gap = 1e-6 * next_number(&rest);
    struct call call = {.routine = routine_named(next_word(&rest)), .integer_bytes = 4};
    read_letters(&call, next_word(&rest));
    int64_t *const sizes[] = {&call.m, &call.n, &call.k, &call.kl, &call.ku, &call.nrhs};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        *sizes[i] = next_number(&rest);
    /* In any precision these are 0 and a modest number. Left out, beta is 1. */
    uint64_t zero[2] = {0}, two[2] = {0x4000000040000000};
    call.alpha = two;
    call.beta = next_number(&rest) ? NULL : zero;
    call.incx = next_number(&rest);
    call.incy = call.incx != 0;
    call.lda = call.ldb = call.ldc = call.ldu = call.ldvt = call.ldz = call.ldvl = call.ldvr =
        most(most(call.m, call.n), most(call.k, call.nrhs));
    call.itype = argument_position(call.routine, ARG_itype) ? &first_type : NULL;
    struct description description;
    REQUIRE(describe(&call, &description) == REASON_NONE, "this call of %s is never routed",
            routine_name(call.routine));
    step->problem = description.problem;
    for (int i = 0; i < KEEPABLE_OPERANDS; i++) {
        int matrix = step->matrices[i] = next_number(&rest);
        REQUIRE(matrix >= 0 && matrix < MOST_MATRICES, "there is no matrix %d", matrix);
        /* No element is read. The router hashes the address, so it is the same in every run. */
        step->problem.operands[i].origin = (void *)(uintptr_t)(matrix ? matrix : MOST_MATRICES + i);
    }
}

void sequence_add(struct sequence *sequence, const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    REQUIRE(sequence->step_count < MOST_STEPS, "there are too many steps");
    read_step(&sequence->steps[sequence->step_count++], line);
}

static int number_after(const char *word, char **rest) {
    REQUIRE(strcmp(next_word(rest), word) == 0, "the header lacks \"%s\"", word);
    return next_number(rest);
}

void sequence_read(struct sequence *sequence, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        harness_fail("cannot open %s", path);
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        char *rest = line;
        if (line[0] == '#')
            continue;
        if (sequence->callers > 0) {
            sequence_add(sequence, "%s", line);
        } else {
            sequence->callers = number_after("callers", &rest);
            sequence->threads = number_after("threads", &rest);
        }
    }
    fclose(file);
    REQUIRE(sequence->step_count > 0, "%s has no calls", path);
}
