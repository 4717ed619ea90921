"""A Gaussian process whose kernel is fitted by maximum likelihood."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from support import result, sized

rng = np.random.default_rng(1)
points = rng.uniform(-3, 3, (sized(2000), 2))
heights = np.sin(points).prod(axis=1) + 0.1 * rng.standard_normal(len(points))
model = GaussianProcessRegressor(RBF() + WhiteKernel()).fit(points, heights)
result("likelihood", model.log_marginal_likelihood_value_)
