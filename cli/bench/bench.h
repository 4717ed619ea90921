/* `blaslift bench`: blaslift beside the CPU libraries, cuBLAS and NVBLAS, on this machine. */
#ifndef BLASLIFT_BENCH_BENCH_H
#define BLASLIFT_BENCH_BENCH_H

/* argv[0] is "bench". Returns the exit status. Forks, so the caller must not have started threads.
 */
int bench_main(int argc, char **argv);

#endif
