#!/usr/bin/env python3
"""Times functions of NumPy and SciPy alone and under blaslift, checks that their answers agree, and
prints the gains as a Markdown table. Run it with a Python that has both libraries."""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import scipy.linalg as sl
from chart import figure, markdown_table
from ordinary import built_command, clear_settings, describe_machine, working_gpu

Call = Callable[[], Any]
# For each function and order: the seconds of a call, and a number that depends on its whole answer.
Timings = dict[str, dict[str, tuple[float, float]]]

TOLERANCE = 1e-6
# The first call of a kind loads NVIDIA's kernels, so under blaslift it never stands alone.
LEAST_CALLS_LIFTED = 2


def functions_of_order(n: int) -> dict[str, Call]:
    """Each returns the part of its answer that is unique but for signs and order."""
    random = np.random.default_rng(n)
    a, b = random.standard_normal((2, n, n))
    x, y = random.standard_normal((2, n))
    tall, load = random.standard_normal((10 * n, n // 4)), random.standard_normal(10 * n)
    wide, low_rank = tall.T.copy(), a[:, : n // 10] @ b[: n // 10]
    symmetric, positive, small = a + a.T, b @ b.T + n * np.eye(n), a / n**0.5
    band, eighth = a[:6].copy(), (0, n // 8)
    return {
        "`a @ b`": lambda: a @ b,
        "`a.T @ a`, tall": lambda: tall.T @ tall,
        "NumPy `solve`": lambda: np.linalg.solve(a, x),
        "NumPy `inv`": lambda: np.linalg.inv(a),
        "NumPy `cholesky`": lambda: np.linalg.cholesky(positive),
        "NumPy `qr`": lambda: np.linalg.qr(a)[1],
        "NumPy `qr`, tall": lambda: np.linalg.qr(tall)[1],
        "NumPy `lstsq`, tall": lambda: np.linalg.lstsq(tall, load)[0],
        "NumPy `eigh`": lambda: np.linalg.eigh(symmetric)[0],
        "`svd`": lambda: sl.svd(a)[1],
        "`svd`, wide": lambda: sl.svd(wide, full_matrices=False)[1],
        "`svd`, a tenth of full rank": lambda: sl.svd(low_rank)[1],
        "`eig(a, left=True)`": lambda: sl.eig(a, left=True)[0],
        "`schur`": lambda: sl.schur(a)[0].diagonal(),
        "`expm`": lambda: sl.expm(small),
        "`eig_banded`, 5 superdiagonals": lambda: sl.eig_banded(band)[0],
        '`eigh(a, driver="evx")`, an eighth of the spectrum': lambda: sl.eigh(
            symmetric, driver="evx", subset_by_index=eighth
        )[0],
        "`eigh(a, b)`": lambda: sl.eigh(symmetric, positive)[0],
        "`eigh(a, b)`, an eighth of the spectrum": lambda: sl.eigh(
            symmetric, positive, subset_by_index=eighth
        )[0],
        "`eigh_tridiagonal`": lambda: sl.eigh_tridiagonal(x, y[1:])[0],
        "`qr(a, pivoting=True)`": lambda: sl.qr(a, pivoting=True)[1],
        "`lstsq` with the driver `gelsy`": lambda: sl.lstsq(a, x, lapack_driver="gelsy")[0],
        "`lu_factor`": lambda: sl.lu_factor(a)[0],
        "`solve`, general": lambda: sl.solve(a, x),
        "`solve`, positive definite": lambda: sl.solve(positive, x, assume_a="pos"),
        "`solve`, symmetric": lambda: sl.solve(symmetric, x, assume_a="sym"),
    }


def time_call(call: Call, seconds: float, least_calls: int) -> tuple[float, float]:
    times: list[float] = []
    while len(times) < least_calls or sum(times) < seconds:
        began = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - began)
    return median(times[len(times) // 2 :]), float(np.abs(answer).sum())


def time_all(orders: list[int], seconds: float, least_calls: int) -> Timings:
    """The largest order comes first, so that its calls start the GPU."""
    timings: Timings = {}
    for n in sorted(set(orders), reverse=True):
        functions = functions_of_order(n)
        if not timings:
            time_call(functions["NumPy `eigh`"], 4 * seconds, least_calls)
        for name, call in functions.items():
            timings.setdefault(name, {})[str(n)] = time_call(call, seconds, least_calls)
    return timings


def time_in_child(prefix: list[str], arguments: argparse.Namespace, least_calls: int) -> Timings:
    options = [f"--seconds={arguments.seconds}", f"--least-calls={least_calls}"]
    command = [*prefix, sys.executable, __file__, *options, *map(str, arguments.orders)]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"functions.py: a run failed with status {done.returncode}")
    timings: Timings = json.loads(done.stdout)
    return timings


def table(alone: Timings, lifted: Timings, orders: list[str]) -> str:
    headings, means = ["Function"], ["Geometric mean"]
    rows = {name: [name] for name in alone}
    for n in orders:
        gains = []
        for name, row in rows.items():
            (before, expected), (after, answer) = alone[name][n], lifted[name][n]
            if not math.isclose(answer, expected, rel_tol=TOLERANCE):
                sys.exit(f"functions.py: {name} at order {n} gives {answer}, not {expected}")
            gains.append(before / after)
            row += [figure(1e3 * before), figure(gains[-1], "×")]
        headings += [f"Order {int(n):,}, alone (ms)", "Gain"]
        means += ["", figure(geometric_mean(gains), "×")]
    return markdown_table(headings, [*rows.values(), means])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "orders", nargs="*", type=int, default=[230, 730, 1900], help="default: 230 730 1900"
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="default: build")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each call; default: 0.25")
    parser.add_argument("--least-calls", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if min(arguments.orders) < 10 or not 0 <= arguments.seconds < math.inf:
        parser.error("an order must be at least 10, and --seconds a number from 0")
    if arguments.least_calls:
        print(json.dumps(time_all(arguments.orders, arguments.seconds, arguments.least_calls)))
        return
    blaslift = built_command(parser, arguments.build)
    clear_settings()
    gpu = working_gpu(blaslift)
    alone = time_in_child([], arguments, 1)
    lifted = time_in_child([blaslift, "run", "--"], arguments, LEAST_CALLS_LIFTED)
    orders = list(map(str, sorted(set(arguments.orders))))
    print(f"{describe_machine(gpu)}.\n\n{table(alone, lifted, orders)}")


if __name__ == "__main__":
    main()
