"""The mean pressure in random aquifers, each a Poisson problem in band form."""

import numpy as np
from scipy.linalg import solveh_banded
from support import result, sized

rng = np.random.default_rng(1)
side = sized(320)
pressures = []
for _ in range(8):
    across, along = rng.lognormal(size=(2, side + 1, side + 1))
    band = np.zeros((side + 1, side**2))
    band[0] = (across[1:, 1:] + across[1:, :-1] + along[1:, 1:] + along[:-1, 1:]).ravel()
    band[1] = -across[1:, 1:].ravel()
    band[1, side - 1 :: side] = 0
    band[side] = -along[1:, 1:].ravel()
    pressures.append(solveh_banded(band, np.ones(side**2), lower=True))
result("pressure", np.mean(pressures, axis=0))
