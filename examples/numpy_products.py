"""A loop of large matrix products: many states carried through one random linear map."""

import argparse

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("order", type=int, nargs="?", default=4096)
    parser.add_argument("steps", type=int, nargs="?", default=80)
    arguments = parser.parse_args()
    if arguments.order < 1 or arguments.steps < 1:
        parser.error("order and steps must be positive")
    n = arguments.order

    random = np.random.default_rng(1)
    # Scaled to a spectral radius near 1, so that the states neither overflow nor vanish.
    bound = (3 / n) ** 0.5
    step = random.uniform(-bound, bound, (n, n))
    states = random.random((n, n))
    for _ in range(arguments.steps):
        states = step @ states

    print(f"result norm {np.linalg.norm(states):.15e}")
    print(f"result largest {states.max():.15e}")


if __name__ == "__main__":
    main()
