"""Heat in a long strip with cold ends, by implicit Euler steps on one banded Cholesky factor."""

import argparse

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

WIDTH = 32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("length", type=int, nargs="?", default=31250, help="rows of 32 points")
    parser.add_argument("steps", type=int, nargs="?", default=280)
    arguments = parser.parse_args()
    if arguments.length < 2 or arguments.steps < 1:
        parser.error("length must be at least 2, and steps at least 1")
    n = arguments.length * WIDTH

    # The lower band of I + L. In Fortran order, SciPy hands it to LAPACK without a copy.
    band = np.zeros((WIDTH + 1, n), order="F")
    band[0] = 5
    band[1] = band[WIDTH] = -1
    # The long edges are insulated.
    band[1, WIDTH - 1 :: WIDTH] = 0
    band[0, ::WIDTH] = band[0, WIDTH - 1 :: WIDTH] = 4
    factor = cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False)

    heat = 1 + np.sin(np.arange(n) / 1000) / 2
    for _ in range(arguments.steps):
        heat = cho_solve_banded((factor, True), heat, overwrite_b=True, check_finite=False)

    print(f"result mean {heat.mean():.15e}")
    print(f"result hottest {heat.max():.15e}")
    print(f"result end {heat[-1]:.15e}")


if __name__ == "__main__":
    main()
