/* Multiplies by a band matrix with sgbmv and solves with its upper triangle with stbsv, many times,
 * and checks both against double precision. band_job.f90 is the same program in Fortran.
 *
 * Usage: band_job_c [ORDER [REPEATS]] */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "blas.h"

enum { K = 3 }; /* diagonals on each side of the main one */

static int argument(const char *text, const char *name) {
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > INT_MAX) {
        fprintf(stderr, "%s must be a positive whole number, not '%s'\n", name, text);
        exit(1);
    }
    return (int)value;
}

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        perror("band_job_c");
        exit(1);
    }
    return memory;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void check(const char *routine, double time, const float *got, const double *exact, int n) {
    double largest = 0;
    for (int i = 0; i < n; i++) {
        double error = fabs(got[i] / exact[i] - 1);
        if (error > largest || isnan(error))
            largest = error;
    }
    printf("%s:%8.3f ms a call, largest relative error %.1E\n", routine, 1000 * time, largest);
    fflush(stdout);
    if (!(largest < 2e-6)) {
        fprintf(stderr, "%s gave a wrong result\n", routine);
        exit(1);
    }
}

/* Static, as a Fortran program's arrays are: they last until the process ends. */
static float (*band)[2 * K + 1], (*upper)[K + 1], *x, *y, *solution;
static double *exact_x, *exact_y, *exact_b;

/* Element (i, j) of the matrix is band[j][K + i - j]. */
static void make_problem(int n) {
    band = zeros(n, sizeof *band), upper = zeros(n, sizeof *upper);
    x = zeros(n, sizeof *x), y = zeros(n, sizeof *y), solution = zeros(n, sizeof *solution);
    exact_x = zeros(n, sizeof *exact_x), exact_y = zeros(n, sizeof *exact_y);
    exact_b = zeros(n, sizeof *exact_b);
    for (long j = 0; j < n; j++) {
        exact_x[j] = x[j] = 1 + (j + 1) % 11 / 11.0f;
        for (long i = j < K ? 0 : j - K; i < n && i <= j + K; i++) {
            float element = (i == j ? 4.0f : 0.1f) + (i + 2 * j + 3) % 13 / 17.0f;
            band[j][K + i - j] = element;
            exact_y[i] += element * exact_x[j];
            if (i <= j) {
                upper[j][K + i - j] = element;
                exact_b[i] += element * exact_x[j];
            }
        }
    }
}

int main(int argc, char **argv) {
    const int n = argc > 1 ? argument(argv[1], "ORDER") : 1507898;
    const int repeats = argc > 2 ? argument(argv[2], "REPEATS") : 200;
    const int k = K, band_rows = 2 * K + 1, upper_rows = K + 1, step = 1;
    const float one = 1, zero = 0;
    make_problem(n);

    /* Calls are timed in the last quarter, when start-up is over. */
    const int timed = (repeats - 1) / 4 + 1;
    double multiplying = 0, solving = 0, start = seconds();
    for (int repeat = 0; repeat < repeats; repeat++) {
        for (int i = 0; i < n; i++)
            solution[i] = (float)exact_b[i];
        double before = seconds();
        sgbmv_("N", &n, &n, &k, &k, &one, *band, &band_rows, x, &step, &zero, y, &step);
        double between = seconds();
        stbsv_("U", "N", "N", &n, &k, *upper, &upper_rows, solution, &step);
        if (repeat >= repeats - timed) {
            multiplying += between - before;
            solving += seconds() - between;
        }
    }
    printf("order %d, %d repeats:%7.2f s\n", n, repeats, seconds() - start);

    check("sgbmv", multiplying / timed, y, exact_y, n);
    check("stbsv", solving / timed, solution, exact_x, n);
    return 0;
}
