"""Unevenly sampled signals, put on a regular grid by quintic splines."""

import numpy as np
from scipy.interpolate import make_interp_spline
from support import result, sized

rng = np.random.default_rng(1)
for signal in range(11):
    times = np.cumsum(rng.uniform(0.5, 1.5, sized(1_140_000)))
    spline = make_interp_spline(times, np.sin(times / 7), k=5)
    result(f"signal_{signal}", spline(np.linspace(times[0], times[-1], len(times))))
