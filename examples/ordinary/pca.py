"""The principal components of noisy data with a few hidden factors."""

import numpy as np
from sklearn.decomposition import PCA
from support import result, sized

rng = np.random.default_rng(1)
samples, features = sized(15_000), sized(2300)
data = rng.standard_normal((samples, 20)) @ rng.standard_normal((20, features))
data += rng.standard_normal(data.shape)
pca = PCA(n_components=0.9)
scores = pca.fit_transform(data)
result("explained", pca.explained_variance_ratio_)
result("scores", scores)
