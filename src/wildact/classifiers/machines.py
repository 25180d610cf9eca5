"""One-against-rest machines on a precomputed kernel. Every class weighs the same.

Each returns (N, C) coefficients and (C,) biases: the scores are kernel @ coefficients + biases.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from sklearn import config_context
from sklearn.svm import SVC

from wildact.classifiers.probability import balanced_weights

_RIDGE = 0.1


def support_vector_machine(kernel: NDArray, labels: NDArray, c: float) -> tuple[NDArray, NDArray]:
    kernel = np.ascontiguousarray(kernel, np.float64)
    weights = balanced_weights(labels)
    coefficients = np.zeros((len(labels), labels.max() + 1))
    biases = np.zeros(labels.max() + 1)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for label in range(len(biases)):
            machine = SVC(C=c, kernel="precomputed").fit(kernel, labels == label, weights)
            coefficients[machine.support_, label] = machine.dual_coef_[0]
            biases[label] = machine.intercept_[0]
    return coefficients, biases


def least_squares_machine(kernel: NDArray, labels: NDArray) -> tuple[NDArray, NDArray]:
    """Kernel ridge regression: it ranks kernels as the SVM does, in one solve for all classes."""
    targets = np.eye(labels.max() + 1)[labels]
    biases = np.full(targets.shape[1], 1 / targets.shape[1])
    system = kernel + np.diag(_RIDGE / balanced_weights(labels))
    return solve(system, targets - biases, assume_a="pos", check_finite=False), biases
