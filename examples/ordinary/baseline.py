"""A spectrum's baseline, by a Whittaker smoother with asymmetric weights."""

import numpy as np
from scipy.linalg import solveh_banded
from support import result, sized

rng = np.random.default_rng(1)
points = sized(1_160_000)
signal = np.sin(np.arange(points) / 3000) + rng.exponential(0.1, points)
penalty = np.array([6.0, -4, 1])[:, None] * np.ones(points)
penalty[0, [0, -1]], penalty[0, [1, -2]], penalty[1, [0, -2]] = 1, 5, -2
weights = np.ones(points)
for _ in range(70):
    band = 1e5 * penalty
    band[0] += weights
    baseline = solveh_banded(band, weights * signal, lower=True)
    weights = np.where(signal > baseline, 0.01, 0.99)
result("baseline", baseline)
