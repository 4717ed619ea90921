/* The way of a call that did not leave early: to the core, and if refused to the real library. */
#ifndef BLASLIFT_ABI_PASSAGE_H
#define BLASLIFT_ABI_PASSAGE_H

#include "abi/decode.h"
#include "core/dispatch.h"

/* Lives on the stack, and owns nothing: xerbla may never return. */
struct passage {
    struct call call;
    struct refusal refusal;
    bool is_inner;
};

/* NULL if the call is done. Otherwise call the result, with the arrays of passage->call,
 * then passage_end. */
any_function passage_begin(struct passage *passage, int symbol, const void *caller,
                           const word *arguments);
void passage_end(const struct passage *passage);

/* The whole way for a Fortran routine, given its arguments. */
void passage_fortran(int symbol, const void *caller, ...);

#endif
