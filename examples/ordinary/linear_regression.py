"""Cross-validated least squares."""

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from support import result, sized

rng = np.random.default_rng(1)
features = rng.standard_normal((sized(50_000), sized(800)))
target = features @ rng.standard_normal(features.shape[1]) + 10 * rng.standard_normal(len(features))
result("r2", cross_val_score(LinearRegression(), features, target, cv=3))
