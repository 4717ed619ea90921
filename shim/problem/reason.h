/* Why a call ran on the CPU: the report's key, and what a user can do about it. */
#ifndef BLASLIFT_PROBLEM_REASON_H
#define BLASLIFT_PROBLEM_REASON_H

// clang-format off
#define CPU_REASONS(X) \
    X(small, "too small to gain anywhere else; BLASLIFT_MIN_BYTES sets the least size") \
    X(mode_cpu, "BLASLIFT_MODE is cpu; unset it to use blaslift") \
    X(disabled, "the routine is disabled by BLASLIFT_DISABLE or the NVBLAS file") \
    X(illegal_argument, "an illegal argument, left to xerbla; BLASLIFT_LOG=2 names it") \
    X(nothing_to_do, "an empty or no-op call; nothing to gain") \
    X(special_case, "arguments on which BLAS libraries disagree, such as alpha=0; yours decides") \
    X(overlap, "an output overlaps an input; pass separate arrays") \
    X(not_finite, "Inf or NaN in the result; check for a singular matrix or bad data") \
    X(inaccurate, "blaslift's result missed its error bound; scaling the system may help") \
    X(fp_mode, "the program traps underflow or inexact, or changed the rounding mode") \
    X(no_gpu, "no usable GPU, driver or backend; `blaslift info` says what is missing") \
    X(gpu_error, "the GPU failed in this call; see the warning on stderr") \
    X(gpu_lost, "the GPU was lost earlier; see the warning on stderr") \
    X(out_of_memory, "too little memory; raise BLASLIFT_MEMORY, free the GPU, or give the job more host memory") \
    X(forked, "the engine was inside the parent, and CUDA cannot be used after fork; start workers by spawn or exec") \
    X(exiting, "the program was already exiting; nothing to gain") \
    X(too_little_work, "too little work so far to repay starting the GPU or its libraries; BLASLIFT_START=early starts them at once") \
    X(starting, "the GPU was still starting; BLASLIFT_START=early starts it sooner") \
    X(measuring, "a rare trial of the library, which is nearly as fast here; nothing to do") \
    X(cpu_faster, "the CPU is faster for this shape; calls on an unchanged matrix gain most") \
    X(busy, "other calls had the GPU or its memory; BLASLIFT_MODE=gpu waits for them") \
    X(threaded_copy, "copied by blaslift's own threads, the fastest way; nothing to do") \
    X(too_large, "too large for cuSOLVER's integers or the band kernels, or too long for a display GPU's watchdog") \
    X(small_stack, "the calling thread's stack is small or of unknown size; give it 256 KiB") \
    X(threads, "run by blaslift's own kernels on the host's cores; nothing to do") \
    X(no_host_kernel, "BLASLIFT_MODE asks for a host kernel, and blaslift has none for the call") \
    X(unproved_widths, "the routine is from a library with unusual or unknown widths of integers or reals; link to a standard one") \
    X(other_ranks, "a rank of the job is on another node, lacks blaslift, has other settings or cannot share memory") \
    X(small_workspace, "less workspace than LAPACK documents; ask for the right size with lwork=-1")

#define REASON_ID(key, advice) REASON_##key,
enum reason { REASON_NONE = -1, CPU_REASONS(REASON_ID) REASON_COUNT };
#undef REASON_ID
// clang-format on

#endif
