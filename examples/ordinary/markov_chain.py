"""The transition probabilities of a continuous-time Markov chain."""

import numpy as np
from scipy.linalg import expm
from support import result, sized

rng = np.random.default_rng(1)
states = sized(4000)
rates = rng.exponential(size=(states, states)) * (rng.random((states, states)) < 10 / states)
rates -= np.diag(rates.sum(axis=1))
for time in 0.5, 2:
    result(f"transitions_{time}", expm(rates * time))
