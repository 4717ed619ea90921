"""Poisson's equation by sparse LU, whose dense blocks are small."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from support import result, sized

side = sized(720)
line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
result("field", spsolve(sparse.kronsum(line, line, format="csc"), np.ones(side**2)))
