/* The LU factorisation of a wide band, whose panels of columns the threads take in turn. */
#ifndef BLASLIFT_CPU_SOLVERS_WIDE_LU_H
#define BLASLIFT_CPU_SOLVERS_WIDE_LU_H

#include "cpu/host_call.h"

/* In place. After an objection the matrix is half done, and a lack of one does not mean that the
 * factors are finite. */
void factor_wide_lu(struct host_call *call, const struct problem *problem);

#endif
