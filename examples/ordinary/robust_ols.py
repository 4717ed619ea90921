"""Ordinary least squares with robust standard errors, in statsmodels."""

import numpy as np
import statsmodels.api as sm
from support import result, sized

rng = np.random.default_rng(1)
design = sm.add_constant(rng.standard_normal((sized(160_000), sized(310))))
outcome = design.sum(axis=1) + design[:, 1] * rng.standard_normal(len(design))
fit = sm.OLS(outcome, design).fit(cov_type="HC1")
result("slopes", fit.params)
result("errors", fit.bse)
