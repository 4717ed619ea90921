/* Which symbols are BLAS or LAPACK routines, and which of those blaslift takes. */
#ifndef BLASLIFT_PROFILER_NAMES_H
#define BLASLIFT_PROFILER_NAMES_H

#include "profiler/record.h"

/* Such as "dgemm" for scipy_cblas_dgemm64_. False if it is no routine of linear algebra, or may
 * return an integer, which the profiler would not hand back. */
bool plain_name_of(const char *symbol, char plain[PLAIN_NAME_SIZE]);

#endif
