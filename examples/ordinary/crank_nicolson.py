"""Diffusion along a line, by the Crank-Nicolson method."""

import numpy as np
from scipy.linalg import solve_banded
from support import result, sized

points, ratio = sized(1_000_000), 5
u = np.exp(-(np.linspace(-5, 5, points) ** 2)) * (1 + np.sin(np.arange(points) / 50))
band = np.array([-ratio / 2, 1 + ratio, -ratio / 2])[:, None] * np.ones(points)
for _ in range(150):
    right = (1 - ratio) * u
    right[1:] += ratio / 2 * u[:-1]
    right[:-1] += ratio / 2 * u[1:]
    u = solve_banded((1, 1), band, right)
result("profile", u)
