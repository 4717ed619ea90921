"""Kernel ridge regression, for three strengths of the penalty."""

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import train_test_split
from support import result, sized

data = make_friedman1(sized(9000), noise=1, random_state=1)
x, x_test, y, y_test = train_test_split(*data, random_state=1)
for alpha in np.logspace(-2, 0, 3):
    result(f"r2_{alpha}", KernelRidge(alpha=alpha, kernel="rbf").fit(x, y).score(x_test, y_test))
