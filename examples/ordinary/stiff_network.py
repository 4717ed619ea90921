"""A stiff reaction on a densely coupled network, by BDF with a full Jacobian."""

import numpy as np
from scipy.integrate import solve_ivp
from support import result, sized

rng = np.random.default_rng(1)
nodes = sized(896)
coupling = rng.random((nodes, nodes)) * np.logspace(-4, 1, nodes)
coupling -= np.diag(coupling.sum(axis=0))
solution = solve_ivp(
    lambda _, y: coupling @ y + y - y**3,
    (0, 10),
    rng.random(nodes),
    method="BDF",
    jac=lambda _, y: coupling + np.diag(1 - 3 * y**2),
    rtol=1e-6,
    atol=1e-9,
)
result("state", solution.y[:, -1])
