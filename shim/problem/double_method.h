/* How the GPU multiplies matrices in double precision. */
#ifndef BLASLIFT_PROBLEM_DOUBLE_METHOD_H
#define BLASLIFT_PROBLEM_DOUBLE_METHOD_H

enum double_method { DOUBLE_AUTO, DOUBLE_NATIVE, DOUBLE_EMULATED };

/* Published runs of cuBLAS's emulated dgemm reach 7 to 11 times a slow card's native rate. */
enum { EMULATION_GAIN = 7 };

#endif
