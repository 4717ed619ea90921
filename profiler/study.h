/* What is learnt from a call that is not tiny, once it has returned with its sizes unchanged. */
#ifndef BLASLIFT_PROFILER_STUDY_H
#define BLASLIFT_PROFILER_STUDY_H

#include "profiler/gate.h"

struct timed_call {
    struct hook *hook;
    const word *words;
    const double *reals;
    double began, seconds;
    bool is_outermost;
    /* The innermost of blaslift's routines that is under way around it, or NO_ROUTINE. */
    int enclosing;
    /* 1 for a local call; otherwise from study_grid. */
    int grid_ranks;
};

/* Before a ScaLAPACK call: the ranks of its grid, or 0 if they could not hand it over together. */
int study_grid(struct hook *hook, const word *words, const double *reals);

/* Adds its sizes and its forecast to the record. */
enum size_class study_call(const struct timed_call *timed, struct profile_record *record);

void study_start_again_in_child(void);

#endif
