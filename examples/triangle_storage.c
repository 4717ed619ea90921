/* One upper triangular system, solved from band, dense and packed storage. First comes a common
 * mistake: the dense triangle handed to stbsv. BLASLIFT_LOG=2 explains it. */
#include <stddef.h>
#include <stdio.h>

#include "blas.h"

enum { N = 5 };

/* Takes the place of the library's error handler, which may stop the program. */
void xerbla_(const char *routine, const int *info, size_t length) {
    while (length > 0 && (routine[length - 1] == ' ' || routine[length - 1] == '\0'))
        length--;
    printf("xerbla: %.*s, argument %d\n", (int)length, routine, *info);
}

static void print(const char *label, const float *x) {
    printf("%s:", label);
    for (int i = 0; i < N; i++)
        printf(" %.4g", x[i]);
    printf("\n");
}

int main(void) {
    /* Each is stored by columns, so the first index is the column. */
    float dense[N][N] = {{0}}, band[N][N] = {{0}}, packed[N * (N + 1) / 2];
    float b[4][N] = {{0}};
    const int n = N, diagonals_above = N - 1, step = 1;

    for (int j = 0; j < N; j++) {
        for (int i = 0; i <= j; i++) {
            float element = i == j ? 8 : 1 + j - i;
            dense[j][i] = element;
            band[j][diagonals_above + i - j] = element;
            packed[j * (j + 1) / 2 + i] = element;
            /* Four copies of the right-hand side whose solution is 1, 2, 3, 4, 5. */
            for (int copy = 0; copy < 4; copy++)
                b[copy][i] += element * (j + 1);
        }
    }

    print("right-hand side", b[0]);
    stbsv_("U", "N", "N", &n, &n, *dense, &n, b[0], &step);
    print("stbsv on dense storage", b[0]);

    stbsv_("U", "N", "N", &n, &diagonals_above, *band, &n, b[1], &step);
    print("stbsv on band storage", b[1]);
    strsv_("U", "N", "N", &n, *dense, &n, b[2], &step);
    print("strsv on dense storage", b[2]);
    stpsv_("U", "N", "N", &n, packed, b[3], &step);
    print("stpsv on packed storage", b[3]);
    return 0;
}
