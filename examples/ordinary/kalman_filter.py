"""A Kalman filter with a full covariance, for a field that drifts round a ring."""

import numpy as np
from support import result, sized

rng = np.random.default_rng(1)
cells = sized(2400)
motion = 0.5 * np.eye(cells) + 0.49 * np.roll(np.eye(cells), 1, axis=0)
sensors = np.eye(cells)[::3]
truth, estimate, covariance = rng.standard_normal(cells), np.zeros(cells), np.eye(cells)
for _ in range(15):
    truth = motion @ truth + 0.1 * rng.standard_normal(cells)
    reading = sensors @ truth + 0.1 * rng.standard_normal(len(sensors))
    estimate = motion @ estimate
    covariance = motion @ covariance @ motion.T + 0.01 * np.eye(cells)
    seen = sensors @ covariance
    gain = np.linalg.solve(seen @ sensors.T + 0.01 * np.eye(len(sensors)), seen).T
    estimate += gain @ (reading - sensors @ estimate)
    covariance -= gain @ seen
result("error", estimate - truth)
result("covariance", covariance)
