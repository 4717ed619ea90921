"""k-means, which makes small products on many threads at once."""

import numpy as np
from sklearn.cluster import KMeans
from support import result, sized

points = np.random.default_rng(1).standard_normal((sized(420_000), 50))
result("inertia", KMeans(100, max_iter=100, random_state=1).fit(points).inertia_)
